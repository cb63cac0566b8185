// What the last action was, and which messages came with it or were left from before.

const NOTICES = `[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], .alert, .notice, .flash,
  [class*=toast i], [id*=toast i], [class*=snack i], [id*=snack i], [class*=growl i], [class*=flash-], #flash`;
const FLOATING_NOTICES = "[class*=notif i], [class*=notyf i], [class*=message i]";
const PASSING = "[class*=toast i], [class*=snack i], [class*=flash i], [class*=growl i], [class*=success i]";
const LONGEST_NOTICE = 400;
const BUSY = "[role=progressbar], [aria-busy=true], [class*=spinner i], [class*=loader i], .loading, .progress, .busy";
const AT_WORK = wordSet(`
  loading saving uploading downloading sending processing working fetching searching deleting removing updating
  generating preparing connecting submitting syncing checking running starting building exporting importing
  waiting refreshing validating calculating creating pending queued busy`);
const WENT_WRONG = /fail|error|refus|denied|unable|n['’]t|\bnot\b|cannot|abort|stopped|timed out/i;
// A message is looked for soon after a change, and again once it may have faded in.
const LOOKS_AFTER_MS = [60, 300];

// `before` is the page's text as the action began. `holders` showed notices then, and `standing` are those of
// them that an earlier action left. `changed` and `raised` gather the elements and the messages that came since.
// `added` are those of the changed that are new. `disabled` were so as it began, and `fetched` has addresses.
function newAction(facts) {
  const sets = ["holders", "standing", "changed", "added", "disabled", "fetched"];
  return { at: 0, before: "", raised: [], ...Object.fromEntries(sets.map((name) => [name, new Set()])), ...facts };
}

let lastAction = newAction();
let changedAt = 0;
const watched = new Set();
const observed = new WeakSet();
const inserted = new Set();
const typedInto = new WeakSet();
// The text of the notices that a page came with. They are part of it, as a standing banner is.
const furniture = new WeakMap();

function isProgress(line, element) {
  const [first = ""] = wordsOf(line);
  const says = AT_WORK.has(first) || /please wait|in progress|one moment|ing\b.*(…|\.\.\.)/i.test(line);
  return !WENT_WRONG.test(line) && (says || Boolean(element.closest(`:is(${BUSY}):not(html, body, main)`)));
}

// What a form says of its fields stays true until the form takes it back.
const isAboutAField = (notice) =>
  notice.matches(":is(form, fieldset, label) :is([role=alert], [class*=error i], [class*=invalid i], [class*=danger i])") ||
  (notice.id && notice.getRootNode().querySelector(`:is([aria-describedby~="${CSS.escape(notice.id)}"], [aria-errormessage="${CSS.escape(notice.id)}"])`));

// An observer doesn't see into shadow roots, so each is observed once it has been found.
function rootsNow() {
  const within = (root) => [root, ...[...root.querySelectorAll("*")].filter((one) => one.shadowRoot).flatMap((host) => within(host.shadowRoot))];
  const roots = [...watched].flatMap(within);
  roots.forEach(observe);
  return roots;
}

const disabledNow = () => rootsNow().flatMap((root) => [...root.querySelectorAll("[disabled], [aria-disabled=true], [class$=disabled]")]);

function noticesNow() {
  for (const element of inserted) if (!element.isConnected) inserted.delete(element);
  const roots = rootsNow();
  // A component's text lies in its host.
  const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)].map((one) => (one.querySelector("slot") && root.host) || one));
  const isPinned = (element) => element.textContent.trim() && styleOf(element).position === "fixed";
  const isBare = (element) => !element.closest(OVERLAYS) && element.querySelectorAll(`${CONTROLS}, ${OVERLAYS}`).length < 2;
  const floating = [...all(FLOATING_NOTICES), ...inserted].filter((one) => isPinned(one) && isBare(one));
  const isBrief = (notice) => notice.textContent.trim() && tidy(notice.textContent).length < LONGEST_NOTICE;
  const isContent = (notice) => notice.matches("html, body, main, [role=tooltip]") || notice.querySelector(`${FIELDS}, table, h1`);
  return [...all(NOTICES), ...floating].filter((one) => isBrief(one) && !isContent(one) && !isAboutAField(one));
}

const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
const isLeftOver = (element) => lastAction.standing.has(element) && !lastAction.changed.has(element);

// Neither what a step typed, nor a message that an earlier action left, shows what the last one did.
const readFresh = (element, style) => (isLeftOver(element) ? "" : readUntyped(element, style));
const readUntyped = (element, style) => (typedInto.has(element) ? "" : readSeen(element, style));

function cameWithLastAction(element) {
  if (!lastAction.at || element.textContent.length > LONGEST_NAME) return false;
  const isNew = [element, ...ancestorsOf(element)].some((one) => lastAction.changed.has(one) && !holds(one, lastAction.target));
  return isNew || !lastAction.before.includes(tidy(element.textContent).toLowerCase());
}

function beginAction(target, enters) {
  observer.takeRecords();
  const holders = noticesNow().flatMap((notice) => elementsIn(notice).filter((one) => hasOwnText(one) && isSeen(one)));
  if (!lastAction.at) holders.filter((one) => !one.closest(PASSING)).forEach((one) => furniture.set(one, one.textContent));
  const before = rootsNow().flatMap((root) => (root.host ? [...root.children].filter(isShown) : [root.body])).map((part) => part?.innerText ?? "").join(" ");
  // A page may answer as one types, and then has nothing to add when the text is sent.
  const isOld = (one) => (lastAction.enters && !enters ? isLeftOver(one) : furniture.get(one) !== one.textContent);
  const standing = new Set(holders.filter(isOld));
  lastAction = newAction({ at: Date.now(), target, enters, standing, before: tidy(before).toLowerCase(), holders: new Set(holders), disabled: new Set(disabledNow()) });
}

let isKeyDown = false;

function onInput(event) {
  const [target] = event.composedPath();
  const { type, key = "" } = event;
  if (type === "keyup") return void (isKeyDown = false);
  // Playwright sets these fields by script.
  const isSet = target.matches?.("select, input:is([type=file], [type^=date], [type=time], [type=month], [type=week], [type=range], [type=color])");
  if (type === "input" ? !isSet : !event.isTrusted && type !== "drop") return;
  const isTyping = type === "keydown" && key.length === 1 && !event.ctrlKey && !event.metaKey;
  const enters = isTyping || type === "beforeinput";
  if (enters && isElement(target) && (target.isContentEditable || editorAround(target))) typedInto.add(editorAround(target) ?? target);
  const isSameKey = isKeyDown && /input/.test(type);
  // The keys of a text are one action, and only what its last key brings up counts.
  if (isTyping && lastAction.isTyping) lastAction.raised = [];
  else if (!isSameKey) beginAction(target, enters);
  if (type === "keydown") lastAction.isTyping = isTyping;
  isKeyDown = type === "keydown" || isSameKey;
}

function noteMessages() {
  const read = (element, style) => (lastAction.holders.has(element) && !lastAction.changed.has(element) ? "" : readSeen(element, style));
  for (const notice of noticesNow().filter(isSeen)) {
    const text = linesOf(textUnder(notice, read)).filter((line) => !isProgress(line, notice)).join("\n");
    const isKnown = lastAction.raised.some((message) => message.text === text);
    if (text && !isKnown) lastAction.raised.push({ text, places: [notice, ...ancestorsOf(notice)] });
  }
}

let nextLook = 0;

function onChanges(records) {
  for (const { type, target, addedNodes, attributeName } of records) {
    if (!attributeName) changedAt = Date.now();
    if (type === "characterData") lastAction.changed.add(target.parentElement);
    // A message that begins to fade is still the old one.
    if (attributeName && !lastAction.holders.has(target)) lastAction.changed.add(target);
    for (const node of addedNodes) {
      for (const set of [lastAction.changed, lastAction.added]) set.add(isElement(node) ? node : target);
      if (isElement(node) && target.parentElement?.matches("html, body") && lastAction.at) inserted.add(node);
    }
  }
  if (performance.now() < nextLook) return;
  nextLook = performance.now() + LOOKS_AFTER_MS[0];
  LOOKS_AFTER_MS.forEach((delay) => setTimeout(noteMessages, delay));
}

const observer = new MutationObserver(onChanges);

// Listeners go when a document is written anew, and adding one twice does nothing.
function watch(page) {
  for (const known of watched) if (!known.defaultView) watched.delete(known);
  for (const type of ["pointerdown", "keydown", "keyup", "beforeinput", "input", "drop"]) {
    page.defaultView.addEventListener(type, onInput, true);
  }
  watched.add(page);
  observe(page);
}

function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "style", "hidden", "open"] });
}
