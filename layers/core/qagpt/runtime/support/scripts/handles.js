// What a person operates in an element's place: a styled control, a code editor, or an item's own label.

const CHOSEN = "[class*=single i][class*=value i], [class*=selection-item]";
// CodeMirror 5 and 6, Monaco and Ace: the whole editor, the part that takes the keys, and a line.
const EDITORS = ".CodeMirror, .cm-editor, .monaco-editor, .ace_editor";
const EDITOR_INPUTS = `.CodeMirror > div > textarea, .CodeMirror-code[contenteditable], .cm-content,
  .monaco-editor :is(.inputarea, .native-edit-context), .ace_text-input`;
const EDITOR_LINES = ".CodeMirror-code .CodeMirror-line, .cm-line, .view-line, .ace_line";

const editorAround = (element) => (element.matches(EDITOR_INPUTS) ? element.closest(EDITORS) : null);

// What a field holds or an element shows. A code editor draws only the lines in view.
function contentOf(element) {
  const editor = element.matches(EDITORS) ? element : editorAround(element);
  if (!editor && element.localName === "select") return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (!editor) return element.matches("input, textarea") ? element.value : linesOf(seenText(element)).join("\n");
  const lines = [...editor.querySelectorAll(EDITOR_LINES)];
  lines.sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
  return lines.map((line) => line.textContent.replace(/[\u200b\u200c]/g, "").replaceAll("\u00a0", " ")).join("\n");
}

// An editor that a script has put beside a text area, which it then hid.
function editorInPlaceOf(area) {
  const beside = [area.nextElementSibling, area.previousElementSibling].filter(Boolean).flatMap((box) => elementsIn(box));
  return beside.find((part) => (editorAround(part) || (part.isContentEditable && roleOf(part) === "textbox")) && isShown(part));
}

// The middle of an open branch of a tree is some item below it.
function ownLabelOf(item) {
  const [label] = item.querySelector(SUBITEMS) ? linesOf(captionText(item)) : [];
  return (label && showing(finderOf(label), item)[0]) || item;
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

function standInFor(element, kind) {
  const editor = editorAround(element);
  if (editor) return isShown(editor) && (/^(field|focusable|state)$/.test(kind) ? element : editor);
  const terminal = element.localName === "textarea" && element.closest(".xterm");
  if (terminal) return isShown(terminal) && (/^(field|focusable)$/.test(kind) ? element : terminal);
  const replacement = element.localName === "textarea" && !isShown(element) && editorInPlaceOf(element);
  if (replacement) return standInFor(replacement, kind);
  if (/^(clickable|anything|option)$/.test(kind) && /^(treeitem|menuitem)$/.test(roleOf(element))) {
    return isShown(element) && ownLabelOf(element);
  }
  // The label of a shape in a diagram lets the pointer through to that shape.
  if (element.matches("svg text") && /^(clickable|anything)$/.test(kind) && styleOf(element).pointerEvents === "none") {
    return isShown(element) && (ancestorsOf(element).find((one) => one.matches("g") && one.contains(stackAt(element)[0])) ?? element);
  }
  if (element.matches("input[type=checkbox], input[type=radio]")) return [boxStandIn(element)].find(isShown);
  if (element.matches("input[type=file]") && /^(file|state)$/.test(kind)) {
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
    return widget && (/^(value|state|readable)$/.test(kind) ? element : widget);
  }
  // A searchable list shows its choice beside an input that stays empty.
  const showsChoice = /^(value|readable)$/.test(kind) && element.matches("input[role=combobox]") && !element.value;
  const choice = showsChoice && element.parentElement.parentElement?.querySelector(CHOSEN);
  return [choice, element].find((part) => part && isShown(part));
}

function handleOf(element, kind) {
  const handle = standInFor(element, kind);
  // A styled box is often a transparent native one on top of a drawing.
  const isInSight = () => isSeen(handle.matches("input[type=checkbox], input[type=radio]") ? parentOf(handle) : handle);
  return handle && (kind !== "shown" || isInSight()) ? handle : undefined;
}
