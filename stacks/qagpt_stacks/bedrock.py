"""Permission to call the configured Bedrock models, and no other."""

from collections.abc import Iterator

from aws_cdk import Aws

from qagpt.providers.bedrock_models import BedrockModel, bedrock_models
from qagpt.providers.defaults import embedding_model_id
from qagpt.settings import Settings
from qagpt_stacks.names import arn
from qagpt_stacks.roles import Grant


def bedrock_grants(settings: Settings, region: str) -> Iterator[Grant]:
    for model in bedrock_models(settings, region or "an unknown region"):
        yield from _calling(model)
    if guardrail := settings.bedrock_guardrail_id:
        resource = guardrail if guardrail.startswith("arn:") else arn("bedrock", f"guardrail/{guardrail}")
        yield Grant("bedrock", ["ApplyGuardrail"], [resource])


def embedding_grants(settings: Settings) -> Iterator[Grant]:
    if settings.qagpt_embeddings == "provider":
        name = embedding_model_id(settings)
        yield from _calling(BedrockModel(name, name.rpartition("/")[2]))


def _calling(model: BedrockModel) -> Iterator[Grant]:
    called = model.called
    if not called.startswith("arn:"):
        profile = arn("bedrock", f"inference-profile/{called}")
        called = profile if model.is_profile else _model(Aws.REGION, called)
    yield Grant("bedrock", ["InvokeModel"], [called, arn("bedrock", "project/default")])
    if model.is_profile:
        yield Grant(
            "bedrock",
            ["InvokeModel"],
            [_model("*", model.base or "*")],
            {"StringEquals": {"bedrock:InferenceProfileArn": called}},
            why_wildcard="The profile chooses the region, and the condition allows only calls through it.",
        )


def _model(region: str, model_id: str) -> str:
    return f"arn:{Aws.PARTITION}:bedrock:{region}::foundation-model/{model_id}"
