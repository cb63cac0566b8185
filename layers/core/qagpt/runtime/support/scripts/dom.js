// The page as a person sees it: one tree through open shadow roots and frames of the same origin.

// These stand where two inline elements meet: with some room between them, and with none.
const SEAM = "\u200b";
const JOIN = "\u2063";
const UNREAD = new Set(["script", "style", "noscript", "template", "textarea", "datalist"]);
const ICON_FONT = /material-(icons|symbols)|\bmat-icon\b/;

const LINE_NUMBERS = ".cm-gutters, .CodeMirror-gutter-wrapper, .margin-view-overlays, .ace_gutter";

const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
const attribute = (element, name) => element.getAttribute(name)?.trim() ?? "";
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const isFrame = (element) => element.matches("iframe, frame");
const isInline = (element) => /^(inline|contents)/.test(styleOf(element).display);
const tidy = (text) => text.replace(/[\u200b\u2063]/g, "").replace(/\s+/g, " ").trim();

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

// A closed drawer, or a slide that a carousel has moved out of its window.
function isParked(element, style = styleOf(element)) {
  const isMoved = (any) => any && styleOf(any).transform !== "none";
  if (style.position === "absolute" && isOffPage(element)) return true;
  if (style.position !== "fixed" && style.transform === "none" && !isMoved(element.parentElement)) return false;
  const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
  if (!width || !height) return /^matrix\(0, 0|, 0, 0, 0, [^,]+, [^,]+\)$/.test(style.transform);
  const view = element.ownerDocument.defaultView;
  if (style.position === "fixed") return right <= 0 || bottom <= 0 || left >= view.innerWidth || top >= view.innerHeight;
  const pane = ancestorsOf(element).find((above) => styleOf(above).overflowX !== "visible");
  if (pane?.ownerDocument !== element.ownerDocument || !/hidden|clip/.test(styleOf(pane).overflowX)) return false;
  const frame = pane.getBoundingClientRect();
  return right <= frame.left + 1 || left >= frame.right - 1;
}

function hidesItsContent(element, style = styleOf(element)) {
  const isClipped = style.clipPath.startsWith("inset(50%") || style.clip === "rect(0px, 0px, 0px, 0px)";
  const isBlank = style.opacity === "0" || style.contentVisibility === "hidden";
  return isBlank || isClipped || isCollapsed(element, style) || isParked(element, style);
}

const isSeen = (element) => isShown(element) && ![element, ...ancestorsOf(element)].some((one) => hidesItsContent(one));

// Rendered, yet not to be seen just now: transparent, folded away or parked beside the page.
const isFaint = (element) =>
  !isSeen(element) || isOffPage(element) || [element, ...ancestorsOf(element)].some((one) => one.ariaHidden === "true");

const isFloating = (element) =>
  [element, ...ancestorsOf(element).slice(0, 3)].some((one) => /fixed|absolute/.test(styleOf(one).position));

function stackAt(element) {
  const box = element.getBoundingClientRect();
  const view = element.ownerDocument.defaultView;
  const within = (position, size) => Math.min(Math.max(position, 1), size - 20);
  const x = within(box.left + box.width / 2, view.innerWidth);
  return element.getRootNode().elementsFromPoint(x, within(box.top + box.height / 2, view.innerHeight));
}

function fillsView(element) {
  const { width, height } = element.getBoundingClientRect();
  const view = element.ownerDocument.defaultView;
  return width > view.innerWidth * 0.9 && height > view.innerHeight * 0.9;
}

const MODAL = "dialog, [role=dialog], [aria-modal=true], [class*=backdrop i]";
const isBackdrop = (element) => fillsView(element) && (styleOf(element).position === "fixed" || element.matches(MODAL));

function isBehindDialog(element) {
  const ancestors = ancestorsOf(element);
  const modal = [...element.ownerDocument.querySelectorAll("dialog:modal")].at(-1);
  if (modal) return !ancestors.includes(modal);
  if (ancestors.some((above) => above.inert)) return true;
  const stack = stackAt(element);
  const own = stack.findIndex((layer) => layer === element || ancestors.includes(layer));
  return stack.slice(0, Math.max(own, 0)).some(isBackdrop);
}
