"""The sentences in which Gherkin carries examples. Each is written and read from the same template."""

import re
from dataclasses import dataclass
from functools import cache

from qagpt.notation.steps import ACTIONS, StepLine
from qagpt.runtime.verbs import VERBS

APPLICATION = "the application is running"
CODE = "the code under test can be imported"
SECRET = "the environment provides {}"
FROM_SIGN_IN = "signing in gives {}"
SIGNED_OUT = "nobody is signed in"
AS_ROLE = "the user is signed in as {}"
SETUP = "this set-up runs before each scenario"
CLEANUP = "this clean-up runs after each scenario, even a failed one"

SENDS = "the client sends {} {}"
SENT_AS = "it is sent as {}"
REPEATED = "it is repeated until the response is as expected, within {}"
REQUEST_HEADER = 'the request header {} is "{}"'
REQUEST_BODY = "the request body is:"
STATUS = "the response status is {}"
RESPONSE_HEADER = 'the response header {} is "{}"'
RESPONSE_JSON = "the response body matches:"
RESPONSE_TEXT = "the response body contains:"
# The slot of each takes a matcher's wording, such as "above 0".
RESPONSE_HEADER_IS = "the response header {} is {}"
RESPONSE_BODY_IS = "the response body is {}"
RESPONSE_LACKS = "the response body does not contain {}"
RESPONSE_FILE = "the response body has the bytes of the file {}"

# Each of these ends in `text` on the same line, or in a colon and a doc string.
RUNS = "the code runs"
RESULT = "the result is"
RAISES = "it raises"
NO_ERROR = "nothing is raised"

# A browser step's own sentence is in the table of verbs. Its region follows.
REGION = '{} within "{}"'
# For a step whose own words would be mistaken for the sentence's.
VERBATIM_STEP = "the user follows this step:"


@dataclass(frozen=True)
class Sentence:
    text: str
    is_outcome: bool = False
    doc_string: str | None = None
    media_type: str = ""


def slots(template: str, text: str) -> tuple[str, ...] | None:
    """What the text has in the template's slots, or None when it is another sentence."""
    found = _pattern(template).fullmatch(text)
    return found.groups() if found else None


def step_sentence(step: StepLine) -> str:
    template = step.verb.sentence + (step.verb.optionally if step.value else "")
    text = template.format(*([step.target] if step.verb.target else []), step.value)
    return REGION.format(text, step.region) if step.region else text


def step_in(text: str, line: int = 0) -> StepLine | None:
    """The browser step that the sentence says, if any."""
    for sentence, region in filter(None, (slots(REGION, text), (text, ""))):
        for verb in (VERBS[action] for action in ACTIONS):
            for template in (verb.sentence + verb.optionally, verb.sentence):
                if (found := slots(template, sentence)) is not None:
                    target, value, *_ = (*([] if verb.target else [""]), *found, "")
                    return StepLine(verb.name, target, value, region, line)
    return None


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile("(.*?)".join(map(re.escape, template.split("{}"))), re.IGNORECASE)
