"""Where this instance's resources are. The stacks and the local runtime set them."""

from typing import Annotated

from qagpt.datamodel import DataModel
from qagpt.environment import AS_JSON, variables
from qagpt.state import Limits

_LIMITS = Limits.model_fields


class Wiring(DataModel):
    environment: str = "local"
    table: str = ""
    bucket: str = ""
    topic_arn: str = ""
    machine_arn: str = ""
    runner_function: str = ""
    deliver_function: str = ""
    runner_has_browser: bool = True
    # Lambda returns 6 MB. 0 is no limit.
    largest_reply_bytes: int = 6_000_000
    # The address of the API, or the SSM parameter that holds it: the API is created after the gates.
    public_url: str = ""
    public_url_parameter: str = ""
    # Secrets Manager ids. Each secret is a JSON object of settings, such as {"GEMINI_API_KEY": "..."}.
    secrets: Annotated[list[str], AS_JSON] = []
    allow_loopback: bool = False
    # Whether mail is shown at /inbox in place of being sent.
    has_inbox: bool = False
    # Further addresses of this instance, which tests may never call.
    own_urls: Annotated[list[str], AS_JSON] = []
    gate_wait_s: int = _LIMITS["wait_s"].default
    gate_remind_after_s: int = _LIMITS["remind_after_s"].default
    gate_expire_after_s: int = _LIMITS["expire_after_s"].default

    @property
    def night_machine_arn(self) -> str:
        return f"{self.machine_arn}-night"

    def variables_prefix(self, team: str) -> str:
        return f"qagpt/{self.environment}/vars/{team}/"


def load_wiring(**given: object) -> Wiring:
    return Wiring.model_validate({**variables("qagpt_"), **given})
