"""Healing across real upgrades: Django 2.2 to 5.2, and Wagtail 2.16 to 7.0.

A `name`, `href` or `id` that is unique in both versions says which element is which, so the healer sees none
of them. There are three sets of pages: those it was tuned on, the main ones, and some kept unseen until the
end. `--details` lists each miss.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

from playwright.sync_api import Browser, ElementHandle, Locator, Page

from examples import applications
from qagpt.browser.chromium import chromium
from qagpt.runtime.healing.fingerprint import Fingerprint, Traits, take_fingerprint
from qagpt.runtime.healing.healer import Healed, Healer, heal
from qagpt.runtime.healing.matching import Refusal, difference

UPGRADES = {"Django": (applications.django, "2.2", "5.2"), "Wagtail": (applications.wagtail, "2.16", "7.0")}
LOGIN = "login/"
MAIN = {
    "Django": [LOGIN, "auth/user/", "auth/user/add/", "auth/user/1/change/"],
    "Wagtail": [LOGIN, "pages/3/edit/", "users/", "account/"],
}
TUNING = {
    "Django": [
        *("", "auth/group/", "auth/group/1/change/", "auth/group/1/delete/", "password_change/"),
        "auth/user/2/password/",
    ],
    "Wagtail": [
        *("", "pages/", "pages/3/", "pages/3/copy/", "pages/3/unpublish/", "pages/search/?q=home"),
        *(
            "groups/",
            "groups/new/",
            "sites/",
            "sites/new/",
            "redirects/",
            "redirects/add/",
            "collections/add/",
        ),
        *(
            "images/",
            "images/add/",
            "documents/",
            "workflows/list/",
            "workflows/add/",
            "reports/site-history/",
        ),
        *("reports/aging-pages/", "password_reset/"),
    ],
}
UNSEEN = {
    "Django": ["auth/group/add/", "auth/user/2/history/", "auth/", "auth/user/?q=alice"],
    "Wagtail": [
        "pages/3/history/",
        "pages/3/delete/",
        "workflows/edit/1/",
        "workflows/tasks/index/",
        "collections/",
        "reports/locked/",
    ],
}
PAGES = {"main": MAIN, "tuning": TUNING, "unseen": UNSEEN}
CONTROLS = "a, button, input:not([type=hidden]), select, textarea"
KEYS_JS = """controls => {
    const keysOf = control => ["name", "href", "id"]
        .filter(attribute => (control.getAttribute(attribute) || "#") !== "#")
        .map(attribute => `${attribute}=${control.getAttribute(attribute)}`);
    const all = controls.flatMap(keysOf);
    return controls.map(control => keysOf(control).filter(key => all.indexOf(key) === all.lastIndexOf(key)));
}"""
PATHS_JS = """element => {
    const xpath = [], css = [];
    for (let box = element; box.parentElement; box = box.parentElement) {
        const alike = [...box.parentElement.children].filter(one => one.localName === box.localName);
        const position = alike.indexOf(box) + 1, style = box.classList[0];
        xpath.unshift(`${box.localName}[${position}]`);
        css.unshift(box.localName + (style ? "." + CSS.escape(style) : "") +
            (alike.length > 1 ? `:nth-of-type(${position})` : ""));
    }
    return ["xpath=/html/" + xpath.join("/"), "css=" + css.slice(-4).join(" > ")];
}"""
REMOVE_JS = """element => {
    const gap = document.createComment("");
    element.replaceWith(gap);
    window.putBack = () => gap.replaceWith(element);
}"""


@dataclass(frozen=True)
class Target:
    fingerprint: Fingerprint
    selectors: list[str]
    # Its index among the controls of the old page, and of the new one.
    old: int
    new: int


@dataclass
class Tally:
    counts: Counter
    details: bool

    def add(self, outcome: str, target: Target, note: object = "", times: int = 1) -> None:
        self.counts[outcome] += times
        if self.details and note:
            print(f"  {outcome}: {target.fingerprint.route} {target.fingerprint.element}: {note}")


@contextmanager
def identifiers_hidden() -> Iterator[None]:
    """Attributes reach the healer only as `Traits.identifiers`."""
    construct = Traits.__init__
    with mock.patch.object(
        Traits, "__init__", lambda self, **seen: construct(self, **seen | {"identifiers": {}})
    ):
        yield


def page_pairs(browser: Browser, application: str, paths: list[str]) -> Iterator[tuple[Page, Page]]:
    serve, old_version, new_version = UPGRADES[application]
    with (
        serve(old_version) as old_url,
        serve(new_version) as new_url,
        browser.new_context(base_url=f"{old_url}/admin/") as old,
        browser.new_context(base_url=f"{new_url}/admin/") as new,
    ):
        pages = old.new_page(), new.new_page()
        signed_in = False
        for path in paths:
            for page in pages:
                page.set_default_timeout(120_000)
                if path != LOGIN and not signed_in:
                    sign_in(page)
                load(page, f"./{path}")
            signed_in = path != LOGIN
            yield pages


def load(page: Page, url: str) -> None:
    """Controls are known by their index, so scripts must have finished adding them."""
    page.goto(url, wait_until="networkidle")
    counted = None
    while counted != (counted := page.locator(CONTROLS).count()):
        page.wait_for_timeout(1500)


def sign_in(page: Page) -> None:
    page.goto(LOGIN)
    page.fill("[name=username]", applications.USER)
    page.fill("[name=password]", applications.PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")


def targets(old: Page, new: Page) -> Iterator[Target]:
    """Each control that can be seen in the old version and that has a known counterpart in the new one."""
    counterparts = {
        key: index for index, keys in enumerate(new.locator(CONTROLS).evaluate_all(KEYS_JS)) for key in keys
    }
    for index, keys in enumerate(old.locator(CONTROLS).evaluate_all(KEYS_JS)):
        control = old.locator(CONTROLS).nth(index)
        key = next((key for key in keys if key in counterparts), None)
        if key and control.is_visible():
            fingerprint = take_fingerprint(control, {})
            element = fingerprint.element
            by_role = (
                f'role={element.role}[name="{element.name}"i]' if '"' not in element.name else "css=none"
            )
            selectors = [*control.evaluate(PATHS_JS), *([by_role] if element.role != "file" else [])]
            handle = control.element_handle()
            working = [selector for selector in selectors if finds(old.locator(selector), handle)]
            yield Target(fingerprint, working, index, counterparts[key])


def finds(locator: Locator, control: ElementHandle) -> bool:
    return locator.evaluate_all("(all, one) => all.length === 1 && all[0] === one", control)


def measure_drift(page: Page, target: Target, tally: Tally) -> None:
    control = page.locator(CONTROLS).nth(target.new).element_handle()
    broken = 0
    for selector in target.selectors:
        locator = page.locator(selector)
        current = take_fingerprint(locator, {})
        objection = current and difference(target.fingerprint, current)
        if finds(locator, control):
            stands = not objection or isinstance(heal(page, target.fingerprint, {}), Healed)
            tally.add("intact" if stands else "intact, but REFUSED", target, not stands and objection)
            continue
        broken += 1
        if current:
            tally.add(
                "misdirected, caught" if objection else "misdirected, MISSED",
                target,
                not objection and selector,
            )
    outcome = heal(page, target.fingerprint, {}) if broken else None
    if isinstance(outcome, Refusal):
        tally.add("refused", target, outcome.reason, broken)
        tally.add("elements refused", target)
    elif outcome:
        is_right = finds(outcome.locator, control)
        tally.add("healed" if is_right else "WRONG", target, not is_right and outcome.code, broken)
        tally.add("elements healed" if is_right else "elements WRONG", target)
        if outcome.revealed_by:
            load(page, page.url.partition("#")[0])


def measure_removal(page: Page, index: int, target: Target, tally: Tally) -> None:
    """The target is taken out and its lookalikes stay. Neither healing nor a loose locator may get by."""
    page.locator(CONTROLS).nth(index).evaluate(REMOVE_JS)
    element = target.fingerprint.element
    loose = [page.locator(selector) for selector in (*target.selectors, f"css={element.tag}")]
    loose += [page.get_by_text(element.name), page.get_by_label(element.name)] if element.name else []
    reached = [current for locator in loose if (current := take_fingerprint(locator.first, {}))]
    accepted = [current.element for current in reached if not difference(target.fingerprint, current)]
    # The page is still, so later rounds would see what the first one does.
    outcome = Healer(page, target.fingerprint, {}).next_round()
    if isinstance(outcome, Healed) or outcome.kind == "hidden":
        accepted.append(outcome)
    tally.add("removed, REPLACED" if accepted else "removed, failed", target, accepted and str(accepted[0]))
    page.evaluate("putBack()")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="?", choices=PAGES, default="main")
    parser.add_argument("--details", action="store_true")
    options = parser.parse_args()
    total = Counter()
    with chromium() as browser, identifiers_hidden():
        for application, paths in PAGES[options.pages].items():
            tally = Tally(Counter(), options.details)
            for old, new in page_pairs(browser, application, paths):
                for target in list(targets(old, new)):
                    measure_drift(new, target, tally)
                    measure_removal(old, target.old, target, tally)
                    measure_removal(new, target.new, target, tally)
            report(application, tally.counts)
            total += tally.counts
    report("Both", total)


def report(title: str, counts: Counter) -> None:
    broken = counts["healed"] + counts["refused"] + counts["WRONG"]
    print(
        f"{title}: {counts['healed']} of {broken} broken locators healed ({counts['healed'] / broken:.1%}),"
    )
    print(f"  {counts['refused']} refused, {counts['WRONG']} healed to a wrong element")
    for outcome in sorted(counts.keys() - {"healed", "refused", "WRONG"}):
        print(f"  {outcome}: {counts[outcome]}")


if __name__ == "__main__":
    main()
