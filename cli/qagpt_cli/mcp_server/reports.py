"""A report as an agent needs it."""

from typing import Any

from qagpt.results import CaseResult, Report

_PICTURES_AND_STEPS: dict[str, Any] = {
    "steps": True,
    "rca": {"evidence": {"screenshot_jpeg_base64"}},
    "heals": {"__all__": {"before_jpeg_base64", "after_jpeg_base64"}},
}


def brief(report: Report) -> dict[str, Any]:
    """The fields of verdict.report.json that hold something, without what would flood a model's context."""
    whole = report.model_dump(mode="json", exclude={"tests", "metrics"}, exclude_defaults=True)
    return whole | {"tests": list(map(_brief_test, report.tests))}


def _brief_test(test: CaseResult) -> dict[str, Any]:
    said = test.model_dump(mode="json", exclude=_PICTURES_AND_STEPS, exclude_defaults=True)
    return said | {"proof": test.proof}
