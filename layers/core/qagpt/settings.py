"""Settings, from the environment. A command first adds .env to it."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SecretStr, ValidationError, model_validator

from qagpt.datamodel import DataModel
from qagpt.environment import AS_JSON, variables
from qagpt.errors import InputError


class Settings(DataModel):
    llm_provider: Literal["rules", "bedrock", "gemini", "gemini-legacy", "openai"] = "rules"
    bedrock_model_id: str = ""
    bedrock_fallback_model_id: str = ""
    bedrock_priced_as: str = ""
    bedrock_prompt_caching: bool = True
    bedrock_guardrail_id: str = ""
    bedrock_guardrail_version: str = "DRAFT"
    gemini_api_key: SecretStr = SecretStr("")
    gemini_model_id: str = ""
    gemini_base_url: str = ""
    openai_base_url: str = ""
    openai_api_key: SecretStr = SecretStr("")
    openai_model_id: str = ""
    # JSON objects by stage name, such as {"write_spec": 12000}.
    qagpt_max_tokens: Annotated[dict[str, int], AS_JSON] = {}
    qagpt_temperature: Annotated[dict[str, float], AS_JSON] = {}
    qagpt_thinking_tokens: int | None = Field(default=None, ge=0)
    qagpt_effort: Literal["", "off", "low", "medium", "high"] = ""
    qagpt_model_timeout_s: float = Field(default=600, gt=0)
    qagpt_max_cost_usd: float | None = Field(default=None, ge=0)
    qagpt_embeddings: Literal["off", "provider", "local"] = "off"
    qagpt_embedding_model_id: str = ""

    team_id: str = Field(default="default", pattern=r"^[A-Za-z0-9_-]{1,40}$")
    qa_confidence_threshold: float = Field(default=0.85, ge=0, le=1)
    max_judge_iterations: int = Field(default=3, ge=1, le=10)
    qagpt_shards_at_once: int = Field(default=4, ge=1, le=40)
    tech_context_path: Path = Path("context_files/tech_context.md")
    codebase_map_path: Path = Path("context_files/codebase_map.md")
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] = "INFO"

    qagpt_chromium: str = ""
    qagpt_reviewers: str = ""
    qagpt_trigger_label: str = "qa-gpt"
    qagpt_api_key: SecretStr = SecretStr("")
    qagpt_webhook_secret: SecretStr = SecretStr("")

    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_scopes: str = "openid email profile"
    oidc_audience: str = ""
    oidc_team_claim: str = "team"
    oidc_team_prefix: str = ""

    github_token: SecretStr = SecretStr("")
    github_api_url: str = "https://api.github.com"
    gitlab_token: SecretStr = SecretStr("")
    gitlab_api_url: str = "https://gitlab.com/api/v4"
    jira_token: SecretStr = SecretStr("")
    jira_email: str = ""
    jira_api_url: str = ""
    testrail_token: SecretStr = SecretStr("")
    testrail_email: str = ""
    testrail_api_url: str = ""

    qagpt_night_concurrency: int = Field(default=2, ge=1, le=40)

    @property
    def has_model(self) -> bool:
        return self.llm_provider != "rules"

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_them(cls, given: dict[str, Any]) -> dict[str, Any]:
        """An empty setting is an unset one, except that an empty trigger label means every ticket."""
        kept = {name: value for name, value in given.items() if value != "" or name == "qagpt_trigger_label"}
        for name in kept.keys() & {"llm_provider", "qagpt_effort", "qagpt_embeddings", "log_level"}:
            text = kept[name].strip()
            kept[name] = text.upper() if name == "log_level" else text.lower()
        return kept


def load_settings() -> Settings:
    try:
        return Settings.model_validate(variables())
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0]).upper()
        raise InputError(
            f"{name} is not valid: {problem['msg'].removeprefix('Value error, ')}.",
            "Correct it in the environment or in .env.",
        ) from None
