// Runs before a page's own scripts. A check waits for the timers that the last action has set.
(() => {
  const pending = (window[Symbol.for("named.timers")] = new Map());
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = function setTimeout(callback, delay, ...more) {
    if (typeof callback !== "function") return set.call(window, callback, delay, ...more);
    const run = (...given) => (pending.delete(id), callback.apply(window, given));
    const id = set.call(window, run, delay, ...more);
    pending.set(id, [Date.now(), Date.now() + (Number(delay) || 0)]);
    return id;
  };
  window.clearTimeout = function clearTimeout(id) {
    pending.delete(id);
    clear.call(window, id);
  };
  // What these bring can't be seen coming, so it is only noted whether the page uses any.
  const defers = Symbol.for("named.defers");
  const note = () => (window[defers] = true);
  window[defers] = false;
  addEventListener("message", note, true);
  const noting = (own) => new Proxy(own, { apply: (...given) => note() && Reflect.apply(...given) });
  XMLHttpRequest.prototype.send = noting(XMLHttpRequest.prototype.send);
  for (const name of ["fetch", "setInterval", "requestAnimationFrame", "requestIdleCallback"]) window[name] &&= noting(window[name]);
  for (const name of "MessageChannel BroadcastChannel scheduler Worker SharedWorker EventSource WebAssembly indexedDB caches crypto".split(" ")) {
    const own = Object.getOwnPropertyDescriptor(window, name);
    const restored = () => note() && Object.defineProperty(window, name, own);
    if (own) Object.defineProperty(window, name, { get: () => restored()[name], set: (value) => (restored()[name] = value) });
  }
})();
