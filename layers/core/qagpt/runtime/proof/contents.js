// Makes one change to the elements, and returns how many it changed.
(elements, { change, negated, texts = [], decoy, tag, attributes }) => {
  // To break a negated expectation is to make it come true.
  const wrong = negated ? texts.at(-1) ?? "" : decoy;
  const toggle = (name) => (element) => (element[name] = !element[name]);
  const toggleDisabled = (element) => {
    const isDisabled = element.matches(":disabled, [aria-disabled=true]");
    element.setAttribute("aria-disabled", !isDisabled);
    element.disabled = !isDisabled;
  };
  const setText = (element) => (element.textContent = wrong);
  const setClass = (element) => element.setAttribute("class", wrong);
  const changes = {
    remove: (element) => element.remove(),
    reveal(element) {
      for (let shown = element; shown; shown = shown.parentElement) {
        shown.hidden = false;
        shown.style.cssText += ";display:block!important;visibility:visible!important;min-height:1em";
      }
    },
    insert(element) {
      const added = element.appendChild(document.createElement(tag));
      Object.entries(attributes).forEach(([name, value]) => added.setAttribute(name, value));
      added.textContent = texts[0];
    },
    to_have_title: () => (document.title = wrong),
    to_have_url: () => history.replaceState(null, "", new URL(wrong, location.origin)),
    to_have_text: setText,
    to_contain_text: setText,
    to_be_empty: (element) => (element.value = element.textContent = negated ? "" : wrong),
    to_have_value: (element) => (element.value = wrong),
    to_have_values: (element) => (element.value = wrong),
    to_be_checked(element) {
      const state = element.getAttribute("aria-checked");
      if (state) element.setAttribute("aria-checked", state !== "true");
      toggle("checked")(element.control ?? element);
    },
    to_be_enabled: toggleDisabled,
    to_be_disabled: toggleDisabled,
    to_be_editable: toggle("readOnly"),
    to_be_focused: (element) => (negated ? element.focus() : element.blur()),
    to_have_attribute: (element) => element.setAttribute(texts[0], wrong),
    to_have_class: setClass,
    to_contain_class: setClass,
  };
  const apply = changes[change] ?? changes.remove;
  // No application loses its whole page, so a test that only sees <body> has checked nothing.
  const chosen = elements.filter((element) => apply !== changes.remove || !element.matches("html, body"));
  chosen.forEach(apply);
  return chosen.length;
}
