import re
from importlib import import_module
from pathlib import Path

import pytest

from benchmarks.seeded_defects import SAMPLES, clean_findings, defects
from qagpt.documents.checks.rule import Rule
from qagpt.documents.checks.run import CHECKS
from qagpt.documents.kinds import Kind


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_good_document_has_no_error(sample, kind):
    assert [finding for finding in clean_findings(sample, kind) if finding.blocks] == []


@pytest.mark.parametrize("defect", [each for each in defects() if each.rule], ids=lambda each: each.what)
def test_a_defect_is_found_by_its_rule(defect):
    assert defect.rule in {finding.rule for finding in defect.findings()}


def test_the_manual_lists_exactly_the_rules():
    names = ["run", "rule", *(name for names in CHECKS.values() for name in names)]
    modules = [import_module(f"qagpt.documents.checks.{name}") for name in names]
    rules = {each.name for module in modules for each in vars(module).values() if isinstance(each, Rule)}
    manual = (Path(__file__).parents[3] / "docs" / "documents.md").read_text(encoding="utf-8")

    assert set(re.findall(r"(?m)^\| `([a-z\d-]+)` \|", manual)) == rules
