// The text that a person can see, and whether it says what a step expects.

const GAP = `[\\s${SEAM}${JOIN}]`;
const NEGATION = /(\b(not|never|cannot)|n['’]t)( (yet|be|been|being))* $|\b(non|un)-$/i;
// Scripts that put no space between words.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー]/u;

function edgeOf(element, style) {
  if (!/^(inline|contents)/.test(style.display) || element.matches("br, small")) return "\n";
  const hasRoom = [style.marginLeft, style.marginRight, style.paddingLeft].some((room) => room !== "0px");
  return hasRoom || style.display.startsWith("inline-") ? SEAM : JOIN;
}

// The text under a node, with a line for each block. `read` gives an element's text outright,
// or undefined to go on into its children. `known` keeps the text of each element on the way.
function textUnder(node, read, known) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
  if (!isElement(node) || UNREAD.has(node.localName)) return "";
  const style = styleOf(node);
  if (style.display === "none") return "";
  const folded = node.matches("details:not([open])");
  const isInked = () => style.fontSize !== "0px" && (!/^rgba.*, 0\)$/.test(style.color) || style.backgroundClip === "text");
  const isRead = (child) =>
    folded ? child.localName === "summary" : isElement(child) || (style.visibility === "visible" && isInked());
  const inside = () =>
    [...childrenOf(node)]
      .filter(isRead)
      .map((child) => textUnder(child, read, known))
      .join("");
  const edge = edgeOf(node, style);
  const text = edge + (read(node, style) ?? inside()) + edge;
  known?.set(node, text);
  return text;
}

// What CSS writes before and after an element. An icon font's own characters say nothing.
function drawnText(element) {
  const contents = ["::before", "::after"].map((part) => element.ownerDocument.defaultView.getComputedStyle(element, part));
  const strings = contents.map(({ content, display }) => (display !== "none" && content.match(/^"(.*?)"/)?.[1]) || "");
  return strings.join("").replace(/\p{Co}/gu, "");
}

function readSeen(element, style) {
  if (hidesItsContent(element, style)) return "";
  if (element.matches(`svg title, svg desc, ${LINE_NUMBERS}`) || ICON_FONT.test(attribute(element, "class"))) return "";
  if (element.matches("input, select") && style.visibility !== "visible") return "";
  if (element.localName === "input") return /^(submit|button|reset)$/.test(element.type) ? element.value : "";
  if (!isFrame(element) && !childrenOf(element).length) return style.visibility === "visible" ? drawnText(element) : "";
  const isDropdown = element.localName === "select" && !element.multiple && element.size < 2;
  return isDropdown ? (element.selectedOptions[0]?.label ?? "") : undefined;
}

const seenText = (node) => textUnder(node, readSeen);
const linesOf = (text) => text.split("\n").map(tidy).filter(Boolean);

// Case and spacing are ignored, except that a gap never vanishes from the middle of a word or number.
function textPattern(text) {
  const characters = [...tidy(text.normalize())];
  const isPlain = (character) => /[\p{L}\p{N}]/u.test(character ?? "");
  const pieces = characters.map((character, index) => {
    const [before, after] = [characters[index - 1], characters[index + 1]];
    if (character === " ") return isPlain(before) && isPlain(after) ? `${GAP}+` : "";
    const isJoined = isPlain(character) && (isPlain(after) || after === " ");
    const letter = character
      .replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")
      .replace(/['’]/, "['’]")
      .replace(/["“”]/, '["“”]');
    const spaceFollows = after === " " && !isPlain(characters[index + 2]);
    if (after === undefined) return letter;
    return letter + (isJoined && !spaceFollows ? `[${SEAM}${JOIN}]*` : `${GAP}*`);
  });
  // "15" is not in "150" or "15.5".
  const more = /\.\d+\s*$/.test(text) ? String.raw`\d*[1-9]` : String.raw`\d|\.${JOIN}*\d*[1-9]|,\d{3}`;
  const after = /\d/.test(characters.at(-1)) ? `(?!${JOIN}*(?:${more}))` : "";
  return new RegExp(pieces.join("") + after, "giu");
}

// "Paid" is not in "Unpaid", nor "0 results" in "10 results". "Error" is absent only if "TypeError" is too.
function startsAfresh(before, found, isUnwanted) {
  const joined = before.replaceAll(JOIN, "");
  const [first] = found;
  const last = [...joined].at(-1) ?? "";
  if (/^\p{Sc}?\d/u.test(found) && !isUnwanted && /(^|[\s(:\u200b])[-−]\p{Sc}?$/u.test(joined)) return false;
  if (/\d/.test(first)) return !/\d\.?$/.test(joined) && !(/\d,$/.test(joined) && /^\d{3}(?!\d)/.test(found));
  if (!/\p{L}/u.test(first) || UNSPACED.test(first + last)) return true;
  if (!/[\p{L}\p{M}]/u.test(last)) return isUnwanted || !NEGATION.test(joined.replaceAll(SEAM, " ").replace(/ +/g, " "));
  return /\p{Lu}/u.test(first) && /\p{Ll}/u.test(last) && (isUnwanted || before.endsWith(JOIN));
}

// Gives a function that finds the wanted text in a text: its match, or undefined.
function finderOf(wanted, isUnwanted = false) {
  const pattern = textPattern(wanted);
  // "notes.txt" is not "old-notes.txt" or "notes.txt.bak".
  const isOtherFile = ({ index, input, 0: found }) =>
    !isUnwanted && FILE_NAME.test(wanted) && (/[\p{L}\p{N}][_-]$/u.test(input.slice(Math.max(index - 3, 0), index)) || /^\.?[\p{L}\p{N}]/u.test(input.slice(index + found.length)));
  return (any) => {
    const text = any.normalize();
    pattern.lastIndex = 0;
    for (let found; (found = pattern.exec(text)); pattern.lastIndex = found.index + [...found[0]][0].length) {
      if (startsAfresh(text.slice(Math.max(found.index - 40, 0), found.index), found[0], isUnwanted) && !isOtherFile(found)) return found;
    }
  };
}

// The innermost elements that show the text.
function showing(find, root, read = readSeen) {
  const known = new Map();
  textUnder(root, read, known);
  const within = (element) => {
    if (!find(known.get(element) ?? "")) return [];
    const inner = [...childrenOf(element)].filter(isElement).flatMap(within).filter(isShown);
    return inner.length ? inner : [element];
  };
  return within(root);
}
