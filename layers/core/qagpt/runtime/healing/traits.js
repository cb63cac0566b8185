// Describes elements for the healer, on top of support/scripts. It never reads what a field holds.
{
  const AREAS = "dialog, [role=dialog], [role=alertdialog], nav, [role=navigation], header, footer, aside, main";
  const KINDS = { control: "press", field: "text", list: "text", box: "check", file: "file" };

  const clipped = (text) => tidy(text || "").slice(0, 200);
  // A fingerprint is of one frame.
  const boxAround = (element) => element.parentElement || element.getRootNode().host;
  // Counts and icons' words stay in, as in every fingerprint that has been stored.
  const textOf = (element) => (holdsValue(element) ? "" : spokenText(element, holdsValue));

  function closest(element, selector) {
    while (element && !element.matches(selector)) element = boxAround(element);
    return element;
  }

  function kindOf(element) {
    const role = roleOf(element);
    if (element.localName === "select" || role === "listbox") return "choice";
    if (element.type === "password") return "password";
    if (role === "radio") return role;
    return KINDS[familyOf(element)] || (element.hasAttribute("onclick") ? "press" : "content");
  }

  function nameOf(element) {
    const isButton = element.localName === "input" && roleOf(element) === "button";
    return (
      clipped(statedName(element, holdsValue)) || clipped([...(element.labels || [])].map(textOf).join(" ")) ||
      clipped(isButton ? attribute(element, "value") : textOf(element)) ||
      clipped(attribute(element, "alt") || attribute(element, "title") || attribute(element, "placeholder"))
    );
  }

  // The pieces of text in a box, or those next to an element, leaving out what fields hold.
  function pieces(root, { from = root, step = "nextNode", limit = 8 } = {}) {
    const isHidden = (node) => node.nodeType === Node.ELEMENT_NODE &&
      (holdsValue(node) || node.ariaHidden === "true" || getComputedStyle(node).display === "none");
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) =>
      isHidden(node) || (node === from && from !== root) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    walker.currentNode = from;
    const found = [];
    while (found.length < limit && walker[step]()) {
      const node = walker.currentNode;
      const isOwn = from !== root && from.contains(node);
      if (node.nodeType === Node.TEXT_NODE && !isOwn && hasWords(node.data)) found.push(clipped(node.data));
    }
    return found;
  }

  const beside = (element, step, limit) => pieces(element.getRootNode(), { from: element, step, limit });

  // What a person reads on it or as its label, which may be less than its accessible name.
  function captionOf(element) {
    if (!holdsValue(element) && element.localName !== "input") return clipped(textOf(element));
    const labelId = (element.getAttribute("aria-labelledby") || "").split(" ")[0];
    const label = element.labels?.[0] || element.getRootNode().getElementById(labelId);
    if (label) return pieces(label, { limit: 1 })[0] || "";
    if (element.ariaLabel || kindOf(element) === "press" || closest(element, "td, th")?.matches(":first-child")) return "";
    return beside(element, /check|radio/.test(kindOf(element)) ? "nextNode" : "previousNode", 1)[0] || "";
  }

  // The one label of a field that has several parts, such as a date and a time with their pickers.
  function groupOf(element) {
    for (let box = boxAround(element), depth = 0; box && depth < 4; box = boxAround(box), depth++) {
      const labels = box.querySelectorAll("label, legend");
      if (labels.length > 1 || box.querySelectorAll("input:not([type=hidden]), select, textarea").length > 4) break;
      if (labels.length) return pieces(labels[0], { limit: 1 })[0] || "";
    }
    return "";
  }

  const isLookalike = (one, other) => one !== other && one.localName === other.localName && one.className === other.className;

  // The record that the element belongs to: a table row, a list item, or one of several cards built alike.
  function recordOf(element) {
    const own = nameOf(element);
    for (let box = boxAround(element), depth = 0; box && depth < 7; box = boxAround(box), depth++) {
      if (box.matches("body, main, nav, table, tbody, dialog")) break;
      const repeats = [box.previousElementSibling, box.nextElementSibling].some(
        (other) => other && isLookalike(box, other) &&
          [...other.querySelectorAll(element.localName)].some((twin) => nameOf(twin) === own));
      if (!repeats && !box.matches(ROWS)) continue;
      const isRow = box.matches("tr, [role=row]");
      const cells = pieces(box);
      const isMenu = !isRow && !clipped(spokenText(box, (child) => holdsValue(child) || child.matches("a, button, summary")));
      if (cells.length && (repeats || !isMenu)) return { cells, is_record: isRow || repeats };
    }
    return { cells: [], is_record: false };
  }

  // The nearest heading or legend above the element that belongs to a box around it.
  function sectionOf(element) {
    for (let box = boxAround(element); box; box = boxAround(box)) {
      const above = [...box.querySelectorAll("h1, h2, h3, h4, legend, caption, summary, [role=heading]")].filter(
        (heading) => heading.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING &&
          (heading.checkVisibility({ visibilityProperty: true }) || !isVisible(element)));
      // An icon's tooltip is no part of a heading that has words of its own.
      const isIcon = (child) => holdsValue(child) || !child.textContent.trim();
      if (above.length) return clipped(spokenText(above.at(-1), isIcon)) || clipped(textOf(above.at(-1)));
      if (box.matches(AREAS)) return clipped(box.ariaLabel);
    }
    return "";
  }

  function pathOf(element) {
    const tags = [];
    for (let box = element; box && box !== document.body; box = boxAround(box)) tags.unshift(box.localName);
    return tags.slice(-12).join("/");
  }

  function identifiersOf(element) {
    const link = element.getAttribute("href");
    const isOption = element.matches("input[type=radio], input[type=checkbox], button");
    const identifiers = {
      id: element.getAttribute("id"),
      name: element.getAttribute("name"),
      option: isOption && element.getAttribute("value"),
      href: link && !/^(#$|javascript:)/.test(link) && (link[0] === "#" ? link : element.pathname),
      test_id: TEST_IDS.map((attribute) => element.getAttribute(attribute)).find(Boolean),
    };
    return Object.fromEntries(Object.entries(identifiers).filter(([, value]) => value));
  }

  const takesRoom = (one) => one.checkVisibility({ visibilityProperty: true }) && one.getBoundingClientRect().width > 0;
  const isVisible = (element) => [element, ...(element.labels || [])].some(takesRoom);

  function fieldsSentBy(button) {
    const names = [...(button.form?.elements ?? [])].filter((one) => one.matches(FIELDS)).map((field) => field.name);
    return [...new Set(names)].filter(Boolean).slice(0, 20);
  }

  function describe(element) {
    const box = element.getBoundingClientRect();
    const area = closest(element, AREAS);
    return {
      kind: kindOf(element),
      tag: element.localName,
      role: roleOf(element),
      type: element.matches("input, button") ? element.type : "",
      name: nameOf(element),
      hint: clipped(element.getAttribute("placeholder") || element.getAttribute("title")),
      caption: captionOf(element),
      group: groupOf(element),
      nearby: [...beside(element, "previousNode", 3), ...beside(element, "nextNode", 1)].join(" "),
      identifiers: identifiersOf(element),
      classes: [...element.classList, ...(element.querySelector("svg, i")?.classList || [])].slice(0, 10),
      ...recordOf(element),
      section: sectionOf(element),
      area: area ? area.getAttribute("role") || area.localName : "",
      path: pathOf(element),
      centre: [Math.round(box.x + box.width / 2 + scrollX), Math.round(box.y + box.height / 2 + scrollY)],
      visible: isVisible(element),
      is_only_submit: isOnlySubmit(element),
      sends: element.type === "submit" ? fieldsSentBy(element) : [],
    };
  }

  function peers(kinds) {
    const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const isNotable = (element) => !element.matches("script, style, title, option") && !holdsValue(element) &&
      (hasText(element) || element.matches(`[id], [role], img, table, [${TEST_IDS.join("], [")}]`));
    return elementsIn(document.documentElement).filter((element) => {
      if (element.ownerDocument !== document) return false;
      const kind = kindOf(element);
      return kinds.includes(kind) && (kind !== "content" || isNotable(element));
    });
  }

  const place = () => ({
    route: location.pathname + (location.hash.startsWith("#/") ? location.hash.split("?")[0] : ""),
    heading: clipped([...document.querySelectorAll("h1")].map((heading) => textOf(heading)).join(" ")),
  });

  // A click on a button's icon or on the span around its words is a click on the button.
  function controlOf(element) {
    const control = closest(element, "a, button, summary, [role=button], [role=link], [role=tab], [role=menuitem]");
    const words = kindOf(element) === "content" && clipped(textOf(element));
    return control && (words === "" || words === clipped(textOf(control))) ? control : element;
  }

  // The element, with those most easily taken for it: its namesakes, and those that stand next to it.
  function fingerprint(found, relatedKinds) {
    const element = controlOf(found);
    const all = peers(relatedKinds[kindOf(element)]);
    const at = all.findIndex((one) => one === element || element.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);
    const others = all.map((one, index) => ({ one, distance: Math.abs(index - at) }))
      .filter(({ one }) => !one.contains(element) && !element.contains(one))
      .sort((a, b) => a.distance - b.distance).slice(0, 500)
      .map(({ one }) => ({ one, name: nameOf(one) }));
    const own = nameOf(element).toLowerCase();
    const namesakes = others.filter(({ name }) => name.toLowerCase() === own).slice(0, 8);
    return {
      ...place(),
      element: describe(element),
      neighbours: [...new Set([...namesakes, ...others.slice(0, 4)])].map(({ one }) => describe(one)),
      other_names: [...new Set(others.map(({ name }) => name))].filter(Boolean),
    };
  }

  return { boxAround, describe, fingerprint, isVisible, peers, place };
}
