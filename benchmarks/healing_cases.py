"""Whole cases across real upgrades: Django 2.2 to 5.2, and Wagtail 2.16 to 7.0.

Each case of healing_cases.txt is recorded on the old version twice, with CSS paths and with role and name.
The tests run green there, and then on the new version with that memory. An action that reaches any other
element than the labelled one counts as wrong. `--check` only tries the labels on both versions.
"""

import argparse
import re
import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Error, Locator, expect

from benchmarks.healing import LOGIN, PATHS_JS, UPGRADES, finds, sign_in
from examples import applications
from qagpt.browser.chromium import chromium
from qagpt.execution.job import Job, JobResult
from qagpt.execution.runner import run_job
from qagpt.target import AllowList, Target

WRONG = "reached another element"
HEADER = f'''import os
import secrets

from playwright.sync_api import expect

WATCH = """truth => {{
    const refuse = event => {{
        if (event.target.closest(truth) || event.target.closest("label")?.control?.matches(truth)) return;
        window.wrong = event.target.outerHTML.slice(0, 200);
        event.preventDefault();
    }};
    window.watching?.abort();
    window.watching = new AbortController();
    const options = {{capture: true, signal: watching.signal}};
    for (const type of ["click", "beforeinput"])
        addEventListener(type, event => event.isTrusted && refuse(event), options);
}}"""


def start(page, path):
    page.set_default_timeout(8000)
    page.set_default_navigation_timeout(60000)
    if path != "{LOGIN}":
        page.request.get("/admin/{LOGIN}")
        token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
        form = {{"username": "{applications.USER}", "password": os.environ["QAGPT_VAR_PASSWORD"]}}
        page.request.post("/admin/{LOGIN}", form={{**form, "csrfmiddlewaretoken": token}}, max_redirects=0)
    page.goto("/admin/" + path)
    return secrets.token_hex(4)


def next_is(page, truth):
    page.wait_for_load_state()
    wrong = page.evaluate("window.wrong")
    assert not wrong, f"{WRONG}: {{wrong}}"
    page.evaluate(WATCH, truth)
'''


@dataclass(frozen=True)
class Case:
    application: str
    path: str
    title: str
    # Each has an action, the selector that says which element is meant, and perhaps a value.
    steps: list[list[str]]
    outcome: str


def cases_of(application: str) -> Iterator[Case]:
    text = Path(__file__).with_name("healing_cases.txt").read_text(encoding="utf-8")
    for section in text.split("\n## ")[1:]:
        heading, *steps, outcome = section.strip().splitlines()
        if heading.startswith(application):
            yield Case(*heading.split(maxsplit=2), [step.split(" | ") for step in steps], outcome)


def locators_for(element: Locator) -> dict[str, str]:
    """As source, by style. Where a style can't single the element out, a recorder falls back on its XPath."""
    page, handle = element.page, element.element_handle()
    xpath, css = element.evaluate(PATHS_JS)
    role = re.match(r"""- '?(\w+) ("(?:[^"\\]|\\.)*")""", element.aria_snapshot())
    selectors = {"css": css, "role": f"role={role[1]}[name={role[2]}]" if role else xpath}
    return {style: one if finds(page.locator(one), handle) else xpath for style, one in selectors.items()}


def recorded(browser: Browser, url: str, case: Case) -> str:
    """Plays the case by its labels, and gives its tests."""
    bodies = {style: [f"u = start(page, {case.path!r})"] for style in ("css", "role")}
    unique = secrets.token_hex(4)
    with browser.new_context(base_url=f"{url}/admin/") as context:
        page = context.new_page()
        if case.path != LOGIN:
            sign_in(page)
        page.goto(case.path)
        for action, truth, *value in case.steps:
            page.wait_for_load_state()
            element = page.locator(truth).visible.first
            element.wait_for(timeout=10_000)
            for style, selector in locators_for(element).items():
                given = "".join(f"f{text!r}" for text in value)
                bodies[style] += [
                    f"next_is(page, {truth!r})",
                    f"page.locator({selector!r}).{action}({given})",
                ]
            getattr(element, action)(*(text.format(u=unique) for text in value))
        expect(page.get_by_text(case.outcome).visible.first).to_be_visible(timeout=15_000)
    ending = [
        "next_is(page, '*')",
        f"expect(page.get_by_text({case.outcome!r}).visible.first).to_be_visible()",
    ]
    name = re.sub(r"\W+", "_", case.title)
    return "".join(
        f"\n\ndef test_{name}_by_{style}(page):\n" + "".join(f"    {line}\n" for line in body + ending)
        for style, body in bodies.items()
    )


def run(source: str, url: str, memory: dict[str, str]) -> JobResult:
    target = Target(base_url=url, allowed=AllowList(loopback=True))
    variables = {"PASSWORD": applications.PASSWORD}
    files = {"tests/test_upgrade.py": source}
    return run_job(
        Job(files=files, target=target, variables=variables, memory=memory, prove=False, time_limit_s=3000)
    )


def measure(application: str) -> Counter[str]:
    serve, old, new = UPGRADES[application]
    with serve(old) as url, chromium() as browser:
        source = HEADER + "".join(recorded(browser, url, case) for case in cases_of(application))
    with serve(old) as url:
        green = run(source, url, {})
    was_green = {test.node_id for test in green.tests if test.verdict == "pass"}
    with serve(new) as url:
        tests = run(source, url, green.memory).tests
    counts: Counter[str] = Counter()
    for test in tests:
        notes = f"{test.rca.notes} {test.rca.evidence.log}" if test.rca else ""
        outcome = {"pass": "intact", "healed": "healed"}.get(
            test.verdict, "WRONG" if WRONG in notes else "failed"
        )
        outcome = outcome if test.node_id in was_green else "not green before"
        counts[outcome] += 1
        print(
            f"  {application} {test.node_id.rpartition('::')[2]}: {outcome} {' '.join(notes.split())[:400]}",
            flush=True,
        )
    return counts


def check(application: str) -> None:
    serve, *versions = UPGRADES[application]
    for version in versions:
        with serve(version) as url, chromium() as browser:
            for case in cases_of(application):
                try:
                    recorded(browser, url, case)
                except (Error, AssertionError) as error:
                    print(
                        f"{application} {version}, {case.title}: {' '.join(str(error).split())[:250]}",
                        flush=True,
                    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("applications", nargs="*", default=list(UPGRADES))
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if options.check:
        for application in options.applications:
            check(application)
        return
    counts = sum(map(measure, options.applications), Counter())
    broken = counts["healed"] + counts["failed"] + counts["WRONG"]
    print(f"{counts['healed']} of {broken} broken cases healed, {counts['WRONG']} wrong. All: {dict(counts)}")


if __name__ == "__main__":
    main()
