"""A deployment's settings, QA-GPT's own and the stacks', from CDK's context. The shell has no say."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import to_json

from qagpt.errors import InputError
from qagpt.settings import Settings
from qagpt.sign_on.setup import check_settings
from qagpt.state import DAY_S, Limits
from qagpt_stacks.names import Names

SECRETS = {name for name, field in Settings.model_fields.items() if field.annotation is SecretStr}
LOCAL_ONLY = {"tech_context_path", "codebase_map_path", "qagpt_chromium"}
REMEDY = "Correct it in cdk.json, or after -c. docs/deploying.md lists the settings."


def _split(value: object) -> object:
    """After -c, a list can only be written as text."""
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


Listed = BeforeValidator(_split)
Address = Annotated[
    str, StringConstraints(pattern=r"^[^@\s<>]+@[^@\s<>]+\.\w+$", to_lower=True, strip_whitespace=True)
]
Subnet = Annotated[str, StringConstraints(pattern=r"^subnet-[0-9a-f]{8,17}$")]
SecurityGroup = Annotated[str, StringConstraints(pattern=r"^sg-[0-9a-f]{8,17}$")]
ADDRESSES: TypeAdapter[list[str]] = TypeAdapter(Annotated[list[Address], Listed])


class Deployment(Settings):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    # Without hyphens, so that no environment's names start with another's.
    environment: str = Field(default="dev", pattern=r"^[a-z][a-z0-9]{0,15}$")
    # CDK fills this in from the AWS profile, where it is not set.
    region: str = Field(default="", pattern=r"^([a-z]+-)+\d+$|^$")
    other_reviewers: Annotated[list[Address], Listed] = []
    operators: Annotated[list[Address], Listed] = []

    python: Annotated[Literal["3.11", "3.12", "3.13", "3.14"], BeforeValidator(str)] = "3.13"
    architecture: Literal["x86_64", "arm64"] = "x86_64"
    browser_runner: bool = False
    runner_subnets: Annotated[list[Subnet], Listed] = []
    runner_security_groups: Annotated[list[SecurityGroup], Listed] = []

    remind_after_days: int = Field(default=Limits().remind_after_s // DAY_S, ge=1)
    # An execution's history holds 25,000 events, and a waiting gate adds about 25 a day.
    expire_after_days: int = Field(default=Limits().expire_after_s // DAY_S, ge=1, le=60)
    requests_per_second: int = Field(default=20, ge=1)
    daily_spend_alarm_usd: float = Field(default=50, gt=0)
    api_log_role: bool = True

    @field_validator("qagpt_reviewers", mode="before")
    @classmethod
    def _addresses(cls, value: object) -> str:
        return ",".join(ADDRESSES.validate_python(value))

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        check_settings(self)
        if bool(self.runner_subnets) != bool(self.runner_security_groups):
            raise InputError("A VPC needs both runner_subnets and runner_security_groups.", REMEDY)
        if self.remind_after_days >= self.expire_after_days:
            raise InputError("remind_after_days must be less than expire_after_days.", REMEDY)
        if self.qagpt_embeddings == "local":
            raise InputError("Lambda has no local model. Set QAGPT_EMBEDDINGS to provider.", REMEDY)
        if self.qagpt_embeddings == "provider" and self.llm_provider == "rules":
            raise InputError("QAGPT_EMBEDDINGS=provider needs an LLM_PROVIDER other than rules.", REMEDY)
        if self.llm_provider == "openai" and not self.openai_model_id:
            raise InputError("LLM_PROVIDER=openai needs OPENAI_MODEL_ID.", REMEDY)
        return self

    @property
    def names(self) -> Names:
        return Names(self.environment)

    @property
    def subscribers(self) -> list[str]:
        return sorted({*ADDRESSES.validate_python(self.qagpt_reviewers), *self.other_reviewers})

    @property
    def variables(self) -> dict[str, str]:
        """Those of QA-GPT's own settings that were given, as environment variables."""
        given = self.model_dump(include=self.model_fields_set & set(Settings.model_fields), exclude_none=True)
        return {
            name.upper(): value if isinstance(value, str) else to_json(value).decode()
            for name, value in given.items()
        }


def read_deployment(context: Mapping[str, Any]) -> Deployment:
    """Settings at the top of the context, such as those after -c, win over the environment's own."""
    given = _ours(context)
    blocks = given.pop("environments", None) or {}
    if not (isinstance(blocks, dict) and all(isinstance(block, dict) for block in blocks.values())):
        raise InputError('"environments" must give each environment\'s settings.', 'Write {"dev": {...}}.')
    name = given.get("environment", Deployment.model_fields["environment"].default)
    if blocks and name not in blocks:
        raise InputError(f'There is no environment "{name}".', 'Add it under "environments" in cdk.json.')
    given = _ours(blocks.get(name, {})) | given
    for setting in given:
        _refuse_misplaced(setting)
    try:
        return Deployment(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{problem['loc'][0]} can't be {problem['input']!r}: {problem['msg']}.", REMEDY
        ) from None


def _ours(context: Mapping[str, Any]) -> dict[str, Any]:
    """CDK's own keys all have punctuation in them."""
    named = {key: key.lower().replace("-", "_") for key in context}
    return {
        name: context[key]
        for key, name in named.items()
        if key.isidentifier() or name in Deployment.model_fields
    }


def _refuse_misplaced(setting: str) -> None:
    if setting in SECRETS:
        raise InputError(
            f"{setting.upper()} is a secret, and the template would show it.",
            "Put it in Secrets Manager, as docs/deploying.md describes.",
        )
    if setting in LOCAL_ONLY:
        raise InputError(f"{setting.upper()} names a local file, which Lambda doesn't have.", "Remove it.")
    if setting not in Deployment.model_fields:
        similar = get_close_matches(setting, Deployment.model_fields, n=1)
        raise InputError(f"{setting} is not a setting.", f"Did you mean {similar[0]}?" if similar else REMEDY)
