// What an element is, and the name that its markup gives it.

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
const FAMILIES = new Map(
  Object.entries({
    control: "button link tab menuitem option treeitem",
    box: "checkbox radio switch menuitemcheckbox menuitemradio",
    list: "combobox listbox",
    field: "textbox searchbox spinbutton slider",
    file: "file",
  }).flatMap(([family, roles]) => roles.split(" ").map((role) => [role, family])),
);
const LONGEST_NAME = 300;
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

function roleOf(element) {
  const stated = attribute(element, "role").split(" ")[0];
  if (stated && stated !== "presentation" && stated !== "none") return stated;
  if (element.localName === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (element.localName === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  return TAG_ROLES[element.localName] ?? "";
}

const familyOf = (element) => FAMILIES.get(roleOf(element)) ?? "";

function isOnlySubmit(element) {
  const submits = [...(element.form?.elements ?? [])].filter((one) => one.type === "submit" && isShown(one));
  return submits.length === 1 && submits[0] === element;
}

const isBadge = (element) =>
  /badge|count/i.test(attribute(element, "class")) && /^\s*\d+\+?\s*$/.test(element.textContent);
const holdsValue = (element) => element.matches(FIELDS) || element.isContentEditable;
// A tree's or a menu's item holds the items below it.
const SUBITEMS = ":is([role=treeitem], [role^=menuitem]) > :is([role=group], [role=menu], ul)";
const SHORTCUTS = ":is([role^=menuitem], [role=option]) :is(kbd, [class*=shortcut i], [class*=keybinding i]):not(:first-child)";
const isNoPartOfName = (element) =>
  holdsValue(element) || isBadge(element) || ICON_FONT.test(attribute(element, "class")) || element.matches(`${SUBITEMS}, ${SHORTCUTS}`);

// What a screen reader says of the content, with a line for each block.
function spokenText(root, isLeftOut = isNoPartOfName) {
  let text = "";
  for (const child of isFrame(root) ? [] : childrenOf(root)) {
    if (text.length > LONGEST_NAME) break;
    if (child.nodeType === Node.TEXT_NODE) text += child.data.replace(/\s/g, " ");
    if (!isElement(child) || UNREAD.has(child.localName) || child.ariaHidden === "true" || isLeftOut(child)) continue;
    const { display } = styleOf(child);
    if (display === "none") continue;
    const own = child.ariaLabel || attribute(child, "alt") || spokenText(child, isLeftOut) || attribute(child, "title");
    const edge = !isInline(child) || child.matches("br, small") ? "\n" : display === "inline" ? "" : " ";
    text += edge + own + edge;
  }
  return text;
}

function statedName(element, isLeftOut) {
  const ids = attribute(element, "aria-labelledby").split(/\s+/);
  const labels = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  // A styled list often names its own value too, after its label.
  const named = familyOf(element) === "list" ? labels.filter((label) => !element.contains(label)) : labels;
  const text = named.map((label) => (holdsValue(label) ? "" : tidy(spokenText(label, isLeftOut)))).join(" ");
  return text.trim() || attribute(element, "aria-label");
}
