// Runs before a page's own scripts, where Playwright differs from a person.
(() => {
  const { setTimeout: set, close: shut } = window;
  // `fill` presses no key, and many filters wait for one to be let go.
  let isKeyDown = false;
  addEventListener("keydown", () => (isKeyDown = true), true);
  addEventListener("keyup", () => (isKeyDown = false), true);
  addEventListener("input", (event) => {
    const [field] = event.composedPath();
    if (isKeyDown || !event.isTrusted || event.inputType !== "insertText" || field.localName !== "input") return;
    field.dispatchEvent(new KeyboardEvent("keyup", { key: event.data?.at(-1), bubbles: true, composed: true }));
  });
  // Playwright fails a click whose tab closes before the click has been reported.
  window.close = function close() {
    const closing = Symbol.for("named.closing");
    window[closing] = true;
    set.call(window, () => (shut.call(window), (window[closing] = window.closed)), 500);
  };
})();
