"""How often discovery finds the element that is meant, and whether it takes a lookalike once that is gone.

The targets are in discovery_targets.txt. Give `tuning` as the argument for the pages that the rules were
tuned on; the figures in the docs come from the others.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from playwright.sync_api import Browser, Page

from examples import applications
from qagpt.browser.chromium import chromium
from qagpt.notation.steps import parse_step
from qagpt.runtime.discovery.sightings import Miss, Query, discover

WAIT_MS = 300
RENDERING_MS = 2000
# A label stands in for a styled control.
IS_TRUTH = "(element, truth) => [element, element.closest('label')?.control].some(one => one?.matches(truth))"
# The labels stay, which tempts discovery to give them to the next field.
REMOVE = """truth => {
    const swaps = [...document.querySelectorAll(truth)].map(element => [element, new Comment()]);
    swaps.forEach(([element, mark]) => element.replaceWith(mark));
    window.restore = () => swaps.forEach(([element, mark]) => mark.replaceWith(element));
    return swaps.length;
}"""


@dataclass(frozen=True)
class Labelled:
    application: str
    path: str
    step: str
    # A CSS selector, which discovery never sees.
    truth: str


def labelled(wanted_use: str) -> Iterator[Labelled]:
    text = Path(__file__).with_name("discovery_targets.txt").read_text(encoding="utf-8")
    for section in text.split("\n## ")[1:]:
        heading, *lines = section.strip().splitlines()
        use, application, path = heading.split()
        if use == wanted_use:
            yield from (Labelled(application, path, *line.split(" => ")) for line in lines)


def outcome(page: Page, target: Labelled) -> str:
    step = parse_step(target.step)
    query = Query(step.target, step.verb.kind, step.region)
    seen = discover(page, query, WAIT_MS)
    if isinstance(seen, Miss):
        return f"refused: {seen.message}"
    if query.locator(page).evaluate(IS_TRUTH, target.truth):
        return "right"
    return f'wrong: {seen.tag} "{seen.name}" by {seen.how}'


def measure(page: Page, target: Labelled, counts: Counter[str]) -> None:
    present = outcome(page, target)
    if not page.evaluate(REMOVE, target.truth):
        raise LookupError(f"The label of {target} matches nothing.")
    removed = outcome(page, target)
    page.evaluate("restore()")
    for state, result, expected in (("present", present, "right"), ("removed", removed, "refused")):
        counts[f"{state} {result.partition(':')[0]}"] += 1
        if not result.startswith(expected):
            print(f"  {target.application} {target.path} `{target.step}`, {state}: {result}")


def measure_application(browser: Browser, application: str, targets: list[Labelled]) -> Counter[str]:
    name, *version = application.split("-")
    counts: Counter[str] = Counter()
    with getattr(applications, name)(*version) as url, browser.new_context(base_url=url) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        for path, on_page in groupby(targets, key=lambda target: target.path):
            page.goto(path)
            if "/login/" in page.url and "/login/" not in path:
                page.fill("[name=username]", applications.USER)
                page.fill("[name=password]", applications.PASSWORD)
                page.click("[type=submit]")
                page.wait_for_url(path)
            page.wait_for_timeout(RENDERING_MS)
            for target in on_page:
                measure(page, target, counts)
    return counts


def main() -> None:
    by_application = groupby(
        labelled(sys.argv[1] if sys.argv[1:] else "reported"), key=lambda one: one.application
    )
    with chromium() as browser:
        rows = {name: measure_application(browser, name, list(targets)) for name, targets in by_application}
    rows["all"] = sum(rows.values(), Counter())
    columns = ["present right", "present refused", "present wrong", "removed refused", "removed wrong"]
    print(" " * 14, *columns, sep="  ")
    for name, counts in rows.items():
        print(f"{name:<14}", *(f"{counts[column]:>{len(column)}}" for column in columns), sep="  ")


if __name__ == "__main__":
    main()
