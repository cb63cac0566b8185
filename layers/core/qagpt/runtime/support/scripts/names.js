// What an element is, and everything that a person might call it.

const FIELDS = "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";
const CONTROLS = `${FIELDS}, input:not([type=hidden]), button, a, summary, [onclick], [role=button], [role=link],
  [role=checkbox], [role=switch], [role=combobox], [role=textbox], [contenteditable]`;
const ROWS = "tr, li, article, [role=row], [role=listitem], [role=article]";
const INPUT_ROLES = {
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  checkbox: "checkbox",
  radio: "radio",
  file: "file",
  search: "searchbox",
  number: "spinbutton",
  range: "slider",
  hidden: "",
};
const TAG_ROLES = {
  ...{ a: "link", area: "link", button: "button", summary: "button", textarea: "textbox", img: "img", table: "table" },
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
};
const FAMILIES = {
  control: wordSet("button link tab menuitem option treeitem"),
  box: wordSet("checkbox radio switch menuitemcheckbox menuitemradio"),
  list: wordSet("combobox listbox"),
  field: wordSet("textbox searchbox spinbutton slider"),
  file: wordSet("file"),
};
const TOOLTIP = /^(title|data-(bs-)?(original-)?title|data-tip(py-content)?|.*tooltip(-content(-value)?|-text)?)$/;
const LONGEST_NAME = 300;
const SIDES = ["previousSibling", "nextSibling"];
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

function roleOf(element) {
  const stated = attribute(element, "role").split(" ")[0];
  if (stated && stated !== "presentation" && stated !== "none") return stated;
  if (element.localName === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (element.localName === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  return TAG_ROLES[element.localName] ?? "";
}

function familyOf(element) {
  const role = roleOf(element);
  return Object.keys(FAMILIES).find((family) => FAMILIES[family].has(role)) ?? "";
}

const isBadge = (element) =>
  /badge|count/i.test(attribute(element, "class")) && /^\s*\d+\+?\s*$/.test(element.textContent);
const holdsValue = (element) => element.matches(FIELDS) || element.isContentEditable;
const isNoPartOfName = (element) => holdsValue(element) || isBadge(element) || ICON_FONT.test(attribute(element, "class"));

// What a screen reader says of the content, with a line for each block.
function spokenText(root, isLeftOut = isNoPartOfName) {
  let text = "";
  for (const child of isFrame(root) ? [] : childrenOf(root)) {
    if (text.length > LONGEST_NAME) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.data.replace(/\s+/g, " ");
    if (!isElement(child) || UNREAD.has(child.localName) || child.ariaHidden === "true" || isLeftOut(child)) continue;
    const { display } = styleOf(child);
    if (display === "none") continue;
    const own = child.ariaLabel || attribute(child, "alt") || spokenText(child, isLeftOut) || attribute(child, "title");
    const edge = !isInline(child) || child.matches("br, small") ? "\n" : display === "inline" ? "" : " ";
    text += edge + own + edge;
  }
  return text;
}

function captionText(root) {
  const isOtherControl = (element) => isNoPartOfName(element) || element.matches("button, [role=combobox]");
  return textUnder(root, (element, style) =>
    element !== root && isOtherControl(element) ? "" : readSeen(element, style),
  );
}

function statedName(element, isLeftOut) {
  const ids = attribute(element, "aria-labelledby").split(/\s+/);
  const labels = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  // A styled list often names its own value too, after its label.
  const named = familyOf(element) === "list" ? labels.filter((label) => !element.contains(label)) : labels;
  const text = named.map((label) => (holdsValue(label) ? "" : tidy(spokenText(label, isLeftOut)))).join(" ");
  return text.trim() || attribute(element, "aria-label");
}

function standsByAnother(label) {
  const fields = fieldsIn(ancestorsOf(label).find((above) => fieldsIn(above).length) ?? label);
  const follows = (field) => label.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING;
  const own = familyOf(label.control) === "box" ? fields.findLast((field) => !follows(field)) : fields.find(follows);
  const field = own ?? (fields.length === 1 && fields[0]);
  return isShown(label) && field && !field.labels?.length && familyOf(field) === familyOf(label.control);
}

// A copied `for` or a repeated id ties two labels to one field, while a person reads each with its neighbour.
function strayLabels(field) {
  const labels = [...(field.labels ?? [])];
  const strays = labels.length > 1 ? labels.filter(standsByAnother) : [];
  return strays.length < labels.length ? strays : [];
}

function labelsOf(element) {
  const strays = strayLabels(element);
  if (element.labels?.length) return [...element.labels].filter((label) => !strays.includes(label));
  const pointing = element.id && element.getRootNode().querySelector(`label[for="${CSS.escape(element.id)}"]`);
  return pointing && !(pointing.control && isShown(pointing.control)) ? [pointing] : [];
}

const named = (text, how, confidence, more) => ({ text, how, confidence, ...more });

function ownNames(element) {
  const stated = statedName(element);
  const labels = labelsOf(element).flatMap((label) => [captionText(label), spokenText(label)]);
  const names = labels.map((text) => named(text, "label", 0.92));
  const host = element.getRootNode().host;
  if (host && element.matches(FIELDS)) names.push(named(attribute(host, "label"), "label", 0.92));
  if (element.matches(FIELDS) || ["field", "list"].includes(familyOf(element))) {
    return [named(stated, "label", 0.92), ...names];
  }
  if (roleOf(element) === "switch" && /^(on|off|yes|no)?$/i.test(tidy(element.textContent))) {
    return [named(stated, "role and name", 0.94), ...names];
  }
  const seen = named(element.checkVisibility() ? captionText(element) : element.textContent, "role and name", 0.95);
  const spoken = stated || attribute(element, "alt") || spokenText(element);
  return [seen, named(spoken, "role and name", 0.94), ...names];
}

function hints(element) {
  const placeholder = ["placeholder", "aria-placeholder", "data-placeholder"].map((name) => attribute(element, name));
  const isEmptyChoice = element.localName === "select" && element.options[0]?.value === "";
  const isStyledList = familyOf(element) === "list" && !element.matches(FIELDS);
  placeholder.push(isEmptyChoice ? element.options[0].label : isStyledList ? captionText(element) : "");
  const wrapper = element.parentElement?.childElementCount === 1 ? [element.parentElement] : [];
  const tooltips = [element, ...element.children, ...wrapper]
    .flatMap((holder) => [...holder.attributes])
    .filter(({ name }) => TOOLTIP.test(name));
  return [
    ...placeholder.map((text) => named(text, "placeholder", 0.88, { isHint: true })),
    ...tooltips.map(({ value }) => named(value, "tooltip", 0.86, { isHint: true })),
  ];
}

// The title of a card, or a label without the help text beneath it.
function firstLines(names) {
  return names.flatMap(({ text, how }) => {
    const [first, second] = text.split("\n").filter(hasWords);
    return second && !changesMeaning(wordsOf(second)[0]) ? [named(first, how, 0.8, { isWeak: true })] : [];
  });
}

// "Keep [30] days" is called "Keep".
function leadingWords(element) {
  const isInSentence = familyOf(element) !== "box" && element.parentElement?.localName === "label";
  const [before, after] = isInSentence ? SIDES.map((side) => textBeside(element, side)) : [];
  return before && after && !wordsOf(after).some(changesMeaning) ? [named(before, "label", 0.8, { isWeak: true })] : [];
}

function markupNames(element, isUnnamed) {
  const texts = TEST_IDS.map((name) => attribute(element, name));
  if (isUnnamed) texts.push(attribute(element, "id"), attribute(element, "name"));
  if (isUnnamed && element.matches(FIELDS)) texts.push(attribute(element, "type").replace("text", ""));
  else if (isUnnamed) {
    for (const part of elementsIn(element)) {
      const icons = ["data-icon", "data-testid", "icon", "href"].map((name) => attribute(part, name));
      texts.push(...part.classList, ...icons, part.childElementCount ? "" : part.textContent);
    }
  }
  const cleaned = texts.map((text) =>
    wordsOf(splitCamelCase(text))
      .filter((word) => !MARKUP_NOISE.has(word))
      .join(" "),
  );
  const meanings = cleaned.map((text) => ICON_MEANINGS[text.replaceAll(" ", "")] ?? "");
  return [...cleaned, ...meanings].map((text) => named(text, "scoped CSS", 0.7, { isWeak: true, isHint: true }));
}

const fieldsIn = (root) =>
  [...root.querySelectorAll(`${FIELDS}, [role=combobox], [role=textbox]`)].filter(
    (field) => isShown(field) && attribute(field, "aria-hidden") !== "true",
  );

// The nearest text on one side. It is null where another field comes first, and "" where there is nothing.
function textBeside(element, side) {
  for (let node = element[side]; node; node = node[side]) {
    if (isElement(node) && (node.matches(FIELDS) ? isShown(node) : fieldsIn(node).length)) return null;
    if (isElement(node) && node.matches("label") && !mayLabel(node, element)) return null;
    const text = isElement(node) && node.matches("button") ? "" : captionText(node);
    if (hasWords(text))
      return text
        .split("\n")
        .filter(hasWords)
        .at(side === "nextSibling" ? 0 : -1);
  }
  return "";
}

function mayLabel(label, holder) {
  const field = holder.matches(FIELDS) ? holder : (fieldsIn(holder)[0] ?? holder);
  if (label.control && strayLabels(label.control).includes(label)) return !holder.contains(label.control);
  if (label.control) return holder.contains(label.control) || !isShown(label.control);
  return !label.htmlFor || !field.id || label.htmlFor === field.name;
}

// A group just like this field's own, with a label but no field, has lost its field.
function followsEmptyGroup(group) {
  const before = group.previousElementSibling;
  return group.matches("div, p") && before?.localName === group.localName && before.className === group.className;
}

// The element and its wrappers, up to the first that has another field beside it.
function wrappersOf(element) {
  const wrappers = [];
  for (let holder = element; holder.parentElement && wrappers.length < 8; holder = holder.parentElement) {
    if (holder !== element && (holder.matches("form, tr, li") || (element.placeholder && followsEmptyGroup(holder))))
      break;
    const others = fieldsIn(holder.parentElement).filter((field) => !holder.contains(field));
    wrappers.push({ holder, others });
    if (others.length) break;
  }
  return wrappers;
}

function labelBeside(element) {
  const isBox = familyOf(element) === "box";
  let nearest = "";
  for (const { holder, others } of wrappersOf(element)) {
    const group = holder.parentElement;
    const labels = others.length
      ? []
      : [...group.querySelectorAll("label, legend")].filter((label) => hasWords(captionText(label)));
    // Text inside a styled list is its value, so there a label further out still counts.
    const isOutdone = nearest && familyOf(element) !== "list";
    if (labels.length === 1 && mayLabel(labels[0], holder) && !isOutdone) return captionText(labels[0]);
    const last = [...group.children].findLast((child) => child === holder || others.includes(child));
    const text = textBeside(holder, isBox && textBeside(last, "nextSibling") ? "nextSibling" : "previousSibling");
    if (text === null) break;
    nearest ||= text;
  }
  return nearest;
}

function columnHeading(element) {
  const cell = element.closest("td");
  const heading = cell?.closest("table").rows[0].cells[cell.cellIndex];
  return heading?.localName === "th" ? captionText(heading) : "";
}

function buttonAfter(field) {
  const button = field.form && fieldsIn(field.form).length === 1 && field.nextElementSibling;
  return button && roleOf(button) === "button" && isShown(button) ? captionText(button) : "";
}

function nearbyNames(element, family) {
  const beside = family && family !== "control" ? [labelBeside(element), columnHeading(element)] : [];
  const dropZone = family === "file" && !isShown(element) && element.parentElement;
  if (dropZone && dropZone.querySelectorAll(FIELDS).length === 1) beside.push(...seenText(dropZone).split("\n"));
  const button = family === "field" && !beside.some(hasWords) ? buttonAfter(element) : "";
  const byButton = named(button, "nearby text", 0.75, { isWeak: true, isNotForClicks: true });
  return [...beside.map((text) => named(text, "nearby text", 0.8)), byButton];
}

// Beside a field, most text belongs to some other field. So it answers only to the first text of a true row.
function rowNames(element, family, more) {
  const row = rowOf(element);
  const isField = family !== "control" && family !== "box";
  if (
    !row ||
    (isField && (!row.matches(ROWS) || fieldsIn(row).filter((field) => familyOf(field) === family).length > 1))
  )
    return [];
  const cells = (isField ? captionText(row) : seenText(row)).split("\n").filter(hasWords);
  const parts = isField ? cells.slice(0, 1) : cells.flatMap((cell) => [cell, ...cell.split(/\u200b\s*\u200b/)]);
  return parts.map((text) => named(text, "text of its row", 0.75, { isExact: true, ...more }));
}

// A box that has a cell to itself belongs to its column. Its row's words mean first the box under no heading.
function inColumn(box, names) {
  const cell = box.closest("td, th");
  if (!cell || hasWords(captionText(cell))) return names;
  if (box.closest("thead") || !cell.parentElement.querySelector("td")) return [named("Select all", "nearby text", 0.8)];
  const heading = columnHeading(box);
  return names.map((name) => (hasWords(heading) && name.text !== heading ? { ...name, confidence: 0.74 } : name));
}

function namesOf(element) {
  const family = familyOf(element);
  const own = ownNames(element).filter(({ text }) => tidy(text));
  const hinted = hints(element).filter(({ text }) => tidy(text));
  const isUnnamed = !own.some(({ text }) => hasWords(text));
  const selectsRow = family === "box" && own.some(({ text }) => /^(select|toggle|mark)$/.test(wordsOf(text)[0]));
  const goesByRow = (isUnnamed && family && !hinted.length) || selectsRow;
  const borrowed = [
    ...(isUnnamed ? nearbyNames(element, family) : []),
    ...(goesByRow ? rowNames(element, family, { isNotForClicks: selectsRow }) : []),
  ];
  return [
    ...own,
    ...hinted,
    ...firstLines(own),
    ...leadingWords(element),
    ...(family === "box" && isUnnamed ? inColumn(element, borrowed) : borrowed),
    ...markupNames(element, isUnnamed),
  ].filter(({ text }) => tidy(text));
}
