// Whether the page is still starting or at work, and whether what a check seeks came with the last action.

const WAITING = `${BUSY}, [class*=splash i], [id*=splash i], [class*=loading i], [id*=loading i], [id*=loader i], [id*=spinner i]`;
const LONGEST_SPLASH_TEXT = 200;
const LOAD_EVENT_MS = 100;

// When something was last fetched that had not been since the last action. A poll fetches the same again.
let answeredAt = 0;
// When the document had loaded. It is set a frame later, once its scripts have begun what they do next.
let readyAt = 0;
let ready;

function onFetched(entries) {
  for (const { name, initiatorType, responseEnd } of entries.getEntries()) {
    const [address] = name.split("?");
    if (!/^(fetch|xmlhttprequest|script)$/.test(initiatorType) || lastAction.fetched.has(address)) continue;
    lastAction.fetched.add(address);
    answeredAt = Math.max(answeredAt, performance.timeOrigin + responseEnd);
  }
}

async function watchLoading(view) {
  new PerformanceObserver(onFetched).observe({ type: "resource", buffered: true });
  if (view.document.readyState !== "complete") await new Promise((resume) => view.addEventListener("load", () => setTimeout(resume)));
  const { performance } = view;
  const at = Math.max(changedAt, performance.timeOrigin + performance.getEntriesByType("navigation")[0]?.loadEventEnd);
  await nextFrame();
  await pause(0);
  readyAt = at;
}

// Since it loaded, nothing has been done to the page, fetched by it, changed or moved in it. Frames have their own timers.
const isUntouched = (page = topDocument()) =>
  !lastAction.at && !page.defaultView.length && !page.getAnimations().length && Math.max(changedAt, answeredAt) <= readyAt;

// The loading screen that lies over the whole page, if there is one.
function splashScreen() {
  const page = topDocument();
  const top = page.elementFromPoint(page.defaultView.innerWidth / 2, page.defaultView.innerHeight / 2);
  const isCover = (one) => !one.matches("html, body") && fillsView(one) && /fixed|absolute/.test(styleOf(one).position);
  const cover = top && [top, ...ancestorsOf(top)].find(isCover);
  if (!cover || cover.querySelector(`${CONTROLS}, canvas, iframe`) || !isSeen(cover)) return null;
  const saysSo = cover.matches(WAITING) || [...cover.querySelectorAll(WAITING)].some(isSeen) || saysLoading(cover);
  return saysSo && tidy(seenText(cover)).length < LONGEST_SPLASH_TEXT ? cover : null;
}

// Its scripts have drawn nothing yet, unless a sign that they will.
function isEmpty() {
  const { body, scripts } = topDocument();
  if (!body) return topDocument().readyState === "loading";
  const isContent = (one) => one.matches(`${CONTROLS}, canvas, iframe`) && isShown(one);
  return scripts.length > 0 && !elementsIn(body).some(isContent) && linesOf(seenText(body)).every((line) => LOADING.test(line));
}

const isSpinning = () =>
  topDocument()
    .getAnimations()
    .some(({ effect }) => effect?.getTiming().iterations === Infinity && effect.target?.closest(`:is(${WAITING}):not(html, body)`) && isSeen(effect.target));

const activity = () => ({
  actedAt: lastAction.at,
  loadedAt: topDocument().defaultView.performance.timeOrigin,
  changedAt,
  answeredAt,
  isSpinning: isSpinning(),
});

// A message or a sign of progress may go at any moment. A row that is drawn anew is still the old row.
function isNews(element, find, splash) {
  const text = seenText(element);
  if (splash && !holds(splash, element)) return false;
  if (splash || isProgress(tidy(text), element) || noticesNow().some((notice) => holds(notice, element))) return true;
  const isAdded = [element, ...ancestorsOf(element)].some((one) => lastAction.added.has(one));
  return lastAction.at > 0 && ((find(text) && !find(lastAction.before)) || (isAdded && !rowOf(element)));
}

// With no name, it is about the page as a whole.
async function outlook(query) {
  if (query.awaits) await Promise.race([ready, pause(LOAD_EVENT_MS)]);
  const splash = splashScreen();
  const found = !query.name ? [] : query.kind === "shown" ? shownElements(query) : (query.kind === "exact" ? withExactText : withText)(query, readFresh);
  const isNewlyDisabled = () => lastAction.at > 0 && disabledNow().some((one) => !lastAction.disabled.has(one));
  return {
    ...activity(),
    untouchedSince: isUntouched() ? readyAt : 0,
    fetched: [...lastAction.fetched],
    hasSplash: Boolean(splash),
    isEmpty: isEmpty(),
    isThere: !query.name || found.length > 0,
    isNews: query.kind === "disabled" ? isNewlyDisabled() : found.some((one) => isNews(one, finderOf(query.name), splash)),
  };
}
