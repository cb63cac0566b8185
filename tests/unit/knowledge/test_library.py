import pytest

from qagpt.errors import InputError
from qagpt.knowledge.approach import Approach, approach
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.library import standards_of
from qagpt.knowledge.library_files import read_library
from qagpt.knowledge.matching import match, related

RULE = "Sessions MUST expire after 30 minutes."
LOCKOUT = (
    "The service MUST lock a customer account for 15 minutes after 5 failed sign-in attempts "
    "from one address, record the event in the audit log and email the account owner."
)
LIBRARY = [
    Standard(id="SEC-1", text=LOCKOUT, source="a.md"),
    Standard(id="SEC-2", text=RULE, source="a.md"),
    Standard(id="INV-1", text="Invoices MUST show the VAT number.", source="a.md"),
]
SPEC = f"""# Sign-in
## Functional Requirements
- **FR-001** {LOCKOUT}
- **FR-002** Sessions MUST expire after 60 minutes.
- **FR-003** The page MUST offer a dark theme.
"""


@pytest.mark.parametrize(
    "markdown",
    [
        f"# Security\n\nUTF-8 is used throughout.\n\n- **SEC-001** {RULE}\n- Something else.",
        f"1. `sec-001` – {RULE}\n   - Rationale: stolen laptops.",
        f"* [x] [SEC-001] {RULE}",
        f"- {RULE} (SEC-001)",
        "Our rules:\nSEC-001: Sessions MUST expire\nafter 30 minutes.\n\nAsk if in doubt.",
        f"- SEC-001: Expiry\n\n## 2.1 SEC-001: Expiry\n\n{RULE}\n\nTheft.\n\n## Notes\nYou may ask.",
        f"-\xa0SEC-001:\xa0{RULE}",
        f"**SEC-001**\n\n{RULE}",
        f"## Expiry\n\n**ID:** SEC-001\n{RULE}",
        f"| Owner | Id | Rule |\n|-|-|-|\n| The platform and the infrastructure teams | SEC-001 | {RULE} |",
        f"---\nid: SEC-001\n---\n# Expiry\n\n{RULE}",
        f"- SEC-001: {RULE}\n\n```\nSEC-002: an example\n```\n<!-- SEC-003: withdrawn -->",
    ],
)
def test_requirements_as_people_write_them(tmp_path, markdown):
    (tmp_path / "rules.MD").write_text(markdown, encoding="utf-8-sig", newline="\r\n")
    assert read_library(tmp_path) == [Standard(id="SEC-001", text=RULE, source="rules.MD")]


def test_a_file_may_be_named_for_its_requirement_and_one_with_no_id_is_refused(tmp_path):
    for name in ("SEC-7-expiry.md", "notes.md"):
        (tmp_path / name).write_text(RULE, encoding="utf-8")
    assert [(one.id, one.text) for one in read_library(tmp_path)] == [("SEC-7", RULE)]
    with pytest.raises(InputError, match="no requirement with an id"):
        read_library(tmp_path / "notes.md")


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        (LOCKOUT.replace("service MUST", "system shall").replace(" 5 ", " five "), "use_as_is"),
        (LOCKOUT.replace("MUST", "MUST NOT"), "adapt"),
        (LOCKOUT.replace("MUST", "MAY"), "adapt"),
        (LOCKOUT.replace("15", "20"), "adapt"),
        (LOCKOUT.replace("15 minutes after 5", "5 minutes after 15"), "adapt"),
        (LOCKOUT.replace("minutes", "hours"), "adapt"),
        (LOCKOUT.replace("lock", "unlock"), "adapt"),
        (LOCKOUT.replace("log and", "log or"), "adapt"),
        ("The service MUST lock an account after 5 failed attempts.", "combine"),
        ("The page MUST offer a dark theme.", "new"),
    ],
)
def test_decisions(text, decision):
    found = match(text, LIBRARY)
    assert (found.decision, found.standard) == (decision, None if decision == "new" else LIBRARY[0])


def test_related_entries_leave_out_the_unrelated():
    assert related("An expired session", LIBRARY, 5) == [LIBRARY[1]]


def test_a_contradicted_standard_is_listed_as_not_covered():
    shown = Approach.model_validate_json(approach(SPEC, LIBRARY, None, 90).model_dump_json())
    assert [(one.standard.id, one.covered_by) for one in shown.standards] == [
        ("SEC-1", ["FR-001"]),
        ("SEC-2", []),
    ]
    assert [pattern.decision for pattern in shown.patterns] == ["use_as_is", "adapt", "new"]
    measures = [(one.label, one.met) for one in (shown.compliance, shown.reuse, shown.quality)]
    assert measures == [("50%", False), ("67%", False), ("90%", True)]


def test_an_empty_library_measures_nothing():
    shown = approach(SPEC, [], None, 80)
    assert [(one.label, one.met) for one in (shown.compliance, shown.reuse)] == [("not measured", None)] * 2


def test_an_approved_spec_is_reused_but_is_no_standard():
    shown = approach(SPEC, standards_of(SPEC, "REQ-7"), None, 80)
    assert [pattern.standard.id for pattern in shown.patterns] == [f"REQ-7/FR-00{n}" for n in (1, 2, 3)]
    assert (shown.reuse.value, shown.compliance.value) == (1, None)
