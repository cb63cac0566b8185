"""The JSON that the model replies with, held to its ranges before it becomes an Analysis or Assessment."""

from functools import cache
from typing import Any

from pydantic import BaseModel, Field, create_model
from pydantic.json_schema import GenerateJsonSchema, SkipJsonSchema

from qagpt.authors.base import Analysis, Assessment
from qagpt.documents.findings import Finding, Severity
from qagpt.documents.kinds import RUBRICS, Files, Kind
from qagpt.errors import InputError
from qagpt.knowledge.bundle import Proposal

MOST_QUESTIONS = 5


class AnalysisReply(Analysis):
    confidence: float = Field(ge=0, le=1)

    def analysis(self, threshold: float, asked_before: int) -> Analysis:
        if self.confidence < threshold and not self.questions:
            raise InputError(f"the confidence is under {threshold}, yet nothing is asked.", "Ask a question.")
        questions = [
            question.model_copy(update={"id": f"Q{number}"})
            for number, question in enumerate(self.questions[:MOST_QUESTIONS], asked_before + 1)
        ]
        return Analysis.model_validate(self.model_dump() | {"questions": questions})


class Remark(BaseModel):
    severity: Severity
    message: str
    remedy: str
    file: str = ""
    line: int = 1

    def finding(self, files: Files) -> Finding:
        """A model's sense of place is loose, and a finding is shown beside its line."""
        file = self.file if self.file in files else next(iter(files))
        line = max(1, min(self.line, len(files[file].splitlines())))
        return Finding(self.severity, "judge", self.message, self.remedy, file, line)


class JudgeReply(BaseModel):
    # Findings come first, so that a model gives its reasons before its points.
    findings: list[Remark] = []
    points: BaseModel
    feedback: str = ""
    # Not asked for, since they repeat the findings, but kept when a model gives them.
    recommendations: SkipJsonSchema[list[str]] = []
    question: str = ""

    def assessment(self, files: Files) -> Assessment:
        findings = [remark.finding(files) for remark in self.findings]
        return Assessment.model_validate(self.model_dump() | {"findings": findings})


@cache
def judge_reply(kind: Kind) -> type[JudgeReply]:
    criteria: dict[str, Any] = {name: (int, Field(ge=0, le=most)) for name, most in RUBRICS[kind].items()}
    fields: dict[str, Any] = {"points": (create_model("Points", **criteria), ...)}
    if kind is Kind.SPEC:
        fields["proposal"] = (Proposal, ...)
    return create_model("Evaluation", __base__=JudgeReply, **fields)


class _Bare(GenerateJsonSchema):
    """A schema is paid for as input, and the prompt already says what each field is."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> dict[str, Any]:
        described = super().model_schema(schema)
        return {key: value for key, value in described.items() if key not in ("title", "description")}


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return shape.model_json_schema(schema_generator=_Bare)
