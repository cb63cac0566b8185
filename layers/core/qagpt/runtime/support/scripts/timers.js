// Runs before a page's own scripts. A check for absence waits for the timers that the last action has set.
(() => {
  const pending = (window[Symbol.for("named.timers")] = new Map());
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = function setTimeout(callback, delay, ...more) {
    if (typeof callback !== "function" || !(delay > 0)) return set.call(window, callback, delay, ...more);
    const run = (...given) => (pending.delete(id), callback.apply(window, given));
    const id = set.call(window, run, delay, ...more);
    pending.set(id, [Date.now(), Date.now() + Number(delay)]);
    return id;
  };
  window.clearTimeout = function clearTimeout(id) {
    pending.delete(id);
    clear.call(window, id);
  };
})();
