// The selector engine. Playwright makes one for each frame, and for each of a frame's two script worlds.
// They must agree on what has happened so far, so the first answers for all, through events on the top document.

// An element that is merely late comes before any list is scrolled for it.
const SCROLL_AFTER_MS = 200;
const SOUGHT_BY_SCROLLING = new Set([...Object.keys(KINDS), "text", "exact"]);

// The runtime adds reports that use `latest` and `isHere`, also to the engine of an earlier release.
let latest = {};
// The document whose frame has put the query.
let asker = document;
const isHere = (element) => element.ownerDocument === asker;

// Goes on for as long as Playwright keeps asking, since a list may grow once its end has been reached.
async function seekByScrolling(search, query) {
  search.isScrolling = true;
  await pause(SCROLL_AFTER_MS);
  const isOver = () => latest !== search || search.isFound || answer(query).length > 0 || Boolean(KINDS[query.kind] && locate(query).matches.length);
  const isLate = performance.now() - search.since > SCROLL_AFTER_MS * 4;
  const scrollers = isOver() ? [] : scrollersOf([topDocument().body].filter(Boolean)).filter((one) => isLate || isVirtual(one));
  const extent = scrollers.map(({ scrollHeight }) => scrollHeight).join();
  search.hasScrolled ||= scrollers.length > 0;
  if (extent !== search.extent) await sweep(scrollers, isOver);
  Object.assign(search, { extent, isScrolling: false });
}

function onQuery(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
  const [root] = event.composedPath();
  watch(root.ownerDocument ?? root);
  if (!event.detail) return;
  const query = { ...JSON.parse(event.detail), root: isElement(root) ? root : null };
  const key = JSON.stringify([query.name, query.kind, query.region]);
  if (latest.key !== key) latest = { key, since: performance.now() };
  const say = (element, detail) => element.dispatchEvent(new CustomEvent("named:found", { composed: true, detail }));
  asker = root.ownerDocument ?? root;
  try {
    if (latest.isInterrupted) throw new Error("A tab or a dialog has opened.");
    const found = query.report ? engine.reports[query.report](query, root) : answer(query);
    for (const element of found) element.isConnected ? say(element) : say(root, JSON.stringify({ textContent: element.textContent }));
    const isSought = SOUGHT_BY_SCROLLING.has(query.kind) && !latest.isScrolling;
    if (isSought && !found.length) seekByScrolling(latest, query);
    latest.isFound = found.length > 0;
  } catch (error) {
    latest = {};
    say(root, JSON.stringify({ fault: error.stack }));
  }
}

async function onQuestion(event) {
  event.preventDefault();
  const { id, report, ...query } = JSON.parse(event.detail);
  // A tab or a native dialog has opened, so the step that waits here is to look there.
  if (report === "interrupt") latest.isInterrupted = true;
  else latest = {};
  const reply = await Promise.resolve().then(() => QUESTIONS[report]?.(query)).catch((error) => ({ error: error.stack }));
  topDocument().dispatchEvent(new CustomEvent(`named:reply:${id}`, { detail: JSON.stringify(reply ?? {}) }));
}

// From a frame, the event has to be handed to the top document's listener.
function onFrameQuery(event) {
  const frames = elementsIn(topDocument().documentElement).filter(isFrame);
  for (const page of frames.map((frame) => frame.contentDocument).filter(Boolean)) page.addEventListener("named:query", onQuery, true);
  event.preventDefault();
}

function serve() {
  const page = topDocument();
  page.addEventListener("named:query", onQuery, true);
  page.addEventListener("named:frame", onFrameQuery);
  page.addEventListener("named:question", onQuestion);
  lastAction = newAction();
  ready = watchLoading(page.defaultView);
  watch(page);
}

const isHeard = (target, type, detail) => !target.dispatchEvent(new CustomEvent(type, { cancelable: true, composed: true, detail }));

// A selector can only answer with elements, so a report is the text of one that is never attached.
function foundIn(event) {
  if (!event.detail) return event.composedPath()[0];
  return Object.assign(document.createElement("output"), JSON.parse(event.detail));
}

// Each frame hears only of its own share of the answer.
function queryAll(root, selector) {
  const found = [];
  const gather = (event) => found.push(foundIn(event));
  document.addEventListener("named:found", gather, true);
  if (!isHeard(root, "named:query", selector)) {
    if (!isHeard(topDocument(), "named:query", "")) serve();
    if (document !== topDocument()) isHeard(topDocument(), "named:frame");
    isHeard(root, "named:query", selector);
  }
  document.removeEventListener("named:found", gather, true);
  if (found[0]?.localName === "output" && found[0].fault) throw new Error(found[0].fault);
  return found;
}

// An extension may add `reports`, which a selector then asks for by name.
const engine = { reports: {}, queryAll, query: (root, selector) => engine.queryAll(root, selector)[0] ?? null };
// An action may come before any query does, as with one of Playwright's own locators.
queryAll(document, "");
