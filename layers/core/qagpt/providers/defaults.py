"""Default models. Their ids age quickly, so they stand only here."""

import re

from qagpt.providers.failures import ProviderSetupError
from qagpt.settings import Settings

BEDROCK_MODEL = "anthropic.claude-sonnet-5-5"
GEMINI_MODEL = "gemini-3.8-flash"
EMBEDDING_MODELS = {
    "local": "Xenova/all-MiniLM-L6-v2",
    "bedrock": "amazon.titan-embed-text-v2:0",
    "gemini": "gemini-embedding-2",
    "gemini-legacy": "gemini-embedding-2",
    "openai": "text-embedding-3-small",
}
# In place of the 3,072 that Gemini gives, since every entry's vector is stored and compared.
GEMINI_DIMENSIONS = 768
THINKING_TOKENS = 8192
EFFORT = "medium"
OPENAI_REASONING_MODELS = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9](?![\d.]*-chat))")
# Earlier ones find a repeated opening by themselves.
OPENAI_BREAKPOINT_MODELS = re.compile(r"gpt-(?:5\.(?:[6-9]|\d\d)|[6-9])")
# Others answer 400 to an effort.
ADAPTIVE_MODELS = re.compile(
    rf"claude-[a-z]+-(?:4-[6-9]|[5-9])(?!\d)|gemini-[3-9]|{OPENAI_REASONING_MODELS.pattern}"
)


def bedrock_model_id(region: str) -> str:
    """The inference profile of the region's own geography, so that tickets stay in it."""
    geography = re.fullmatch(r"(us|eu)-[a-z]+-\d+", region)
    if not geography:
        raise ProviderSetupError(
            f"There is no default Bedrock model for {region}. Set BEDROCK_MODEL_ID to an inference profile "
            f"of your geography, or to global.{BEDROCK_MODEL} if tickets may leave it."
        )
    return f"{geography[1]}.{BEDROCK_MODEL}"


def embedding_model_id(settings: Settings) -> str:
    source = "local" if settings.qagpt_embeddings == "local" else settings.llm_provider
    return settings.qagpt_embedding_model_id.strip() or EMBEDDING_MODELS.get(source, "")


def thinking_tokens(settings: Settings, default: int = THINKING_TOKENS) -> int:
    """Services count a model's thinking against the output limit, and our budgets don't."""
    return default if settings.qagpt_thinking_tokens is None else settings.qagpt_thinking_tokens


def effort(settings: Settings, model_id: str) -> str:
    """How hard the model should think, or "" to say nothing. Left alone, it may think up to its limit."""
    chosen = settings.qagpt_effort or (EFFORT if ADAPTIVE_MODELS.search(model_id) else "off")
    return "" if chosen == "off" else chosen
