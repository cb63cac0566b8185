"""What the spec gate shows beside a spec: how it stands to the team's library."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from qagpt.datamodel import DataModel
from qagpt.knowledge.bundle import Proposal, Standard
from qagpt.knowledge.matching import ADAPT, COMBINE, Match, contradicts, match, share_mentioned, similarity
from qagpt.knowledge.meanings import Meanings

if TYPE_CHECKING:
    from qagpt.documents.spec import Requirement

COMPLIANCE_THRESHOLD = 0.95
REUSE_THRESHOLD = 0.80
QUALITY_THRESHOLD = 0.90
# A standard applies once the requirements use this much of its wording.
APPLICABLE_SHARE = 0.5


class Measure(DataModel):
    # None when there was nothing to measure against.
    value: float | None
    threshold: float

    @property
    def met(self) -> bool | None:
        return None if self.value is None else self.value >= self.threshold

    @property
    def label(self) -> str:
        return "not measured" if self.value is None else f"{self.value:.0%}"


class Pattern(Match):
    """One of the spec's requirements, with the closest entry of the library."""

    requirement: str
    text: str


class Coverage(DataModel):
    standard: Standard
    covered_by: list[str]


class Approach(DataModel):
    proposal: Proposal | None
    patterns: list[Pattern]
    # The standing requirements that apply to this spec.
    standards: list[Coverage]
    compliance: Measure
    reuse: Measure
    quality: Measure


def approach(
    spec_text: str,
    library: list[Standard],
    proposal: Proposal | None,
    judge_score: int,
    meanings: Meanings | None = None,
) -> Approach:
    from qagpt.documents.spec import parse_spec

    requirements = parse_spec(spec_text).requirements
    if meanings:
        meanings.consider(requirement.text for requirement in requirements)
    patterns = [
        Pattern(requirement=r.id, text=r.text, **dict(match(r.text, library, meanings))) for r in requirements
    ]
    standards = [
        Coverage(standard=standard, covered_by=[r.id for r in requirements if _covers(r, standard)])
        for standard in library
        if standard.standing and _applies(standard, requirements)
    ]
    reused = [pattern.standard is not None for pattern in patterns] if library else []
    return Approach(
        proposal=proposal,
        patterns=patterns,
        standards=standards,
        compliance=_share([bool(one.covered_by) for one in standards], COMPLIANCE_THRESHOLD),
        reuse=_share(reused, REUSE_THRESHOLD),
        quality=Measure(value=judge_score / 100, threshold=QUALITY_THRESHOLD),
    )


def _applies(standard: Standard, requirements: list[Requirement]) -> bool:
    everything = " ".join(requirement.text for requirement in requirements)
    return (
        share_mentioned(standard.text, everything) >= APPLICABLE_SHARE
        or _cites(everything, standard)
        or any(similarity(requirement.text, standard.text) >= COMBINE for requirement in requirements)
    )


def _covers(requirement: Requirement, standard: Standard) -> bool:
    restates = _cites(requirement.text, standard) or share_mentioned(standard.text, requirement.text) >= ADAPT
    return restates and not contradicts(_without_citation(requirement.text, standard), standard.text)


def _cites(text: str, standard: Standard) -> bool:
    return standard.id in text and _without_citation(text, standard) != text


def _without_citation(text: str, standard: Standard) -> str:
    return re.sub(rf"(?<![\w-]){re.escape(standard.id)}(?!\w)", "", text)


def _share(outcomes: list[bool], threshold: float) -> Measure:
    return Measure(value=sum(outcomes) / len(outcomes) if outcomes else None, threshold=threshold)
