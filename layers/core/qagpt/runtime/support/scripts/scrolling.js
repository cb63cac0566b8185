// Lists that draw their rows only as they are scrolled to.

const LONGEST_SWEEP_MS = 20_000;
const DRAWING_MS = 250;
const LOADING_MS = 2000;
const FEWEST_ROWS = 4;
const LOADING = /^(loading|please wait)(\b.{0,30}(…|\.\.\.)|[.!]?)$/i;

const pause = (delay) => new Promise((resume) => setTimeout(resume, delay));
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), pause(100)]);
const isRoot = (scroller) => scroller === scroller.ownerDocument.scrollingElement;
const isAtEnd = (scroller) => scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;

// Where its texts lie, measured from the top of all that it scrolls.
function textBands(scroller) {
  const origin = (isRoot(scroller) ? 0 : scroller.getBoundingClientRect().top) - scroller.scrollTop;
  const boxes = elementsIn(scroller).filter(hasOwnText).map((holder) => holder.getBoundingClientRect());
  return boxes.filter(({ height }) => height).map(({ top, bottom }) => [top - origin, bottom - origin]);
}

// Much of what it scrolls is empty, above or below the rows that it has drawn.
function isVirtual(scroller) {
  const bands = textBands(scroller).sort(([a], [b]) => a - b);
  let [reached, widestGap] = [0, 0];
  for (const [top, bottom] of [...bands, [scroller.scrollHeight, 0]]) {
    [reached, widestGap] = [Math.max(reached, bottom), Math.max(widestGap, top - reached)];
  }
  return bands.length > 2 && widestGap > scroller.clientHeight * (isRoot(scroller) ? 1 : 0.4);
}

function hasRows(scroller) {
  const isList = ({ children }) => children.length >= FEWEST_ROWS && children[1].localName === children[3].localName;
  return [scroller, ...scroller.querySelectorAll("ul, ol, tbody, div, section, main")].some(isList);
}

// Those in the scope or around it. One that has drawn all its rows may still add more at its end.
function scrollersOf(scope) {
  const near = new Set(scope.flatMap((root) => [...elementsIn(root), ...(root.matches(ROWS) ? [] : ancestorsOf(root))]));
  const overflows = (one) => one.clientHeight > 20 && one.scrollHeight > one.clientHeight + 20 && (!one.closest(EDITORS) || isVirtual(one));
  // A list that draws its own scroll bar hides the browser's.
  const scrolls = (one) => isRoot(one) || /auto|scroll/.test(styleOf(one).overflowY) || (styleOf(one).overflowY === "hidden" && isVirtual(one));
  return [...near].filter((one) => overflows(one) && hasRows(one) && scrolls(one));
}

const saysLoading = (root) => linesOf(seenText(root)).find((line) => LOADING.test(line));

async function scrollTo(scroller, top) {
  scroller.scrollTo({ top, behavior: "instant" });
  // The browser would tell the list only with its next frame, which is slow for a long one.
  (isRoot(scroller) ? scroller.ownerDocument : scroller).dispatchEvent(new Event("scroll", { bubbles: isRoot(scroller) }));
  const [started, middle] = [performance.now(), scroller.scrollTop + scroller.clientHeight / 2];
  const isDrawn = () => textBands(scroller).some(([above, below]) => below > middle && above < middle + scroller.clientHeight / 2);
  const waitsFor = (limit) => performance.now() - started < limit;
  do await pause(0);
  while ((!isDrawn() && waitsFor(DRAWING_MS)) || (!isAtEnd(scroller) && saysLoading(scroller) && waitsFor(LOADING_MS)));
}

// No further than the rows have been drawn, so that none is skipped if the list lags behind.
function nextStop(scroller) {
  const { scrollTop, clientHeight } = scroller;
  const inView = textBands(scroller).filter(([above]) => above < scrollTop + clientHeight).map(([, below]) => below);
  return Math.min(Math.max(scrollTop + clientHeight / 2, ...inView), scrollTop + clientHeight);
}

// Scrolls through each list until `isDone`, and puts back those in which it never was. Gives "done", "ended" or "late".
async function sweep(scrollers, isDone) {
  const deadline = performance.now() + LONGEST_SWEEP_MS;
  for (const scroller of scrollers) {
    const start = scroller.scrollTop;
    let top = isVirtual(scroller) ? 0 : scroller.scrollHeight;
    for (let reached = -1; scroller.isConnected; top = nextStop(scroller)) {
      await scrollTo(scroller, top);
      if (isAtEnd(scroller)) await nextFrame().then(nextFrame);
      if (isDone(scroller)) return "done";
      if (performance.now() > deadline) return "late";
      if (isAtEnd(scroller) || scroller.scrollTop === reached) break;
      reached = scroller.scrollTop;
    }
    scroller.scrollTo({ top: start, behavior: "instant" });
  }
  return "ended";
}
