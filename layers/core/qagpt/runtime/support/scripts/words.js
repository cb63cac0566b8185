// Whether what a person wrote means the same as an element's name.

const wordSet = (words) => new Set(words.split(/\s+/));

const CHANGES_MEANING = wordSet(`${WORDS.QUALIFIERS} ${WORDS.UNDOING}`);
// Alone, each of these may stand for itself with the page's subject: "Add" for "Add user".
const TAKES_OBJECT = wordSet(`
  add create new delete remove edit change update save send submit view open close reset clear cancel
  search filter upload download import export publish archive rename copy`);
// The only further words that leave a control, or a box, doing the same.
const HARMLESS_ENDINGS = new RegExp(`^(${WORDS.HARMLESS.replaceAll(" ", "|")}|to (cart|basket|bag))?$`);
const BOX_LEAD_INS = wordSet("is i have read accept agree enable use extra");
const BOX_ENDINGS = wordSet("status me service use on device computer browser");
const SEARCHES = wordSet("search filter find");
const FILLER = wordSet(`${WORDS.FILLERS} yes`);
// "Go to Reports" is "Reports", and "Enter your name" is "Name".
const LEAD_INS = wordSet("go view open show toggle select choose pick enter type i");
// "Email address" is "Email", and the other way round.
const EMPTY_NOUNS = wordSet("address number name text");
const OTHER_ADDRESSES = wordSet("email mail ip web");
const MARKUP_NOISE = wordSet(
  "id js btn button icon ico input field txt fa fas far bi mdi pi lucide glyphicon o alt fill",
);
const ICON_MEANINGS = {
  trash: "delete",
  bin: "delete",
  destroy: "delete",
  pencil: "edit",
  pen: "edit",
  times: "close",
  xmark: "close",
  x: "close",
  "×": "close",
  "✕": "close",
  "✖": "close",
  "⋮": "more",
  "⋯": "more",
  "☰": "menu",
  plus: "add",
  bars: "menu",
  hamburger: "menu",
  gear: "settings",
  cog: "settings",
  magnifier: "search",
  magnifyingglass: "search",
  "🗑": "delete",
  "✎": "edit",
};
const ASIDES = /[([]\s*(\d[\d,.]*[+k]?|optional|required)\s*[)\]]|[([](ctrl|alt|shift|cmd|⌘).*?[)\]]|\*\s*required|(?<=\S\s*)((ctrl|alt|shift|cmd|meta)\s*\+\s*|(ctrl|cmd)-(alt-|shift-)?|[⌘⇧⌥⌃]\s*)+\S+$/giu;
const FILE_NAME = /^\S*[\p{L}\p{N}]\.[a-z][a-z0-9]{0,5}$/u;
const WORD = /(?<!\S)[+-]\d+|[\p{L}\p{N}\p{M}]+[+#]*|(?<=[\p{L}\p{N}] )[&+](?= \S)/gu;

function wordsOf(text) {
  const plain = tidy(text).normalize("NFKC").toLowerCase().replaceAll("−", "-");
  return plain.replace(ASIDES, " ").match(WORD) ?? (plain ? [plain] : []);
}

const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);
const singular = (word) => word.replace(/ies$/, "y").replace(/e?s$|e$/, "");
const splitCamelCase = (text) => text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
// "Log in" is "Login", but "1 5" is not "15".
const keyOf = (words) => words.join(" ").replace(/(?<!\d) | (?!\d)/g, "");
const changesMeaning = (word) => CHANGES_MEANING.has(word) || /^[+-]?\d+$/.test(word);

// The name's words before and after the wanted ones, or null if it doesn't hold them.
function around(wanted, name) {
  const key = keyOf(wanted);
  for (let start = 0; start < name.length; start++) {
    for (let end = start + 1; end <= Math.min(name.length, start + wanted.length + 2); end++) {
      if (keyOf(name.slice(start, end)) === key) return [name.slice(0, start), name.slice(end)];
    }
  }
  return null;
}

const contradicts = (wanted, name) => around(wanted, name)?.flat().some(changesMeaning) ?? false;

const withoutFiller = (words) => words.filter((word) => !FILLER.has(word));
const withoutArticles = (words) => words.filter((word) => /^(to|for|of)$/.test(word) || !FILLER.has(word));

// A control's name starts with its verb, and a field's ends with its noun, so they bear different extras.
const BEARS_EXTRAS = {
  control: (before, after, _, isObject) =>
    before.every((word) => LEAD_INS.has(word)) && (HARMLESS_ENDINGS.test(after.join(" ")) || isObject(after)),
  box: (before, after) =>
    before.every((word) => BOX_LEAD_INS.has(word)) && withoutFiller(after).every((word) => BOX_ENDINGS.has(word)),
  field(before, after, wanted) {
    if (keyOf(wanted) === "address" && before.some((word) => OTHER_ADDRESSES.has(word))) return false;
    const isOpenEnded = after[0] === "or" || SEARCHES.has(wanted[0]);
    return before.length <= 3 && (isOpenEnded || withoutFiller(after).every((word) => EMPTY_NOUNS.has(word)));
  },
};

// `isObject` says whether some further words only name what the control stands beside.
function isPartOf(wanted, name, grammar, isObject = () => false) {
  const extras = around(wanted, name);
  if (!extras || extras.flat().some(changesMeaning)) return false;
  return BEARS_EXTRAS[grammar](withoutFiller(extras[0]), withoutArticles(extras[1]), wanted, isObject);
}

// "whole", "partial" or null.
function likeness(wanted, text, grammar, isObject) {
  const name = wordsOf(text);
  if (!name.length) return null;
  if (keyOf(name) === keyOf(wanted)) return "whole";
  if (isPartOf(wanted, name, grammar, isObject)) return "partial";
  if (grammar !== "field") return null;
  const hasEmptyNoun = /^(address|number)$/.test(wanted.at(-1)) && keyOf(wanted.slice(0, -1)) === keyOf(name);
  const hasUnit = keyOf(wordsOf(text.replace(/\(.*\)/, ""))) === keyOf(wanted) && !contradicts(wanted, name);
  return hasEmptyNoun || hasUnit ? "partial" : null;
}

// Whether a text holds the wanted one between spaces: "alice" is not in "alice2" or "alice@example.com".
function mentions(text, wanted) {
  const spaced = (any) =>
    ` ${tidy(any)
      .toLowerCase()
      .replace(/(?<!\S)\p{P}+|\p{P}+(?!\S)/gu, "")} `;
  return hasWords(wanted) && spaced(text).includes(spaced(wanted));
}
