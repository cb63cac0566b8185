// The words around a field or a box that a person reads as its label.

const SIDES = ["previousSibling", "nextSibling"];

const named = (text, how, confidence, more) => ({ text, how, confidence, ...more });

function captionText(root) {
  const isOtherControl = (element) => isNoPartOfName(element) || element.matches("button, [role=combobox]");
  return textUnder(root, (element, style) =>
    element !== root && isOtherControl(element) ? "" : readSeen(element, style),
  );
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

function labelBeside(element, family) {
  const isBox = family === "box";
  let nearest = "";
  for (const { holder, others } of wrappersOf(element)) {
    const group = holder.parentElement;
    const labels = others.length
      ? []
      : [...group.querySelectorAll("label, legend")].filter((label) => hasWords(captionText(label)));
    // Text inside a styled list is its value, so there a label further out still counts.
    const isOutdone = nearest && family !== "list";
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
  const beside = family && family !== "control" ? [labelBeside(editorAround(element) ?? element, family), columnHeading(element)] : [];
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
  const parts = isField ? cells.slice(0, 1) : cells.flatMap((cell) => [cell, ...cell.split(/[\u200b\u2063]\s*[\u200b\u2063]/)]);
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
