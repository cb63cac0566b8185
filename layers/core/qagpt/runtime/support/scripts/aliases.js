// Everything that a person might call an element.

const TOOLTIP = /^(title|data-(bs-)?(original-)?title|data-tip(py-content)?|.*tooltip(-content(-value)?|-text)?)$/;
// As in "Insert a row (B)". A shortcut with a modifier is no part of any name.
const BARE_SHORTCUT = /\s\((?:[A-Z0-9](?:,? [A-Z0-9])*|F\d+|Del(?:ete)?|Esc(?:ape)?|Enter|Space)\)$/;
const SENTENCE_WORDS = 6;

// The web component that is nothing but this control, and so bears its label and its tooltip.
function componentAround(element) {
  const { host } = element.getRootNode();
  const controls = host && familyOf(element) ? [...host.shadowRoot.querySelectorAll(CONTROLS)] : [];
  return controls.length === 1 && controls[0] === element ? [host] : [];
}

// An icon whose tooltip is a sentence explains its field. That is no label, so it can't overrule a placeholder.
const isHelpIcon = (element) => !element.textContent.trim() && wordsOf(attribute(element, "title")).length >= SENTENCE_WORDS;

function labelNames(label) {
  const texts = [captionText(label), spokenText(label, (part) => isNoPartOfName(part) || isHelpIcon(part))];
  const hasHelp = [...label.querySelectorAll("[title]")].some(isHelpIcon);
  const withHelp = named(hasHelp ? spokenText(label) : "", "tooltip", 0.86, { isHint: true });
  return [...texts.map((text) => named(text, "label", 0.92)), withHelp];
}

function ownNames(element, family) {
  const [stated = ""] = [element, ...componentAround(element)].map((one) => statedName(one)).filter(Boolean);
  const names = [element, ...componentAround(element)].flatMap(labelsOf).flatMap(labelNames);
  const host = element.getRootNode().host;
  if (host && element.matches(FIELDS)) names.push(named(attribute(host, "label"), "label", 0.92));
  if (element.matches(FIELDS) || ["field", "list"].includes(family)) {
    return [named(stated, "label", 0.92), ...names];
  }
  if (roleOf(element) === "switch" && /^(on|off|yes|no)?$/i.test(tidy(element.textContent))) {
    return [named(stated, "role and name", 0.94), ...names];
  }
  const seen = named(element.checkVisibility() ? captionText(element) : element.textContent, "role and name", 0.95);
  const spoken = stated || attribute(element, "alt") || spokenText(element);
  return [seen, named(spoken, "role and name", 0.94), ...names];
}

function hints(element, family) {
  const placeholder = ["placeholder", "aria-placeholder", "data-placeholder"].map((name) => attribute(element, name));
  const isEmptyChoice = element.localName === "select" && element.options[0]?.value === "";
  const isStyledList = family === "list" && !element.matches(FIELDS);
  placeholder.push(isEmptyChoice ? element.options[0].label : isStyledList ? captionText(element) : "");
  const wrapper = element.parentElement?.childElementCount === 1 ? [element.parentElement] : [];
  // An icon in a tab or a tree's item is a control of its own.
  const parts = /^(tab|treeitem|option)$/.test(roleOf(element)) ? [] : element.children;
  const tooltips = [element, ...parts, ...wrapper, ...componentAround(element)]
    .flatMap((holder) => [...holder.attributes])
    .filter(({ name }) => TOOLTIP.test(name));
  return [
    ...placeholder.map((text) => named(text, "placeholder", 0.88, { isHint: true })),
    ...tooltips.map(({ value }) => named(value, "tooltip", 0.86, { isHint: true })),
    ...tooltips.filter(({ value }) => BARE_SHORTCUT.test(value)).map(({ value }) => named(value.replace(BARE_SHORTCUT, ""), "tooltip", 0.85, { isHint: true })),
  ];
}

// The title of a card, or a label without the help text beneath it.
function firstLines(names) {
  return names.flatMap(({ text, how }) => {
    const [first, second] = text.split("\n").filter(hasWords);
    const [word = ""] = wordsOf(second ?? "");
    const goesOn = !second || /^\P{L}*\p{Ll}/u.test(second.replace(/^\P{L}*\d.*/u, "")) || /^(for|to)$/.test(word);
    return goesOn || changesMeaning(word) ? [] : [named(first, how, 0.8, { isWeak: true })];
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

// A sign such as ×, written in the control or drawn by CSS.
function glyphNames(element) {
  const parts = elementsIn(element).slice(0, 5);
  const glyph = tidy(element.textContent) || tidy(parts.map(drawnText).join(""));
  const meaning = ICON_MEANINGS[glyph.toLowerCase()];
  const alike = Object.keys(ICON_MEANINGS).filter((sign) => [...sign].length === 1 && ICON_MEANINGS[sign] === meaning);
  const guesses = meaning ? [meaning, ...alike] : [];
  return [named(glyph, "role and name", 0.9), ...guesses.map((text) => named(text, "scoped CSS", 0.7, { isWeak: true }))];
}

// The names of an editor's frame, and of the field whose place it has taken.
function editorNames(element) {
  if (element.closest(".xterm")) return [named("terminal", "scoped CSS", 0.7, { isWeak: true })];
  const editor = editorAround(element);
  if (!editor && !element.isContentEditable) return [];
  const frames = editor ? [editor, editor.parentElement].map((frame) => named(statedName(frame), "label", 0.9)) : [];
  const kinds = editor ? ["editor", "code editor", "code"] : ["editor", "text editor", "rich text editor"];
  return [...frames, ...kinds.map((text) => named(text, "scoped CSS", 0.7, { isWeak: true }))];
}

function namesOf(element, family = familyOf(element)) {
  const own = ownNames(element, family).filter(({ text }) => tidy(text));
  const hinted = hints(element, family).filter(({ text }) => tidy(text));
  // An editor's own label is its maker's, such as "Editor content".
  const isUnnamed = !own.some(({ text }) => hasWords(text)) || Boolean(editorAround(element));
  const selectsRow = family === "box" && own.some(({ text }) => /^(select|toggle|mark)$/.test(wordsOf(text)[0]));
  const goesByRow = (isUnnamed && family && !hinted.length) || selectsRow;
  const borrowed = [
    ...(isUnnamed ? nearbyNames(element, family) : []),
    ...(goesByRow ? rowNames(element, family, { isNotForClicks: selectsRow }) : []),
  ];
  return [
    ...own,
    ...hinted,
    ...(family === "field" ? editorNames(element) : isUnnamed && family !== "list" ? glyphNames(element) : []),
    ...firstLines(own),
    ...leadingWords(element),
    ...(family === "box" && isUnnamed ? inColumn(element, borrowed) : borrowed),
    ...markupNames(element, isUnnamed),
  ].filter(({ text }) => tidy(text));
}
