"""A scripted model for a prose ticket about the desk site. No model wrote these replies.

It knows a control only once a prompt has shown it, and its code holds the locators that its prompt gives.
"""

import json
import re
from dataclasses import dataclass, field

from qagpt.documents.kinds import RUBRICS, Kind
from qagpt.notation.steps import parse_step
from tests.support.scripted_model import ANALYSIS, PROPOSAL

SIGN_IN = {"steps": "/ | open\nBadge | fill | ada\nPassphrase | fill | {{password}}\nLet me in | click"}
TICKET = """# Desk bookings

- A booking in the "Loft" shows "Booking confirmed", and is listed with that zone.
- Cancelling a booking shows "Booking cancelled", and it is no longer listed.
"""
SPEC = """# Desk bookings

## 1. Overview
Booking and cancelling.

## 2. Functional Requirements
1. **FR-001:** A booking in the "Loft" MUST show "Booking confirmed", and be listed with that zone.
2. **FR-002:** Cancelling a booking MUST show "Booking cancelled", and it is no longer listed.
"""
STRATEGY = """# Test strategy: Desk bookings

## Test Cases
| ID | Title | Type | Priority | Requirement | Risk |
|---|---|---|---|---|---|
| TC_DESK_001 | Booking | functional | P0 | FR-001 | HIGH |
| TC_DESK_002 | Cancelling | functional | P0 | FR-002 | HIGH |
"""
FEATURE = """Feature: Desk bookings

  @TC_DESK_001 @functional @P0 @FR-001
  Scenario: Booking
    Given a signed-in member
    When they book a desk in the "Loft"
    Then the page shows "Booking confirmed"
    And the booking is listed with the zone "Loft"

  @TC_DESK_002 @functional @P0 @FR-002
  Scenario: Cancelling
    Given a member with a booking
    When they cancel it
    Then the page shows "Booking cancelled"
    And the booking is no longer listed
"""
TESTS = {"TC_DESK_001": "test_booking", "TC_DESK_002": "test_cancelling"}
PLAN = """# Code plan: Desk bookings

## File Structure
- `tests/test_desks.py` [NEW] (~80 lines): both cases

## Scenario Map
| Case | File | Test |
|---|---|---|
| TC_DESK_001 | tests/test_desks.py | test_booking |
| TC_DESK_002 | tests/test_desks.py | test_cancelling |

## Imports
- `import pytest`
- `from playwright.sync_api import expect`
""" + "".join(
    f"\n## {name}\nNone\n"
    for name in ("Page Objects", "Utility Reuse", "Test Data", "Naming", "Complexity", "Checklist")
)
HEAD = """import os
import shutil
from uuid import uuid4

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    path = os.environ.get("QAGPT_CHROMIUM") or shutil.which("chromium")
    return {"executable_path": path, **browser_type_launch_args}


@pytest.fixture
def unique():
    return uuid4().hex[:8]


@pytest.fixture
def signed_in(page):
    password = os.environ["QAGPT_VAR_PASSWORD"]
"""
BOOK = [
    "# book a desk",
    "Claim a spot | click",
    "Purpose | fill | Trip {{unique}}",
    "Onward | click",
    "Zone | select | Loft",
    "Lock it in | click",
]
CANCEL = ["# cancel a booking", "Options@Trip {{unique}} | click", "Release | click"]
CHECKS = {
    "TC_DESK_001": ["Booking confirmed | expect_text", "Loft | expect_text | Trip {{unique}}"],
    "TC_DESK_002": ["Booking cancelled | expect_text", "Trip {{unique}} | expect_no_text"],
}
CALLS = {"click": "click()", "fill": "fill({})", "select": "select_option({})"}


def exploring(case, prompt):
    """The walk as far as it has seen the controls for, after a first wrong guess."""
    seen = re.sub(r"(?m)^- hidden for now.*", "", prompt).rpartition("# Material")[2]
    seen = re.sub(r"(?s)A step is .*?These secrets", "", seen)
    steps = BOOK + (CANCEL if case == "TC_DESK_002" else [])

    def known(lines):
        unseen = (at for at, line in enumerate(lines) if "|" in line and parse_step(line).target not in seen)
        return lines[: next(unseen, None)]

    if "Onward" not in seen and "Book a desk" not in seen:
        return {"case": case, "steps": ["Book a desk | click"]}
    walk = {"case": case, "steps": known(steps), "cleanup": known(CANCEL) if "Lock it in" in seen else []}
    if walk["steps"] != steps:
        return walk
    has_failed = re.search(rf'(?s)name="{case} \(open\)">[^<]*?expect_\w+[^\n]*<- FAILED', prompt)
    if case == "TC_DESK_001" and walk["cleanup"] != CANCEL:
        return walk | {"steps": steps + CANCEL[:2]}
    status = "contradicted" if has_failed else "whole"
    return walk | {"steps": steps + CHECKS[case], "status": status, "leaves_nothing": case == "TC_DESK_002"}


def knowing(walk, _call):
    """The whole walk at once, for a test that is not about exploring."""
    case = walk["case"]
    steps = BOOK + (CANCEL if case == "TC_DESK_002" else []) + CHECKS[case]
    status = "contradicted" if walk.get("status") == "contradicted" else "whole"
    whole = {"steps": steps, "cleanup": CANCEL, "status": status, "leaves_nothing": case == "TC_DESK_002"}
    return {"case": case} | whole


def statements(section):
    """The walk's steps as Playwright, with the locators under them."""
    for line, below in re.findall(r"(?m)^(.* \| .*)\n?(    .*)?", section.partition("### clean-up")[0]):
        step, (locator, _, hint) = parse_step(line), below.strip().partition("  (")
        if "native" in hint:
            yield 'page.once("dialog", lambda dialog: dialog.accept())'
        if step.action == "open":
            yield f'page.goto("{step.target}")'
        elif step.action == "expect_no_text":
            yield f"expect({locator}).to_have_count(0)"
        elif step.is_assertion:
            yield f'expect({locator}).to_have_text("{step.target}")'
        else:
            yield f"{locator}.{CALLS[step.action].format(json.dumps(step.value))}"


def code_from(prompt):
    def body(name):
        section = re.search(rf"(?s)\n## {name}\b.*?(?=\n## |\n</data)", prompt.partition("verified walks")[2])
        lines = [re.sub(r'"([^"]*)\{\{(\w+)\}\}"', r'f"\1{\2}"', line) for line in statements(section[0])]
        return "".join(f"    {line}\n" for line in lines)

    tests = (
        f'\n\ndef {name}(page, signed_in, unique):\n    """{case} (FR-{case[-3:]}): {name}"""\n{body(case)}'
        for case, name in TESTS.items()
    )
    return HEAD + body("sign-in") + "".join(tests)


@dataclass
class DeskModel:
    # Each takes the script's own result and the call, and returns what is to be sent.
    walk: object = None
    code: object = None
    documents: dict = field(
        default_factory=lambda: {"spec": SPEC, "strategy": STRATEGY, "test_cases": FEATURE, "code_plan": PLAN}
    )

    def __call__(self, call):
        stage = call.label.partition("/")[0]
        action, _, kind = stage.partition("_")
        if stage == "clarify":
            return json.dumps(ANALYSIS | {"test_kind": "ui_e2e"})
        if stage == "rehearse":
            cases = re.search(r"are open: (.*?)\.", call.prompt)[1].split(", ")
            walks = [exploring(case, call.prompt) for case in cases]
            return json.dumps({"walks": [self.walk(walk, call) if self.walk else walk for walk in walks]})
        if action == "judge":
            proposal = PROPOSAL | {"data_entities": [], "validation_criteria": []}
            return json.dumps({"points": RUBRICS[Kind(kind)], "proposal": proposal})
        if kind == "code":
            return self.code(code_from(call.prompt), call) if self.code else code_from(call.prompt)
        return self.documents[kind]
