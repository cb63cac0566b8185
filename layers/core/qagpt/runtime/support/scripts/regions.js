// The part of the page that `Element@Region` means.

const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const REGION_ROLES = [
  ["nav navigation navbar menu", "nav, [role=navigation]"],
  ["menu menubar", "[role=menu], [role=menubar]"],
  ["header banner", "header, [role=banner]"],
  ["footer contentinfo", "footer, [role=contentinfo]"],
  ["main content", "main, [role=main]"],
  ["sidebar aside complementary", "aside, [role=complementary]"],
  ["dialog modal popup alertdialog", "dialog, [role=dialog], [role=alertdialog], .modal"],
  ["form", "form, [role=form]"],
  ["search", "search, [role=search]"],
  ["fieldset group", "fieldset, details, [role=group], [role=radiogroup]"],
  ["section region panel tabpanel", "section, [role=region], [role=tabpanel]"],
  ["table grid", "table, [role=table], [role=grid]"],
  ["toolbar", "[role=toolbar]"],
  ["list", ":is(ul, ol, dl, menu):is([aria-label], [aria-labelledby]), [role=list], [role=listbox], [role=feed]"],
  ["tree", "[role=tree], [role=treegrid]"],
  ["tabs tablist", "[role=tablist]"],
  ["alert status", "[role=alert], [role=status]"],
  ["frame iframe", "iframe, frame"],
].map(([words, selector]) => ({ words: wordSet(words), selector }));
const REGIONS = REGION_ROLES.map(({ selector }) => selector).join(", ");
const WAYS = "nav, [role=navigation], [role=tablist], [role=menubar], [class*=breadcrumb i]";
const CELLS = "td, th, [role=cell], [role=gridcell]";
const CARD_CLASS = /(^|[\s_-])(card|tile|panel)(-root)?(\s|$)/i;

function regionNames(region) {
  const heading = region.querySelector(`legend, caption, summary, ${HEADINGS}`);
  // A heading names the region that it opens, not every region around that one or around its card.
  const opens = (above) => !region.contains(above) || above === region || above.matches("header") || !isOwnPart(above);
  const isOwnPart = (above) => above.matches(REGIONS) || isRow(above, heading);
  const hasPeers =
    heading?.matches(HEADINGS) &&
    [...region.querySelectorAll(heading.localName)].some(
      (other) => other !== heading && other.closest(REGIONS) === heading.closest(REGIONS),
    );
  const title = heading && !hasPeers && ancestorsOf(heading).every(opens) ? captionText(heading) : "";
  const before = region.previousElementSibling;
  const above = region.matches("form, table, iframe, [role=list], [role=tree], [role=grid]") && before?.matches(HEADINGS) ? captionText(before) : "";
  const markup = ["title", "name", "id"].map((name) => attribute(region, name));
  return [statedName(region), title, above, ...markup, region.contentDocument?.title ?? ""];
}

function namedRegions(name, elements) {
  const words = wordsOf(splitCamelCase(name));
  const isLabelledBox = (element) => element.matches(":is([aria-label], [aria-labelledby]):has(> * + *)") && !roleOf(element);
  const isPlainList = (element) => words.at(-1) === "list" && element.matches("ul, ol") && !element.closest("nav");
  const regions = elements.filter((one) => (one.matches(REGIONS) || isLabelledBox(one) || isPlainList(one)) && isShown(one));
  const keys = new Map(regions.map((region) => [region, regionNames(region).filter(Boolean).map((text) => keyOf(wordsOf(text)))]));
  const isCalled = (wanted) => (region) =>
    keys.get(region).includes(keyOf(wanted));
  const roles = REGION_ROLES.filter((role) => role.words.has(words.at(-1)));
  const ofRole = regions.filter((region) => isPlainList(region) || roles.some(({ selector }) => region.matches(selector)));
  if (/^(context|popup|dropdown)menu$/.test(keyOf(words))) return regions.filter((region) => region.matches("[role=menu]"));
  // A label may end in what kind of region it is, as in "Files section".
  const kinds = ["section", "panel", "region", "area", "pane", "sidebar", "toolbar"];
  const byName = [[], ...kinds].map((kind) => regions.filter(isCalled(words.concat(kind)))).find((found) => found.length) ?? [];
  if (words.length > 1) return byName.length ? byName : ofRole.filter(isCalled(words.slice(0, -1)));
  // The page's own header and footer come before those of its cards and dialogs.
  const outermost = ofRole.filter(
    (region) => !region.matches(":is(main, article, section, dialog) :is(header, footer)"),
  );
  return [byName, outermost, ofRole].find((found) => found.length) ?? [];
}

const hasControl = (root, apartFrom) =>
  [...root.querySelectorAll(CONTROLS)].some((control) => !control.contains(apartFrom));

// Rows built from plain elements are known by a sibling that has the same parts in the same place.
function hasTwin(row, inner) {
  const path = [inner, ...ancestorsOf(inner)];
  const selector = [
    ":scope",
    ...path
      .slice(0, path.indexOf(row))
      .reverse()
      .map((part) => CSS.escape(part.localName)),
  ].join(" > ");
  const isAlike = (other) =>
    other !== row && other.localName === row.localName && other.classList[0] === row.classList[0];
  return [...(row.parentElement?.children ?? [])].filter(isAlike).some((other) => {
    const counterpart = other.querySelector(selector);
    if (!counterpart) return false;
    if (inner.matches(CONTROLS)) return hasWords(row.textContent.replace(inner.textContent, ""));
    return hasControl(other, counterpart) || hasControl(row, inner);
  });
}

function isRow(element, inner) {
  if (element.matches(ROWS) || CARD_CLASS.test(attribute(element, "class"))) return true;
  return element !== inner && !element.matches(CELLS) && hasTwin(element, inner);
}

function rowOf(inner) {
  for (const element of [inner, ...ancestorsOf(inner)]) {
    if (isRow(element, inner)) return element;
    if (element.matches(`${REGIONS}, body`) && !element.matches("header, footer")) return null;
  }
  return null;
}

function sectionUnder(heading, start = heading) {
  const section = [start];
  const isNext = (part) => [part, ...(start === heading ? [] : part.querySelectorAll(HEADINGS))].some((one) => one.matches(HEADINGS) && one.localName <= heading.localName);
  for (let next = start.nextElementSibling; next && !isNext(next); next = next.nextElementSibling) section.push(next);
  return section;
}

// A form laid out as a table may put several captions in one row, each with the cells that follow it.
function captionedCells(holder) {
  const cells = [...(holder.closest("tr")?.cells ?? [])];
  const isCaption = (cell) => cell.localName === "th" && cell.nextElementSibling?.localName === "td";
  const start = cells.findIndex((cell) => cell.contains(holder));
  if (cells.filter(isCaption).length < 2 || !isCaption(cells[start])) return null;
  const end = cells.findIndex((cell, index) => index > start && isCaption(cell));
  return cells.slice(start, end < 0 ? undefined : end);
}

function surroundingsOf(holder) {
  const tab = holder.closest("[role=tab]");
  const panel = tab && tab.getRootNode().getElementById(attribute(tab, "aria-controls"));
  if (panel) return [rowOf(holder) ?? tab, panel];
  const heading = holder.closest(HEADINGS);
  const peers = heading
    ? [...heading.parentElement.children].filter((child) => child.localName === heading.localName)
    : [];
  if (peers.length > 1) return sectionUnder(heading);
  const row = rowOf(holder);
  if (row) return (row.localName === "tr" && captionedCells(holder)) || [row];
  // A heading often shares a bar with some buttons, above what it is the heading of.
  const isBar = (above) => heading && !hasWordsBesides(above, (part) => part === heading || part.matches(CONTROLS));
  const isAboveMore = (above) => isBar(above) && above.nextElementSibling && !above.nextElementSibling.querySelector(heading.localName);
  const isBox = (above) => (above.matches(REGIONS) || hasControl(above, holder)) && !isAboveMore(above);
  const box = [holder, ...ancestorsOf(holder)].find(isBox);
  if (box && !box.matches("html, body, main")) return [box];
  const bar = heading && ancestorsOf(heading).findLast((above) => !above.matches("html, body, main") && isBar(above));
  return heading ? sectionUnder(heading, bar) : [holder.parentElement.matches("body, main") ? holder : holder.parentElement];
}

const withoutRowWord = (text) => text.replace(/\s+(row|card)$/i, "");

function holdersOf(text, elements) {
  const squeezed = (any) => any.toLowerCase().replace(/\s+/g, "");
  const bare = withoutRowWord(text);
  const mayHold = elements.filter(
    (element) => squeezed(element.textContent).includes(squeezed(bare)) && isShown(element),
  );
  for (const wanted of new Set([text, bare])) {
    const holders = mayHold.filter((element) => mentions(seenText(element), wanted));
    const innermost = holders.filter((holder) => !holders.some((other) => other !== holder && holder.contains(other)));
    const whole = innermost.filter((holder) => keyOf(wordsOf(seenText(holder))) === keyOf(wordsOf(wanted)));
    const headings = whole.every((holder) => holder.closest(WAYS)) ? innermost.filter((one) => one.closest(HEADINGS)) : [];
    if (innermost.length) return whole.length ? [...new Set([...whole, ...headings])] : innermost;
  }
  const isFilledIn = (element) =>
    element.matches("input") && isShown(element) && squeezed(element.value) === squeezed(text);
  return elements.filter(isFilledIn).filter(rowOf);
}

const hasWordsBesides = (root, isLeftOut) =>
  hasWords(textUnder(root, (part, style) => (isLeftOut(part) ? "" : readSeen(part, style))));

// "User alice was deleted" may stand above a table whose one remaining row is bob's.
function isInOtherRecord(element, holder, name) {
  const line = [holder, ...ancestorsOf(holder)].find((above) => !isInline(above));
  const isWhole = keyOf(wordsOf(seenText(line))) === keyOf(wordsOf(withoutRowWord(name)));
  const isHeading = Boolean(holder.closest(HEADINGS));
  if (isWhole ? isHeading || rowOf(holder) : isHeading && labelsOf(element).length) return false;
  const isOwn = (part) => part === element || labelsOf(element).includes(part);
  // The last of some rows that are built from plain elements has no twin to be known by.
  const hasCaption = (above) => hasWordsBesides(above, (part) => isOwn(part) || part.matches(CONTROLS));
  const row = rowOf(element) ?? (!isWhole && familyOf(element) === "control" && ancestorsOf(element).find(hasCaption));
  return Boolean(row) && !holds(row, holder) && hasWordsBesides(row, isOwn);
}

// "Delete (2nd)" and "Delete (last)" pick one of several that are equally good.
function withoutOrdinal(written) {
  const [, name, word, number] = written.match(/^(.+?)\s*\((first|second|third|last|(\d+)(?:st|nd|rd|th))\)$/i) ?? [];
  const index = number ? number - 1 : { first: 0, second: 1, third: 2, last: -1 }[word?.toLowerCase()];
  return { name: name ?? written, pick: (all) => (name ? [all.at(index)].filter(Boolean) : all) };
}

// Not a heading, and not the one wide cell that says that there is nothing to list.
function isDataRow(row) {
  if (!row.matches("tr, [role=row]") || row.closest("thead, tfoot") || !isShown(row)) return false;
  const cells = row.querySelectorAll("td, [role=cell], [role=gridcell]");
  const isNotice = row.children.length === 1 && cells[0]?.colSpan > 1;
  return !isNotice && (cells.length > 0 || !row.querySelector("th, [role=columnheader]"));
}

// `scope` is the elements to look inside: none if there is no such region. `has` says what belongs to it.
function regionOf(written) {
  const body = topDocument().body;
  if (!body || !written) return { scope: body ? [body] : [], has: () => true };
  const elements = elementsIn(body);
  const { name, pick } = withoutOrdinal(written);
  const byName = pick(name !== written && /^row$/i.test(name) ? elements.filter(isDataRow) : namedRegions(name, elements));
  if (byName.length) return { scope: byName, has: (element) => byName.some((root) => holds(root, element)) };
  const places = pick(holdersOf(name, elements)).flatMap((holder) => surroundingsOf(holder).map((root) => ({ holder, root })));
  return {
    scope: [...new Set(places.map(({ root }) => root))],
    has: (element) => places.some(({ holder, root }) => holds(root, element) && !isInOtherRecord(element, holder, name)),
  };
}

const scopeOf = (name) => regionOf(name).scope;
