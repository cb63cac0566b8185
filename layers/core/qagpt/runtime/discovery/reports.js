// Extends the engine of support/scripts with reports. A selector can only answer with elements, so a report
// is the text of one that is never attached: that keeps Playwright's waiting, and costs one round trip.

const SCOPE_ROLES = {
  tr: "row",
  li: "listitem",
  article: "article",
  nav: "navigation",
  header: "banner",
  footer: "contentinfo",
  main: "main",
  aside: "complementary",
  dialog: "dialog",
  fieldset: "group",
  section: "region",
  table: "table",
  form: "form",
};

const asReport = (report) => [Object.assign(document.createElement("output"), { textContent: JSON.stringify(report) })];

function scopeFacts(element, query) {
  const named = query.region && scopeOf(query.region).find((root) => holds(root, element));
  const scope = named || rowOf(element) || ancestorsOf(element).find((above) => above.matches(REGIONS));
  if (!scope) return null;
  const isRegion = scope.matches(REGIONS);
  const wanted = keyOf(wordsOf(query.region ?? query.name));
  const anchor = !isRegion && elementsIn(scope).find((part) => keyOf(wordsOf(part.textContent)) === wanted);
  return {
    role: attribute(scope, "role") || (SCOPE_ROLES[scope.localName] ?? ""),
    css: scope.localName + (scope.classList[0] ? `.${CSS.escape(scope.classList[0])}` : ""),
    name: isRegion ? tidy(regionNames(scope).slice(0, 2).find(Boolean) ?? "") : "",
    text: anchor ? tidy(anchor.textContent) : "",
    is_region: isRegion,
  };
}

function facts({ element, handle, family, how, confidence }, query) {
  const label = labelsOf(handle)[0];
  const own = familyOf(handle) === "control" ? tidy(spokenText(handle)) || handle.value : "";
  return {
    how,
    confidence,
    tag: handle.localName,
    role: handle.matches("summary, input[type=file], input[type=password]") ? "" : roleOf(handle),
    name: tidy(statedName(handle) || (label && spokenText(label)) || own || attribute(handle, "title")),
    // Playwright reads a list's options as part of the label around it.
    label: tidy(statedName(handle) || (label && !label.querySelector("select, textarea") ? label.textContent : "")),
    // The text of a field or a list is its value, which will change.
    text: ["field", "list"].includes(family) ? "" : tidy(handle.textContent),
    attributes: Object.fromEntries(
      ["placeholder", "title", "data-testid", "name", "id"].map((name) => [name, attribute(handle, name)]),
    ),
    scope: scopeFacts(handle, query),
    is_password: element.matches("input[type=password], input[autocomplete*=password]"),
    fingerprint: fingerprintOf(handle),
  };
}

function sighting(query) {
  const { matches } = locate(query);
  // Such as the page itself, to press a key on.
  const [other] = matches.length ? [] : answer(query);
  const match = other ? { element: other, handle: other, how: "its surroundings", confidence: 0.7 } : matches[0];
  if (!match || !(other || hasSettled(query, matches)) || !isHere(match.handle)) return [];
  if (matches.length > 1) return asReport({ is_tie: true });
  return asReport(facts(latest.hasScrolled ? { ...match, how: "scrolled" } : match, query));
}

// Chained to another locator, this counts one only if that finds the named element and nothing else.
function agreement(query, root) {
  const named = answer(query);
  return named.length === 1 && named[0] === root ? [root] : [...asReport(false), ...asReport(false)];
}

// Chained to another locator, this keeps its element only if that is inside the region.
const membership = (query, root) => (regionOf(query.region).has(root) ? [root] : []);

Object.assign(engine.reports, { sighting, agreement, membership });
