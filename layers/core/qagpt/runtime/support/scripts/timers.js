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
  // What these bring can't be seen coming, so each counts as a short timer.
  const timed = (way) => (...given) => (window.setTimeout(() => {}, 100), Reflect[way](...given));
  const starters = [[window, "setInterval"], [window, "Worker"], [window, "SharedWorker"], [window, "EventSource"], [IDBFactory.prototype, "open"]];
  for (const [owner, name] of starters) owner[name] &&= new Proxy(owner[name], { apply: timed("apply"), construct: timed("construct") });
})();
