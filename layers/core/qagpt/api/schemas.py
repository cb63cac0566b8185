"""The API's requests and replies."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from qagpt.diagnosis import Diagnosis
from qagpt.providers.call import Usage
from qagpt.results import RunVerdict, Step
from qagpt.store.records import AuditEntry, Run, Status, Version
from qagpt.store.variables import VALUE_CHARS

BASE64 = r"^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"


class NewRun(BaseModel):
    """A ticket's title and description, or a suite."""

    model_config = ConfigDict(extra="forbid")

    title: str = Field(default="", max_length=1000)
    description: str = Field(default="", description="Markdown.")
    files: dict[str, Annotated[str, Field(pattern=BASE64)]] = Field(
        default={}, description="The files that the ticket names, in base64, by their paths."
    )
    suite: dict[str, Any] | None = None
    base_url: str = Field(default="", description="Must be on the team's allow-list.")
    domain: str = ""
    project: str = Field(default="", description="A project of the team's profile.")
    prove: bool | None = None
    revises: str = Field(default="", description="The run whose ticket this one changes.")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        return {name: value for name, value in body.items() if value is not None}


class Rerun(BaseModel):
    base_url: str = Field(default="", description="Another address, which must be on the team's allow-list.")


class Started(BaseModel):
    run_id: str


class RunSummary(BaseModel):
    run_id: str
    title: str
    req_id: str
    domain: str
    status: Status
    stage: str
    verdict: RunVerdict | None
    cost_usd: float | None = Field(description="Null when a model's price is unknown.")
    usage: Usage
    waiting_for: list[str]
    revises: str
    rerun_of: str
    error: str
    retrying: str = Field(description="The model service's last error, while its stage is being tried again.")
    delivery_url: str
    delivery_error: str
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, run: Run) -> "RunSummary":
        return cls(**run.model_dump(), stage=run.stage, cost_usd=run.usage.cost_usd)


class RunDetail(RunSummary):
    versions: list[Version]
    audit: list[AuditEntry]
    warnings: list[str]


class RunPage(BaseModel):
    runs: list[RunSummary]
    next: str | None = Field(description="Send it as `next` for the following page.")


class ExecutedStep(Step):
    tc_id: str
    row_id: str | None


class Steps(BaseModel):
    steps: list[ExecutedStep]


class Artifact(BaseModel):
    name: str
    size: int
    url: str


class Artifacts(BaseModel):
    artifacts: list[Artifact]


class NewKey(BaseModel):
    name: str = Field(min_length=1, max_length=80)
    team: str = Field(
        default="", pattern=r"^[A-Za-z0-9_-]{0,40}$", description="For the instance's own key only."
    )


class KeySummary(BaseModel):
    key_id: str
    team: str
    name: str
    revoked: bool
    created_at: datetime


class MadeKey(KeySummary):
    key: str = Field(description="Shown once. Only its hash is stored.")


class Keys(BaseModel):
    keys: list[KeySummary]


class VariableValue(BaseModel):
    value: str = Field(min_length=1, max_length=VALUE_CHARS)


class VariableNames(BaseModel):
    names: list[str]


class RunnerPlatform(BaseModel):
    """What pushed dependencies must be built for."""

    python: str
    platform: str


class TeamSummary(BaseModel):
    team: str
    provider: str
    projects: list[str]
    webhook_secret: str
    runner: RunnerPlatform


class Upload(BaseModel):
    url: str = Field(description="PUT the file here.")


class ContextUploads(BaseModel):
    """Uploads, each named by its SHA-256."""

    project: str = Field(default="", max_length=200)
    context_sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    source_sha256: str = Field(default="", pattern=r"^([0-9a-f]{64})?$", description="The zipped source.")


class WebhookReply(BaseModel):
    run_id: str | None = None
    ignored: str | None = None


class Health(BaseModel):
    status: str


class Checkup(BaseModel):
    checks: list[Diagnosis]
