import pytest

from tests.conformance.cases import CASES, report_of, served

# For each case, None if it passes, or else some words of its failure.
SUITES = {
    "shop/must-fail.csv": {
        "F-1": "the browser shows its own error page",
        "F-2": "Unpaid",
        "F-3": 'Expected no "Traceback"',
        "F-4": "Send invoice for approval",
    },
    "shop/must-pass.csv": {"P-1": None, "P-2": None},
    "toasts/suite.json": {
        "TOAST_1": None,
        "TOAST_2": 'raised the message "Upload refused',
        "TOAST_3": "Change stored",
    },
    "virtual-list/suite.json": {
        **dict.fromkeys(["VIRT_1", "VIRT_2", "VIRT_3", "VIRT_5"]),
        "VIRT_4": 'Expected no "Crate 60"',
    },
    "native-dialogs/suite.json": {
        **dict.fromkeys(["DLG_1", "DLG_3", "DLG_4"]),
        "DLG_2": "A native dialog said",
    },
}


@pytest.mark.parametrize("name", SUITES)
def test_a_suite_gives_what_a_person_would_say(name, tmp_path):
    file, expected = CASES / name, SUITES[name]
    with served(CASES if name.startswith("shop") else file.parent) as url:
        tests = report_of("suite", file, "--timeout", 4, url=url, out=tmp_path)["tests"]
    notes = {test["tc_id"]: test["rca"] and test["rca"]["notes"] for test in tests}
    verdicts = {test["tc_id"]: test["verdict"] for test in tests}
    assert verdicts == {case: "fail" if words else "pass" for case, words in expected.items()}, notes
    for case, words in expected.items():
        assert not words or words in notes[case]
