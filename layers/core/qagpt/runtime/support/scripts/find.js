// Chooses the element that a name means, or none, or all those that are equally good.

// For each kind of element wanted: the families that may answer, and how far each stands behind the first.
const KINDS = {
  clickable: { control: 0, box: 0, custom: 0.1, list: 0.15, field: 0.15, file: 0.15 },
  anything: { control: 0, box: 0, custom: 0.1, list: 0.15, field: 0.15, text: 0.3 },
  focusable: { field: 0, list: 0, box: 0.15, control: 0.15, custom: 0.2 },
  field: { field: 0 },
  value: { field: 0, list: 0 },
  list: { list: 0 },
  box: { box: 0 },
  file: { file: 0 },
  option: { control: 0, box: 0, custom: 0.1 },
};
const hasRole = (roles) => (element) => wordSet(roles).has(roleOf(element));
const inFamily = (families) => (element) => wordSet(families).has(familyOf(element));
const isFilled = (element) => styleOf(element).backgroundColor !== "rgba(0, 0, 0, 0)";
const looksLikeButton = (element) =>
  roleOf(element) === "button" ||
  (roleOf(element) === "link" && (isFilled(element) || /btn|button/i.test(element.className)));
const SUFFIXES = [
  [/ (radio( button)?)$/, hasRole("radio menuitemradio")],
  [/ (check ?box)$/, (element) => hasRole("checkbox switch menuitemcheckbox")(element) || looksLikeButton(element)],
  [/ (toggle|switch)$/, (element) => inFamily("box")(element) || looksLikeButton(element)],
  [/ (button|btn)$/, (element) => looksLikeButton(element) || !familyOf(element)],
  [/ link$/, hasRole("link")],
  [/ tab$/, (element) => roleOf(element) === "tab" || Boolean(element.closest("[class*=tab i]:not(table)"))],
  [/ (menu ?item|menu|option|icon)$/, (element) => !inFamily("field")(element)],
  [
    / (drop ?down|select|list|combo ?box|picker)$/,
    (element) => inFamily("list")(element) || element.matches("[aria-haspopup], [aria-expanded]"),
  ],
  [/ (text ?(box|area|field)|(input )?field|input|box|bar)$/, inFamily("field list box file")],
];
const POPUPS =
  "[role=listbox], [role=menu], [class*=option i], [class*=menu i], [class*=dropdown i], [class*=results i]";
const CHOSEN = "[class*=single i][class*=value i], [class*=selection-item]";
const CSS_SELECTOR = /^[a-z]*([#.][a-z_][\w-]*|\[.+\])+$/i;
// A loose match must last this long, in case the exact one is about to be rendered.
const PATIENCE_MS = 400;

function readingsOf(name) {
  const readings = [{ words: wordsOf(name), fits: () => true }];
  const text = wordsOf(splitCamelCase(name)).join(" ");
  const [suffix, fits] = SUFFIXES.find(([pattern]) => pattern.test(text)) ?? [];
  if (suffix) readings.push({ words: text.replace(suffix, "").split(" "), fits, isNarrowed: true });
  return readings;
}

// The family of an element that has no role: one that takes clicks, or mere text.
function plainFamily(element) {
  if (element.textContent.length > 300 || element.matches("html, body, option, svg *")) return "";
  const isPointer = (any) => any && styleOf(any).cursor === "pointer";
  const pointer = isPointer(element);
  const isRoot = element.matches("[onclick], [tabindex='0']") || (pointer && !isPointer(parentOf(element)));
  const family = isRoot || (pointer && !isInline(element)) ? "custom" : "text";
  const belongsToControl = (above) =>
    above.control || above.matches("a, button, summary") || inFamily("control box list")(above);
  return element.control || ancestorsOf(element).some(belongsToControl) ? "" : family;
}

function familyAmong(element, families) {
  const family = familyOf(element);
  if (family === "list" && !("list" in families) && element.localName === "input") return "field";
  if (!("control" in families) && "list" in families && element.matches("[aria-haspopup=listbox]")) return "list";
  return family || ("custom" in families ? plainFamily(element) : "");
}

function boxStandIn(input) {
  const label = labelsOf(input).find(isShown);
  const cover = isShown(input) && stackAt(input)[0];
  if (!label || cover === input || (cover && !isFaint(input) && !label.contains(cover) && input.offsetWidth > 2))
    return input;
  // The middle of "I accept the terms" may be a link.
  const isSafe = (part) => isShown(part) && part !== input && !part.matches("a, :has(a)");
  return label.querySelector("a") ? ([...label.children].find(isSafe) ?? label) : label;
}

// What a person operates: the element itself, or the styled control that stands in for a hidden native one.
function handleOf(element, kind) {
  if (element.matches("input[type=checkbox], input[type=radio]")) return [boxStandIn(element)].find(isShown);
  if (element.matches("input[type=file]") && kind === "file") {
    return [element, element.parentElement, ...labelsOf(element)].some(isShown) && element;
  }
  if (element.localName === "select" && (!isShown(element) || isCollapsed(element))) {
    const { previousElementSibling: before, nextElementSibling: after, parentElement: parent } = element;
    const isOwn = (widget) => element.id && widget?.id.replace(/^[^_-]*[_-]/, "") === element.id;
    const around = parent.closest("[role=combobox], [role=listbox]");
    const widgets = isOwn(before) ? [before] : [after, around];
    const isWidget = (widget) =>
      widget &&
      isShown(widget) &&
      widget.localName !== "select" &&
      /combobox|listbox|select|dropdown|chosen/i.test(widget.outerHTML.slice(0, 500).replace(/<select.*/s, ""));
    const widget = widgets.find(isWidget);
    return widget && (kind === "value" ? element : widget);
  }
  // A searchable list shows its choice beside an input that stays empty.
  const showsChoice = kind === "value" && element.matches("input[role=combobox]") && !element.value;
  const choice = showsChoice && element.parentElement.parentElement?.querySelector(CHOSEN);
  return [choice, element].find((part) => part && isShown(part));
}

// "Add" is "Add user" on a page about users, but "Delete" is not "Delete account" on a page about a post.
function concernsItsPlace(element, wanted, name) {
  const object = around(wanted, wordsOf(name))[1];
  if (!NEEDS_OBJECT.has(keyOf(wanted)) || object[0] === "to") return true;
  const { title } = element.ownerDocument;
  const place = rowOf(element) ?? element.closest("dialog, [role=dialog], [role=alertdialog]");
  const sources = [...element.ownerDocument.querySelectorAll("h1"), ...(place ? [place] : [])];
  const text = sources.map((source) =>
    textUnder(source, (part, style) => (part.matches(CONTROLS) ? "" : readSeen(part, style))),
  );
  const subjects = wordsOf([title, ...text].join(" ")).map(singular);
  return object.every((word) => FILLER.has(word) || subjects.includes(singular(word)));
}

// A click takes a field for "Search" or a box for "Delete" only if the step says so, since it meant a button.
function mayAnswer({ element, family, match, name, reading }, { kind, region }) {
  if (match === "partial" && (name.isWeak || name.isExact || family === "text" || kind === "option")) return false;
  if (!["clickable", "anything"].includes(kind) || (reading.isNarrowed && family !== "control")) return true;
  if (name.isNotForClicks) return false;
  if (family === "field") return match === "whole" && !SEARCHES.has(reading.words[0]);
  if (match === "whole") return true;
  return (
    isPartOf(reading.words, wordsOf(name.text), "control") &&
    (region || concernsItsPlace(element, reading.words, name.text))
  );
}

function rate(element, family, readings, query) {
  const grammar = { box: "box", field: "field", list: "field", file: "field" }[family] ?? "control";
  const names = namesOf(element);
  const ratings = readings
    .filter(({ fits }) => fits(element))
    .flatMap((reading) => {
      // A field labelled "Confirm password" is not "Password", whatever its placeholder says.
      const isOther = names.some((name) => name.confidence > 0.9 && contradicts(reading.words, wordsOf(name.text)));
      return names.flatMap((name) => {
        const match = !(isOther && name.isHint) && likeness(reading.words, name.text, grammar);
        if (!match || !mayAnswer({ element, family, match, name, reading }, query)) return [];
        const isWhole = match === "whole" && !name.isWeak;
        const confidence = isWhole ? name.confidence : Math.min(name.confidence, 0.75);
        const behind = KINDS[query.kind][family] + (reading.isNarrowed ? 0.001 : 0);
        return [{ how: name.how, confidence, isWhole, score: (isWhole ? 1 : 0) + confidence - behind }];
      });
    });
  return ratings.sort((a, b) => b.score - a.score)[0];
}

function optionsAmong(elements) {
  const declared = elements.filter((element) => roleOf(element) === "option" && isShown(element) && !isFaint(element));
  return declared.length ? declared : elements.filter((element) => element.closest(POPUPS) && !element.closest("nav"));
}

function candidatesIn(scope, query) {
  const { name, kind } = query;
  const families = KINDS[kind];
  const readings = readingsOf(name);
  const elements = [...new Set(scope.flatMap((root) => elementsIn(root)))];
  return (kind === "option" ? optionsAmong(elements) : elements).flatMap((element) => {
    const family = familyAmong(element, families);
    const rating = family in families && rate(element, family, readings, query);
    return rating ? [{ ...rating, element, family, handle: handleOf(element, kind) }] : [];
  });
}

function selectedBy(selector, scope) {
  if (!CSS_SELECTOR.test(selector) || !CSS.supports(`selector(${selector})`)) return [];
  const elements = scope
    .flatMap((root) => elementsIn(root))
    .filter((element) => element.matches(selector) && isShown(element));
  return elements.map((element) => ({ element, handle: element, how: "scoped CSS", confidence: 0.7, isWhole: true }));
}

function destinationOf({ element }) {
  const isPlainLink = element.matches("a[href]:not([onclick], [data-method], [data-turbo-method])");
  return isPlainLink && !/^(#|javascript:|$)/.test(attribute(element, "href")) ? element.href : element;
}

function bestOf(candidates) {
  const top = Math.max(...candidates.map(({ score }) => score));
  const best = candidates.filter(({ score }) => score > top - 1e-6);
  const innermost = best.filter(
    (outer) => !best.some(({ handle }) => handle !== outer.handle && holds(outer.handle, handle)),
  );
  const seen = innermost.filter(({ handle }) => !isFaint(handle));
  const tied = seen.length ? seen : innermost;
  // Two links to one address are one choice.
  const isSame = (a, b) => a.handle === b.handle || destinationOf(a) === destinationOf(b);
  return tied.filter((candidate, index) => tied.findIndex((other) => isSame(other, candidate)) === index);
}

// `matches` has one entry on success, several for a tie, and none with a `problem`.
function locate(query) {
  const { scope, has } = regionOf(query.region);
  const belongs = ({ element }) => has(element);
  if (!scope.length) return { matches: [], problem: "no region" };
  const candidates = candidatesIn(scope, query).filter(belongs);
  const shown = candidates.filter(({ handle }) => handle);
  const reachable = shown.filter(
    ({ handle }) => query.kind === "value" || query.kind === "file" || !isBehindDialog(handle),
  );
  const matches = candidates.length ? bestOf(reachable) : selectedBy(query.name, scope).filter(belongs);
  const exactIsHidden = candidates.some(
    ({ handle, isWhole, family }) => isWhole && !handle && family === matches[0]?.family,
  );
  if (matches.length && (matches[0].isWhole || !exactIsHidden)) return { matches };
  return {
    matches: [],
    problem: shown.length && !exactIsHidden ? "covered" : candidates.length ? "hidden" : "missing",
  };
}

const firstSeen = new Map();

function hasSettled(query, matches) {
  if (topDocument().readyState === "loading") return false;
  if (matches.length === 1 && matches[0].isWhole && matches[0].family !== "text") return true;
  const key = [query.name, query.kind, query.region].join();
  if (firstSeen.get(key)?.element !== matches[0]?.element)
    firstSeen.set(key, { element: matches[0]?.element, at: performance.now() });
  return performance.now() - firstSeen.get(key)?.at >= PATIENCE_MS;
}

function answer(query) {
  if (query.kind === "frame") return scopeOf(query.region).filter(isFrame);
  if (query.kind === "region") return scopeOf(query.region).slice(0, 1);
  if (query.kind === "text") {
    const pattern = textPattern(query.name);
    return scopeOf(query.region)
      .map((root) => showing(pattern, root))
      .filter(Boolean)
      .slice(0, 1);
  }
  const { matches } = locate(query);
  return hasSettled(query, matches) ? matches.map(({ handle }) => handle) : [];
}

// Every frame is asked. Those of one origin agree on the answer, and each gives only its own share.
const isHere = (element) => element.ownerDocument === document;
const engine = {
  queryAll: (root, selector) => answer(JSON.parse(selector)).filter(isHere),
  query: (root, selector) => engine.queryAll(root, selector)[0] ?? null,
};
