// The page as a person sees it: one tree through open shadow roots and frames of the same origin.

// Stands where two inline elements meet, which may or may not look like a space.
const SEAM = "\u200b";
const UNREAD = new Set(["script", "style", "noscript", "template", "textarea", "datalist"]);
const ICON_FONT = /material-(icons|symbols)|\bmat-icon\b/;

const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
const attribute = (element, name) => element.getAttribute(name)?.trim() ?? "";
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const isFrame = (element) => element.matches("iframe, frame");
const isInline = (element) => /^(inline|contents)/.test(styleOf(element).display);
const tidy = (text) => text.replaceAll(SEAM, "").replace(/\s+/g, " ").trim();

function topDocument() {
  let view = window;
  while (view.frameElement) view = view.parent;
  return view.document;
}

function parentOf(node) {
  const frame = () => node.ownerDocument.defaultView?.frameElement;
  return node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? frame() ?? null;
}

function ancestorsOf(node) {
  const ancestors = [];
  for (let above = parentOf(node); above; above = parentOf(above)) ancestors.push(above);
  return ancestors;
}

const holds = (outer, node) => outer === node || ancestorsOf(node).includes(outer);

function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  if (element.localName === "slot" && element.assignedNodes().length) return element.assignedNodes();
  if (!isFrame(element)) return element.childNodes;
  return element.contentDocument?.body && isShown(element) ? [element.contentDocument.body] : [];
}

function elementsIn(root, found = []) {
  found.push(root);
  for (const child of childrenOf(root)) if (isElement(child)) elementsIn(child, found);
  return found;
}

function isShown(element) {
  if (styleOf(element).display === "contents") return [...element.children].some(isShown);
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

function isCollapsed(element, style = styleOf(element)) {
  if (style.overflow === "visible" || element.matches("html, body") || style.display === "contents") return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 1 || height <= 1;
}

function isOffPage(element) {
  const { right, bottom } = element.getBoundingClientRect();
  const view = element.ownerDocument.defaultView;
  if (right + view.scrollX > 0 && bottom + view.scrollY > 0) return false;
  return !ancestorsOf(element).some((above) => above.scrollTop || above.scrollLeft);
}

// Rendered, yet not to be seen just now: transparent, folded away or parked beside the page.
function isFaint(element) {
  if (!element.checkVisibility({ opacityProperty: true }) || isOffPage(element)) return true;
  const hides = (above) => attribute(above, "aria-hidden") === "true" || isCollapsed(above);
  return [element, ...ancestorsOf(element)].some(hides);
}

function stackAt(element) {
  const box = element.getBoundingClientRect();
  const view = element.ownerDocument.defaultView;
  const within = (position, size) => Math.min(Math.max(position, 1), size - 20);
  const x = within(box.left + box.width / 2, view.innerWidth);
  return element.getRootNode().elementsFromPoint(x, within(box.top + box.height / 2, view.innerHeight));
}

function isBackdrop(element) {
  const { width, height } = element.getBoundingClientRect();
  const view = element.ownerDocument.defaultView;
  const fillsView = width > view.innerWidth * 0.9 && height > view.innerHeight * 0.9;
  return fillsView && styleOf(element).position === "fixed";
}

function isBehindDialog(element) {
  const ancestors = ancestorsOf(element);
  const modal = [...element.ownerDocument.querySelectorAll("dialog:modal")].at(-1);
  if (modal) return !ancestors.includes(modal);
  if (ancestors.some((above) => above.inert)) return true;
  const stack = stackAt(element);
  const own = stack.findIndex((layer) => layer === element || ancestors.includes(layer));
  return stack.slice(0, Math.max(own, 0)).some(isBackdrop);
}

// The text under a node, with a line for each block. `read` gives an element's text outright,
// or undefined to go on into its children.
function textUnder(node, read) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
  if (!isElement(node) || UNREAD.has(node.localName)) return "";
  const style = styleOf(node);
  if (style.display === "none") return "";
  const edge = /^(inline|contents)/.test(style.display) && !node.matches("br, small") ? SEAM : "\n";
  const folded = node.matches("details:not([open])");
  const isRead = (child) =>
    folded ? child.localName === "summary" : isElement(child) || style.visibility === "visible";
  const inside = () =>
    [...childrenOf(node)]
      .filter(isRead)
      .map((child) => textUnder(child, read))
      .join("");
  return edge + (read(node, style) ?? inside()) + edge;
}

function readSeen(element, style) {
  if (style.opacity === "0" || style.contentVisibility === "hidden" || isCollapsed(element, style)) return "";
  if (style.position === "absolute" && isOffPage(element)) return "";
  if (element.matches("svg title, svg desc") || ICON_FONT.test(attribute(element, "class"))) return "";
  if (element.matches("input, select") && style.visibility !== "visible") return "";
  if (element.localName === "input") return /^(submit|button|reset)$/.test(element.type) ? element.value : "";
  const isDropdown = element.localName === "select" && !element.multiple && element.size < 2;
  return isDropdown ? (element.selectedOptions[0]?.label ?? "") : undefined;
}

const seenText = (node) => textUnder(node, readSeen);

// Case and spacing are ignored, except that a gap never vanishes from the middle of a word or number.
function textPattern(text) {
  const characters = [...tidy(text.normalize())];
  const isPlain = (character) => /[\p{L}\p{N}]/u.test(character ?? "");
  const gap = `[\\s${SEAM}]`;
  const pieces = characters.map((character, index) => {
    const [before, after] = [characters[index - 1], characters[index + 1]];
    if (character === " ") return isPlain(before) && isPlain(after) ? `${gap}+` : "";
    const isJoined = after === undefined || (isPlain(character) && (isPlain(after) || after === " "));
    const letter = character
      .replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")
      .replace(/['’]/, "['’]")
      .replace(/["“”]/, '["“”]');
    const spaceFollows = after === " " && !isPlain(characters[index + 2]);
    return letter + (isJoined && !spaceFollows ? `${SEAM}*` : `${gap}*`);
  });
  // "0 results" is not in "10 results", nor "15" in "150" or "15.5".
  const before = /\d/.test(characters[0]) ? String.raw`(?<!\d|\d\.)` : "";
  const more = /\.\d+\s*$/.test(text) ? String.raw`\d*[1-9]` : String.raw`\d|\.\d*[1-9]|,\d{3}`;
  const after = /\d/.test(characters.at(-1)) ? `(?!${more})` : "";
  return new RegExp(before + pieces.join("") + after, "iu");
}

// The innermost element that shows the text.
function showing(pattern, root) {
  if (!pattern.test(seenText(root).normalize())) return null;
  for (const child of childrenOf(root)) {
    const inner = isElement(child) && showing(pattern, child);
    if (inner && isShown(inner)) return inner;
  }
  return root;
}
