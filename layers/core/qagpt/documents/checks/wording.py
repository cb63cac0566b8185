"""Words that promise something without saying what."""

import re

from qagpt.documents.checks.rule import Rule
from qagpt.documents.values import values_in

UNOBSERVABLE = Rule("then-observes-nothing", "error", "Say what is seen: a status, a value or a message.")

_VAGUE = re.compile(
    r"\b(appropriate(ly)?|adequate(ly)?|proper(ly)?|correctly|graceful(ly)?|quick(ly)?|fast|prompt(ly)|timely"
    r"|reasonabl[ey]|acceptabl[ey]|suitabl[ey]|sensibl[ey]|efficient(ly)?|user[- ]friendly|intuitive(ly)?"
    r"|eas(y|ily)|seamless(ly)?|robust(ly)?|scalable|performant|smoothly|meaningful|helpful|and so on|etc"
    r"|as (expected|intended|needed|necessary)|(if|where|when) (possible|applicable|necessary)|works? well"
    r"|too (long|many|large)|several|a few|TB[DC])\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    r'"[^"\n]{0,500}"|“[^“”\n]{0,500}”|`[^`\n]{0,500}`|Too Many Requests|Not Acceptable|Too Large'
)
_FILLER = """
it is are be was should must will the a an all everything this that test tests scenario system feature app
application service api operation request action result results outcome response behaviour behavior i we
user see sees get gets verify check and as to expected intended work works worked pass passes succeed
succeeds successful successfully fine ok okay good well correct correctly properly appropriately right done
happens happen something behave behaves respond responds handled handles goes looks wrong nothing
"""
_FILLER_WORDS = frozenset(_FILLER.split())


def vague_terms(text: str) -> list[str]:
    return [match[0] for match in _VAGUE.finditer(_QUOTED.sub(" ", text))]


def is_concrete(text: str) -> bool:
    return "`" in text or any(values_in(text))


def observes_nothing(outcome: str) -> bool:
    """Whether an outcome says no more than "it works as expected"."""
    return not is_concrete(outcome) and _FILLER_WORDS.issuperset(re.findall(r"\w+", outcome.lower()))
