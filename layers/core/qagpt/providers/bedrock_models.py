"""The Bedrock models that the settings name, each by its id, an inference profile or an ARN."""

import re
from dataclasses import dataclass

from qagpt.providers.defaults import bedrock_model_id
from qagpt.settings import Settings

# An inference profile is a geography and then a model, such as us.vendor.model.
NAME = re.compile(r"(?P<geography>(?:global|apac|us-gov|[a-z]{2})\.)?(?P<model>[\w-]+\..+)")


@dataclass(frozen=True)
class BedrockModel:
    called: str
    # An application profile's ARN, like a provisioned model's, doesn't tell which model it is.
    priced_as: str

    @property
    def base(self) -> str:
        """The foundation model's id, if it is known."""
        name = NAME.fullmatch(self.priced_as)
        return name["model"] if name else ""

    @property
    def is_profile(self) -> bool:
        name = NAME.fullmatch(self.called)
        return "inference-profile/" in self.called or bool(name and name["geography"])


def bedrock_models(settings: Settings, region: str) -> list[BedrockModel]:
    """The chosen one, and then any fallback."""
    chosen = settings.bedrock_model_id.strip() or bedrock_model_id(region)
    named = [(chosen, settings.bedrock_priced_as.strip()), (settings.bedrock_fallback_model_id.strip(), "")]
    return [BedrockModel(name, priced_as or name.rpartition("/")[2]) for name, priced_as in named if name]
