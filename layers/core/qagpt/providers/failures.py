"""What a model service's refusals mean, and what to do about each."""

from dataclasses import dataclass, field, replace

from pydantic import SecretStr

from qagpt.errors import QaGptError, ThrottledError, TransientError

TRANSIENT_STATUSES = {408, 409, 424}
DETAIL_LENGTH = 300


class ProviderSetupError(QaGptError):
    """A setting is missing, or the service doesn't accept the credentials or the model."""


class QuotaExhaustedError(QaGptError):
    """Waiting a few minutes won't help. The run can be resumed once there is quota."""


class RequestRefusedError(QaGptError):
    """The service won't take this request, however often it is sent."""


@dataclass(frozen=True)
class Service:
    """A model service, in the words that its errors use."""

    name: str
    credentials: str
    model_setting: str
    key: str = field(default="", repr=False)
    limits: str = "the QAGPT_MAX_TOKENS, QAGPT_THINKING_TOKENS, QAGPT_EFFORT and QAGPT_TEMPERATURE in force"

    @property
    def embedding(self) -> "Service":
        return replace(self, model_setting="QAGPT_EMBEDDING_MODEL_ID", limits="embeddings of text")

    def failure(self, status: int, detail: str, *, out_of_quota: bool = False) -> QaGptError:
        if self.key:
            detail = detail.replace(self.key, "[key]")
        said = f"HTTP {status}: {' '.join(detail.split())[:DETAIL_LENGTH]}"
        if out_of_quota:
            return QuotaExhaustedError(
                f"The quota at {self.name} is used up ({said}). Raise it or wait for it, then resume the run."
            )
        if status == 429:
            return ThrottledError(f"{self.name} is limiting the rate of calls ({said}).")
        if status in TRANSIENT_STATUSES or status >= 500:
            return TransientError(f"{self.name} is busy or failing ({said}).")
        if status == 401:
            # The service's own words are left out, since some quote a part of the key.
            return ProviderSetupError(f"{self.name} refused the credentials. Check {self.credentials}.")
        if status in (403, 404):
            return ProviderSetupError(
                f"{self.name} gave no access to the model ({said}). "
                f"Check {self.model_setting} and {self.credentials}."
            )
        return RequestRefusedError(
            f"{self.name} refused the request ({said}). Check {self.model_setting}, and that the model "
            f"allows {self.limits}."
        )

    def unreachable(self) -> TransientError:
        return TransientError(
            f"{self.name} could not be reached, or did not answer in time. "
            "Check its address, or raise QAGPT_MODEL_TIMEOUT_S."
        )


def required(value: str, setting: str, what: str) -> str:
    if not value.strip():
        raise ProviderSetupError(f"{setting} is not set. Set it to {what}, in the environment or in .env.")
    return value.strip()


def required_key(key: SecretStr, setting: str) -> str:
    value = required(key.get_secret_value(), setting, "your API key")
    if not (value.isascii() and value.isprintable()):
        raise ProviderSetupError(f"{setting} holds a character that no key has. Copy the key again.")
    return value
