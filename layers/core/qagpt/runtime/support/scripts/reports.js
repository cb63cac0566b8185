// What the Python side asks about the page, beside its elements.

const LISTED = 8;
// New text that isn't marked as a message is taken for one if it stays this long.
const MESSAGE_MS = 300;

const quoted = (text, length = 80) => `"${tidy(text).slice(0, length)}"`;

function calledBy(element) {
  const names = namesOf(element);
  const { text = "" } = names.find(({ how }) => how !== "scoped CSS") ?? names[0] ?? {};
  return `${roleOf(element) || element.localName} ${quoted(text)}`;
}

function described(element) {
  const row = rowOf(element);
  const own = [seenText(element), ...namesOf(element).map(({ text }) => text)].map(tidy);
  const beside = row && linesOf(seenText(row)).find((line) => hasWords(line) && !own.includes(line));
  const region = ancestorsOf(element).find((above) => above.matches(REGIONS));
  const within = region && `${region.localName} ${tidy(regionNames(region).find(Boolean) ?? "")}`.trim();
  return calledBy(element) + (beside ? ` beside ${quoted(beside, 60)}` : within ? ` in ${within}` : "");
}

// The texts that share most pairs of letters with the wanted one come first.
function nearest(wanted, texts, limit = LISTED) {
  const pairsOf = (text) => new Set(` ${tidy(text).toLowerCase()} `.match(/(?=(..))./gsu)?.map((_, at, all) => all[at] + (all[at + 1] ?? " ")));
  const own = pairsOf(wanted);
  const score = (text) => {
    const pairs = pairsOf(text.replace(/^\w+ "(.*)"$/, "$1"));
    return [...pairs].filter((pair) => own.has(pair)).length / (own.size + Math.sqrt(pairs.size));
  };
  const scored = [...new Set(texts)].map((text) => ({ text, score: score(text) }));
  return scored.sort((a, b) => b.score - a.score).slice(0, limit).map(({ text }) => text);
}

// Why a name finds no element, or several.
function miss(query) {
  const { matches, problem } = locate(query);
  if (matches.length > 1) return { problem: "ambiguous", count: matches.length, others: matches.slice(0, LISTED).map(({ element }) => described(element)) };
  const families = KINDS[query.kind];
  const elements = scopeOf(query.region).flatMap((root) => elementsIn(root));
  const fits = (other) => (familyOf(other) ? familyOf(other) in families : "custom" in families && plainFamily(other) === "custom");
  const others = (query.kind === "option" ? optionsAmong(elements).filter(hasOwnText) : elements.filter(fits)).filter(isShown);
  return { problem: problem ?? "unsettled", others: nearest(query.name, others.map(calledBy)) };
}

// What the page shows in place of an expected text.
function instead(query) {
  const scope = seenScope(query.region);
  const lines = scope.flatMap((root) => linesOf(textUnder(root, readUntyped)));
  const isOld = !withText(query, readFresh).length && withText(query, readUntyped).length > 0;
  const isTyped = !withText(query, readUntyped).length && withText(query, readSeen).length > 0;
  return { hasRegion: scope.length > 0, isOld, isTyped, lines: nearest(query.name, lines, 3).map((line) => line.slice(0, 200)) };
}

function lineShowing(element, query) {
  const block = [element, ...ancestorsOf(element)].find((one) => !isInline(one));
  const lines = linesOf(seenText(block));
  return (lines.find(finderOf(query.name, true)) ?? lines.join(" ")).slice(0, 200);
}

// The message with the unwanted text that the last action raised: "" for none, and null if it is too early to say.
function raisedMessage(query, shown) {
  noteMessages();
  const [find, scope] = [finderOf(query.name, true), scopeOf(query.region)];
  const message = lastAction.raised.find(({ text, places }) => find(text) && scope.some((root) => places.includes(root)));
  if (message) return tidy(message.text);
  const line = shown && lineShowing(shown, query);
  if (!shown || find(lastAction.before) || isProgress(line, shown) || shown.closest("[role=tooltip]")) return "";
  return hasLasted(`message ${query.name} ${lastAction.at}`, line, MESSAGE_MS) ? line : null;
}

// A terminal or a data grid may paint its text. A chart is smaller, and a backdrop lies under something.
function isPainted(root) {
  const isLarge = ({ offsetWidth, offsetHeight }) => offsetWidth * offsetHeight > innerWidth * innerHeight * 0.4;
  const isOnTop = (canvas) => stackAt(canvas)[0]?.localName === "canvas" && /grid|sheet|table|term/i.test(ancestorsOf(canvas).slice(0, 3).map((one) => attribute(one, "class")).join());
  const isTerminal = (canvas) => canvas.closest(".xterm:not(:has(.xterm-rows, .xterm-accessibility-tree))");
  return [...root.querySelectorAll("canvas")].some((canvas) => isSeen(canvas) && (isTerminal(canvas) || (isLarge(canvas) && isOnTop(canvas))));
}

// Whether the page is in a state to show that something is absent.
async function standing(query) {
  await nextFrame();
  const { body, readyState } = topDocument();
  const scope = seenScope(query.region);
  const [shown] = answer(query);
  const isBlank = !lastAction.at && !(body && (tidy(seenText(body)) || [...body.querySelectorAll(`${CONTROLS}, img, svg, canvas, iframe`)].some(isShown)));
  const isBusy = (root) => [root, ...root.querySelectorAll("[aria-busy=true]")].some((one) => one.ariaBusy === "true" && isSeen(one));
  return {
    status: statusOfPage(),
    isBrowsersPage: isBrowsersPage(),
    ...activity(),
    isPainted: query.kind === "unwanted" && !shown && scope.some(isPainted),
    unready: readyState === "loading" || splashScreen() ? "loading" : isBlank ? "blank" : !scope.length ? "no region" : scope.some((root) => isBusy(root) || saysLoading(root)) ? "loading" : "",
    shown: shown ? lineShowing(shown, query) || calledBy(shown) : "",
    raised: query.kind === "unwanted" ? raisedMessage(query, shown) : "",
    extent: scrollersOf(scope).reduce((sum, { scrollHeight }) => sum + scrollHeight, 0),
  };
}

// Scrolls the lists through, and stops at what should be absent. For a count it gathers every row on the way.
async function scrolled(query) {
  const scrollers = scrollersOf(seenScope(query.region));
  if (query.kind !== "each") return { outcome: await sweep(scrollers, () => answer(query).length > 0) };
  const virtual = scrollers.filter(isVirtual);
  const rows = new Set();
  const gather = (scroller) => {
    const origin = (isRoot(scroller) ? 0 : scroller.getBoundingClientRect().top) - scroller.scrollTop;
    for (const row of answer(query).filter((one) => holds(scroller, one))) {
      const { top, left } = row.getBoundingClientRect();
      rows.add([virtual.indexOf(scroller), Math.round((top - origin) / 4), Math.round(left), row.textContent].join());
    }
  };
  const outcome = await sweep(scrollers, (scroller) => void (virtual.includes(scroller) && gather(scroller)));
  const fixed = answer(query).filter((one) => !virtual.some((scroller) => holds(scroller, one)));
  return { outcome, count: rows.size ? rows.size + fixed.length : null };
}

// What the field that was last typed into holds now.
function typed() {
  const field = lastAction.target ?? focused();
  const isFrameElsewhere = isFrame(focused() ?? field);
  if (isFrameElsewhere || !field?.isConnected) return { isFrameElsewhere, at: lastAction.at };
  const box = ancestorsOf(field).slice(0, 2).at(-1);
  return {
    at: lastAction.at,
    content: contentOf(field),
    type: editorAround(field) ? "editor" : field.isContentEditable ? "rich" : field.type,
    // A code is spread over several boxes, and a tag becomes a chip beside its field.
    around: focused() === field ? seenText(box) : fieldsIn(box).map(contentOf).join(""),
    isTerminal: Boolean(field.closest(".xterm")),
  };
}

const content = (query) => ({ texts: readings(query).map((reading) => reading.content) });

const QUESTIONS = { miss, instead, outlook, standing, scrolled, typed, content };
