// Chooses the element that a name means, or none, or all those that are equally good.

// For each kind of element wanted: the families that may answer, and how far each stands behind the first.
const KINDS = {
  clickable: { control: 0, box: 0, custom: 0.1, list: 0.15, field: 0.15, file: 0.15, text: 0.3 },
  anything: { control: 0, box: 0, custom: 0.1, list: 0.15, field: 0.15, text: 0.3 },
  focusable: { field: 0, list: 0, box: 0.15, control: 0.15, custom: 0.2 },
  field: { field: 0 },
  value: { field: 0, list: 0, picker: 0.15 },
  list: { list: 0, picker: 0.15, field: 0.2 },
  box: { box: 0 },
  ticked: { box: 0 },
  file: { file: 0, control: 0.3, custom: 0.35, text: 0.4 },
  option: { control: 0, box: 0, custom: 0.1, text: 0.2 },
  state: { control: 0, box: 0, field: 0, list: 0, file: 0, custom: 0.1 },
  shown: { control: 0, box: 0, field: 0, list: 0, file: 0, custom: 0, text: 0 },
  readable: { field: 0, list: 0, control: 0.2, custom: 0.2, text: 0.2 },
};
// What is only looked at may lie behind a dialog.
const LOOKS = wordSet("value file state shown readable");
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
  [/ (button|btn)$/, (element, family) => looksLikeButton(element) || ["custom", "file", "picker"].includes(family)],
  [/ (heading|title)$/, hasRole("heading")],
  [/ (image|picture)$/, hasRole("img")],
  [/ link$/, hasRole("link")],
  [/ tab$/, (element) => roleOf(element) === "tab" || Boolean(element.closest("[class*=tab i]:not(table)"))],
  [/ (menu ?item|menu|option|icon)$/, (element) => !inFamily("field")(element)],
  [
    / (drop ?down|select|list|combo ?box|picker)$/,
    (element, family) => ["list", "picker"].includes(family) || element.matches("[aria-haspopup], [aria-expanded]"),
  ],
  [/ (text ?(box|area|field)|(input )?field|input|box|bar)$/, inFamily("field list box file")],
];
const POPUPS =
  "[role=listbox], [role=menu], [class*=option i], [class*=menu i], [class*=dropdown i], [class*=results i]";
const OVERLAYS = "[role=menu], [role=listbox], [role=dialog], [role=alertdialog], dialog, [popover]";
const PICKERS = "[aria-haspopup], [aria-expanded], [class*=select i], [class*=dropdown i], [class*=picker i], summary";
const CSS_SELECTOR = /^[a-z]*([#.][a-z_][\w-]*|\[.+\])+$/i;
// No name that is borrowed from the surroundings, and no element without a role, scores as high.
const UNBEATABLE = 1.86;

function readingsOf(name) {
  const readings = [{ words: wordsOf(name), fits: () => true }];
  const text = wordsOf(splitCamelCase(name)).join(" ");
  const [suffix, fits] = SUFFIXES.find(([pattern]) => pattern.test(text)) ?? [];
  if (suffix) readings.push({ words: text.replace(suffix, "").split(" "), fits, isNarrowed: true });
  return readings;
}

// The family of an element that has no role: one that takes clicks, or mere text.
function plainFamily(element) {
  if (element.textContent.length > 300 || element.matches("html, body, option, svg :not(text)")) return "";
  const isPointer = (any) => any && styleOf(any).cursor === "pointer";
  const pointer = isPointer(element);
  const isRoot = element.matches("[onclick], [tabindex='0']") || (pointer && !isPointer(parentOf(element)));
  const family = isRoot || (pointer && !isInline(element)) ? "custom" : "text";
  const isIcon = element.matches("[title], [aria-label]") && !element.textContent.trim();
  const belongsToControl = (above) =>
    above.control ||
    above.matches("a, button, summary") ||
    (inFamily("control box list")(above) && !(isIcon && hasRole("tab treeitem option")(above)));
  return element.control || ancestorsOf(element).some(belongsToControl) ? "" : isIcon ? "custom" : family;
}

// Scripts often listen for clicks far above the text, and leave only such signs on it.
function seemsOperable(text) {
  const near = [text, ...ancestorsOf(text).slice(0, 3)];
  const signs = "[draggable=true], [aria-selected], [role=gridcell], [ondblclick], :is(li, tr, [role=row])[tabindex]";
  const style = styleOf(text);
  return near.some((one) => one.matches(signs)) || style.userSelect === "none" || style.cursor === "pointer";
}

// What may open a list of choices, though it has no list's role.
function isPicker(element) {
  if (element.matches("label, [class*=label i], a[href]:not([href^='#'])") || element.querySelector(FIELDS)) return false;
  if (roleOf(element) === "button") return element.matches(PICKERS) || !(element.form && element.type === "submit");
  if (familyOf(element)) return element.matches("[aria-haspopup]");
  const family = plainFamily(element);
  // A bare icon beside a list is its help.
  return Boolean(family) && (element.matches(PICKERS) || (family === "custom" && !element.matches("[title]:empty")));
}

function familyAmong(element, families) {
  const family = familyOf(element);
  if (family === "list" && !("list" in families) && element.localName === "input") return "field";
  if (!("control" in families) && "list" in families && element.matches("[aria-haspopup=listbox]")) return "list";
  if ("picker" in families && !(family in families)) return isPicker(element) ? "picker" : "";
  return family || ("custom" in families ? plainFamily(element) : "");
}

// "Add" is "Add user" on a page about users, but "Delete" is not "Delete account" on a page about a post.
function namesItsPlace(element, wanted, further, region) {
  const place = rowOf(element) ?? element.closest("dialog, [role=dialog], [role=alertdialog]");
  const ownText = (source) => textUnder(source, (part, style) => (part === element ? "" : readSeen(part, style)));
  const record = [region ?? "", place ? (linesOf(ownText(place))[0] ?? "") : ""].map((text) => keyOf(wordsOf(text)));
  if (record.includes(keyOf(further[0] === "for" ? further.slice(1) : further))) return true;
  if (!TAKES_OBJECT.has(keyOf(wanted)) || further.length > 2) return false;
  if (keyOf(wanted) === "submit" && isOnlySubmit(element) && further.length === 1 && !/ly$/.test(further[0])) return true;
  const { title } = element.ownerDocument;
  const sources = [...element.ownerDocument.querySelectorAll("h1"), ...(place ? [place] : [])];
  const text = sources.map((source) =>
    textUnder(source, (part, style) => (part.matches(CONTROLS) ? "" : readSeen(part, style))),
  );
  const subjects = withoutFiller(wordsOf([title, region, ...text].join(" "))).map(singular);
  return further.every((word) => subjects.includes(singular(word)));
}

function drawsSomething(element) {
  const drawing = /url|gradient/.test(styleOf(element).backgroundImage) || styleOf(element).borderTopWidth !== "0px" || isFilled(element);
  const hasGlyph = ["::before", "::after"].some((part) => /^("[^"]|url)/.test(element.ownerDocument.defaultView.getComputedStyle(element, part).content));
  return drawing || hasGlyph || element.matches("img, svg, canvas, video, iframe") || hasOwnText(element) || [...childrenOf(element)].filter(isElement).some((child) => isShown(child) && drawsSomething(child));
}

// A click takes a field for "Search" or a box for "Delete" only if the step says so, since it meant a button.
function mayAnswer({ element, family, match, name, reading }, query) {
  const { kind } = query;
  if (match === "partial" && (name.isWeak || name.isExact || family === "text" || kind === "option")) return false;
  // A check of "Inbox (3)" is about the 3 as well.
  const numbers = kind === "shown" ? (query.name.match(/\d+/g) ?? []) : [];
  if (!numbers.every((number) => `${name.text} ${element.textContent}`.match(/\d+/g)?.includes(number))) return false;
  // "a-1.txt" is not "a1.txt".
  const file = query.name.split(" ").find((word) => FILE_NAME.test(word))?.toLowerCase();
  if (file && name.how !== "scoped CSS" && !tidy(name.text).normalize().toLowerCase().includes(file.normalize())) return false;
  // A frame around several controls is no list, and a label that has lost its field is no drop zone.
  if (family === "picker" && name.how === "scoped CSS" && element.querySelector("h1, h2, h3, label, a[href]")) return false;
  if (kind === "file" && family !== "file" && (element.closest("label[for]") || element.querySelector("label[for]"))) return false;
  // An empty <div class="error"> is no error.
  if (kind === "shown" && family === "text" && name.how === "scoped CSS" && !drawsSomething(element)) return false;
  if (kind === "readable") return inFamily("field list")(element) || !likeness(reading.words, seenText(element), "control");
  if (!/^(clickable|anything|shown|state)$/.test(kind) || (reading.isNarrowed && /field|list|box|file/.test(family))) return true;
  if (name.isNotForClicks || (kind === "clickable" && family === "text" && !seemsOperable(element))) return false;
  if (LOOKS.has(kind)) return name.how !== "text of its row" || family === "box";
  if (family === "field") return match === "whole" && !SEARCHES.has(reading.words[0]);
  return match === "whole" || /control|custom/.test(family) || isPartOf(reading.words, wordsOf(name.text), "control");
}

function rate(element, family, readings, query) {
  const grammar = { box: "box", field: "field", list: "field", file: "field" }[family] ?? "control";
  const names = namesOf(element, family === "picker" ? "list" : undefined);
  const ratings = readings
    .filter(({ fits }) => fits(element, family))
    .flatMap((reading) => {
      // A field labelled "Confirm password" is not "Password", nor is "Send for approval" "Send", whatever its hints say.
      const isObject = (further) => namesItsPlace(element, reading.words, further, query.region);
      const saysMore = ({ text }) =>
        grammar === "control"
          ? around(reading.words, wordsOf(text)) && !likeness(reading.words, text, grammar, isObject)
          : contradicts(reading.words, wordsOf(text));
      const isOther = names.some((name) => name.confidence > 0.9 && saysMore(name));
      return names.flatMap((name) => {
        const match = !(isOther && name.isHint) && likeness(reading.words, name.text, grammar, isObject);
        if (!match || !mayAnswer({ element, family, match, name, reading }, query)) return [];
        const isWhole = match === "whole" && !name.isWeak;
        const confidence = isWhole ? name.confidence : Math.min(name.confidence, 0.75);
        // Asked for a button, a true one comes before a link that looks like one.
        const narrowing = reading.isNarrowed ? (roleOf(element) === "button" ? 0.001 : 0.002) : 0;
        const behind = KINDS[query.kind][family] + narrowing;
        return [{ how: name.how, confidence, isWhole, score: (isWhole ? 1 : 0) + confidence - behind }];
      });
    });
  return ratings.sort((a, b) => b.score - a.score)[0];
}

// Without roles, the options are what lies in a popup, or what the click on the list has brought up.
function optionsAmong(elements) {
  const declared = elements.filter((element) => roleOf(element) === "option" && isShown(element) && !isFaint(element));
  const opened = declared.filter(cameWithLastAction);
  if (opened.length) return opened;
  const isOffered = (element) => (element.closest(POPUPS) && !element.closest("nav")) || cameWithLastAction(element);
  const others = elements.filter((element) => isOffered(element) && !(lastAction.target && holds(element, lastAction.target)));
  return declared.length ? [...new Set([...declared, ...others.filter(cameWithLastAction)])] : others;
}

function candidatesAmong(elements, query) {
  const { name, kind } = query;
  const families = KINDS[kind];
  const readings = readingsOf(name);
  return (kind === "option" ? optionsAmong(elements) : elements).flatMap((element) => {
    const family = familyAmong(element, families);
    const rating = family in families && rate(element, family, readings, query);
    return rating ? [{ ...rating, element, family, handle: handleOf(element, kind) }] : [];
  });
}

// A quick sieve, which lets through every control whose own name could be the wanted one.
function mayBeCalled(name) {
  const squeezed = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const word = squeezed(wordsOf(splitCamelCase(name))[0] ?? "");
  const spells = (source) => squeezed(source.textContent).includes(word) || squeezed(source.outerHTML).includes(word);
  return (element) =>
    familyOf(element) &&
    (element.shadowRoot ||
      element.getRootNode().host ||
      element.hasAttribute("aria-labelledby") ||
      (!element.labels && element.id) ||
      [element, ...(element.labels ?? [])].some(spells));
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
  const preferring = (all, isBetter) => (all.length > 1 && all.some(isBetter) ? all.filter(isBetter) : all);
  const seen = preferring(innermost, ({ handle }) => !isFaint(handle));
  // With a menu or a dialog open, a person means what is in it.
  const above = preferring(seen, ({ handle }) => ancestorsOf(handle).some((one) => one.matches(OVERLAYS) && isFloating(one)));
  // A file in a list comes before a title or a status bar that repeats its name.
  const tied = above.every(({ family }) => family === "text") ? preferring(above, ({ handle }) => handle.closest(ROWS) && !handle.closest(WAYS)) : above;
  // Two links to one address are one choice.
  const isSame = (a, b) => a.handle === b.handle || destinationOf(a) === destinationOf(b);
  return tied.filter((candidate, index) => tied.findIndex((other) => isSame(other, candidate)) === index);
}

// `matches` has one entry on success, several for a tie, and none with a `problem`.
function locate(written) {
  const { name, pick } = withoutOrdinal(written.name);
  const query = { ...written, name };
  const { scope, has } = regionOf(query.region);
  const belongs = ({ element }) => has(element) && (!query.root || holds(query.root, element));
  if (!scope.length) return { matches: [], problem: "no region" };
  const elements = [...new Set(scope.flatMap((root) => elementsIn(root)))];
  const isReachable = ({ handle }) => handle && (LOOKS.has(query.kind) || !isBehindDialog(handle));
  const likely = query.kind === "option" ? [] : candidatesAmong(elements.filter(mayBeCalled(name)), query).filter(belongs);
  const isSure = likely.some((one) => one.score > UNBEATABLE && isReachable(one));
  const candidates = isSure ? likely : candidatesAmong(elements, query).filter(belongs);
  const shown = candidates.filter(({ handle }) => handle);
  const matches = pick(candidates.length ? bestOf(shown.filter(isReachable)) : selectedBy(name, scope).filter(belongs));
  const exactIsHidden = candidates.some(
    ({ handle, isWhole, family }) => isWhole && !handle && family === matches[0]?.family,
  );
  if (matches.length && (matches[0].isWhole || !exactIsHidden)) return { matches };
  return {
    matches: [],
    problem: shown.some(isReachable) && !exactIsHidden ? "too few" : shown.length && !exactIsHidden ? "covered" : candidates.length ? "hidden" : "missing",
  };
}
