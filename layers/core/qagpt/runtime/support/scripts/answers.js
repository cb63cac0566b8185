// The elements that a query means, for each kind of query.

// A loose match must last this long, in case the exact one is about to be rendered.
const PATIENCE_MS = 400;
const COUNTED = {
  row: isDataRow,
  item: (one) => one.matches("li:not([role]), [role=listitem], [role=treeitem], [role^=menuitem], [role=option]"),
  listitem: (one) => one.matches("li:not([role]), [role=listitem]"),
  option: (one) => one.matches("option, [role=option]"),
  card: (one) => CARD_CLASS.test(attribute(one, "class")) || one.matches("article, [role=article]"),
  article: (one) => one.matches("article, [role=article]"),
  cell: (one) => one.matches("td, [role=cell], [role=gridcell]"),
  column: (one) => one.matches("thead th, tr:first-child:not(:has(td)) > th, [role=columnheader]"),
  dialog: (one) => one.matches("dialog, [role=dialog], [role=alertdialog]"),
  image: hasRole("img"),
  field: inFamily("field list"),
  ...Object.fromEntries(
    "button link checkbox radio tab heading table treeitem menuitem textbox alert img".split(" ").map((role) => [role, hasRole(role)]),
  ),
};

const firstSeen = new Map();

function hasLasted(key, what, milliseconds) {
  if (firstSeen.get(key)?.what !== what) firstSeen.set(key, { what, at: performance.now() });
  return performance.now() - firstSeen.get(key)?.at >= milliseconds;
}

function hasSettled(query, matches) {
  if (topDocument().readyState === "loading") return false;
  if (matches.length === 1 && matches[0].isWhole && matches[0].family !== "text") return true;
  return hasLasted([query.name, query.kind, query.region].join(), matches[0]?.element, PATIENCE_MS);
}

function byName(query) {
  const { matches } = locate(query);
  return hasSettled(query, matches) ? matches.map(({ handle }) => handle) : [];
}

const statusOfPage = () => topDocument().defaultView.performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0;
const isBrowsersPage = () => /^(chrome-error:|about:(neterror|certerror))/.test(topDocument().documentURI);
// A link to "Users" is not the users, so nothing is absent from it.
const onlyLeadsTo = (root, region) => root.closest(WAYS) && !root.matches(REGIONS) && keyOf(wordsOf(root.textContent)) === keyOf(wordsOf(region ?? "")) && !/\d/.test(root.textContent);
const seenScope = (region) => scopeOf(region).filter((root) => root.matches("body") || (isSeen(root) && !onlyLeadsTo(root, region)));
const regionsCalled = ({ name, region }) => namedRegions(name, scopeOf(region).flatMap((root) => elementsIn(root))).filter(isSeen);

// A server's page of debugging details repeats what was sent to it, so only its headings count.
function trustedScope(region) {
  if (isBrowsersPage()) return [];
  const scope = seenScope(region);
  const isDump = statusOfPage() >= 500 && topDocument().body?.innerText.length > 1000;
  return isDump ? scope.flatMap((root) => [...root.querySelectorAll("h1")]) : scope;
}

const withText = ({ name, region }, read) => trustedScope(region).flatMap((root) => showing(finderOf(name), root, read));
const withUnwanted = ({ name, region }) => seenScope(region).flatMap((root) => showing(finderOf(name, true), root));

function withExactText(query) {
  const plain = (text) => tidy(text.normalize()).replaceAll("’", "'");
  const isExact = (one) => [textUnder(one, readFresh), one.innerText ?? ""].some((text) => plain(text) === plain(query.name));
  return withText(query, readFresh).filter(isExact);
}

function shownElements(query) {
  const handles = locate(query).matches.map(({ handle }) => handle);
  return isBrowsersPage() ? [] : handles.length ? handles.filter((one) => isSeen(one) || one.matches("input")) : regionsCalled(query);
}

// "Error" is not hidden while the page says "Error: no such file".
function notHidden(query) {
  const opens = (one) => ` ${wordsOf(seenText(one)).join(" ")} `.startsWith(` ${wordsOf(query.name).join(" ")} `);
  return [...shownElements(query), ...withUnwanted(query).filter((one) => !one.closest(CONTROLS.replace("[onclick],", "")) && opens(one))];
}

function counted(query) {
  const word = keyOf(wordsOf(query.name));
  const role = [word, word.replace(/s$/, ""), word.replace(/es$/, "")].find((one) => Object.hasOwn(COUNTED, one));
  const scope = seenScope(query.region);
  const elements = [...new Set(scope.flatMap((root) => elementsIn(root)))];
  const isInSight = (one) => isSeen(one.closest("select") ?? (one.matches("input") ? parentOf(one) : one)) && (one.matches("option") || isShown(one));
  if (role) return elements.filter((one) => COUNTED[role](one) && isInSight(one));
  if (CSS_SELECTOR.test(query.name) && selectedBy(query.name, scope).length) return selectedBy(query.name, scope).map(({ element }) => element);
  if (/ (button|link|checkbox)$/i.test(query.name)) {
    const candidates = candidatesAmong(elements, { ...query, kind: "shown" });
    return candidates.map(({ handle }) => handle).filter(Boolean);
  }
  const find = finderOf(query.name);
  return [...new Set(scope.flatMap((root) => showing(find, root, readUntyped)))];
}

// The value after a caption, as in "Order number: 17", or under a column's heading in a row.
function captioned({ name, region }) {
  const scope = seenScope(region);
  const isUnder = (cell) => keyOf(wordsOf(columnHeading(cell))) === keyOf(wordsOf(name));
  const cells = scope.flatMap((root) => [...root.querySelectorAll("td")]).filter((cell) => !cell.closest("table").rows[0].contains(cell) && cell.closest("table").rows[0].querySelector("td") === null && isUnder(cell));
  if (cells.length) return cells.map((element) => ({ element, content: contentOf(element) }));
  const find = finderOf(name);
  const valueIn = (element) => {
    const found = find(seenText(element));
    const rest = found?.input.slice(found.index + found[0].length) ?? "";
    const [line] = /^\p{L}/u.test(rest) ? [] : linesOf(rest.replace(/^[\s\u200b\u2063:#=]+/, ""));
    return line && { element, content: line };
  };
  const holders = scope.flatMap((root) => showing(find, root)).filter((one) => !one.closest("a, button, nav"));
  const captions = holders.filter((one) => keyOf(wordsOf(seenText(one).split(":")[0])) === keyOf(wordsOf(name)));
  const boxesOf = (holder) => [holder, ...ancestorsOf(holder).slice(0, 2)].filter((box) => box === holder || !box.matches("body, main"));
  return (captions.length ? captions : holders).map((holder) => boxesOf(holder).map(valueIn).find(Boolean)).filter(Boolean);
}

function readings(query) {
  const named = locate(query).matches.map(({ handle }) => ({ element: handle, content: contentOf(handle) }));
  const all = named.length ? named : captioned(query);
  return all.filter(({ content }, index) => content.trim() && all.findIndex((other) => other.content === content) === index);
}

// A column is named by its heading, and takes what is dropped on its middle.
function dropPlace({ root }) {
  const heading = root.closest(`${HEADINGS}, header, legend`);
  const box = heading && ancestorsOf(heading).find((above) => above.offsetHeight > heading.offsetHeight * 2);
  return [box && !box.matches("html, body, main") && !heading.closest("[draggable=true]") ? box : root];
}

const FOCUS = /^(page|body|keyboard|focused( (field|element))?)$/i;
const focused = (root = topDocument()) => {
  const inner = root.activeElement?.shadowRoot ?? root.activeElement?.contentDocument;
  return (inner && focused(inner)) || root.activeElement;
};
const orElse = (found, others) => (found.length ? found : others());

// Where the keys go: for "page", or for the name of the item that has the focus.
function focusFor({ name }) {
  const element = focused();
  if (FOCUS.test(name)) return [element];
  const row = !element.matches("body") && (element.closest(ROWS) ?? element);
  const own = row && !row.querySelector(ROWS) ? showing(finderOf(name), row) : [];
  return own.some((one) => tidy(seenText(one)).toLowerCase() === tidy(name).toLowerCase()) ? [element] : [];
}

// A field that has taken a name's place, to rename it, has no label. It goes by what it holds.
function fieldInFocus({ name, region }) {
  const field = focused();
  const isMeant = FOCUS.test(name) || (field.value === name && field.type !== "password" && !field.labels?.length);
  return familyOf(field) === "field" && isMeant && regionOf(region).has(field) ? [field] : [];
}

const byNameOr = (others) => (query) => orElse(byName(query), () => (topDocument().body && !locate(query).matches.length ? others(query) : []));

const ANSWERS = {
  frame: (query) => scopeOf(query.region).filter(isFrame),
  region: (query) => scopeOf(query.region).slice(0, 1),
  text: (query) => withText(query, readFresh).slice(0, 1),
  exact: (query) => withExactText(query).slice(0, 1),
  unwanted: (query) => withUnwanted(query).slice(0, 1),
  shown: (query) => shownElements(query).slice(0, 1),
  unhidden: (query) => notHidden({ ...query, kind: "shown" }).slice(0, 1),
  each: counted,
  place: dropPlace,
  anything: (query) => orElse(byName(query), () => (locate(query).problem === "missing" ? regionsCalled(query) : [])),
  focusable: byNameOr((query) => orElse(fieldInFocus(query), () => (query.region && !regionOf(query.region).has(focused()) ? [] : focusFor(query)))),
  field: byNameOr(fieldInFocus),
  value: byNameOr((query) => (FOCUS.test(query.name) ? fieldInFocus(query) : [])),
};

const answer = (query) => (ANSWERS[query.kind] ?? byName)(query);
