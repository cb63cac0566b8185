"""Acceptance criteria that a Jira issue keeps in a field of their own."""

import re
from dataclasses import dataclass

from qagpt.markdown.syntax import EXAMPLE_LANGUAGES, heading_in, pieces
from qagpt.notation.sections import Role, role_of

# As the profile's jira_criteria_field: no field holds criteria.
NO_FIELD = "none"
_SCENARIO = re.compile(r"(?is)\bgiven\b.{1,2000}?\bthen\b")
# An item of a list has to be words: labels and sprints come as lists too.
_DEMAND = re.compile(r"(?im)^\s*(-|\d+\.) \S{1,30} \S|\b(must|shall|should)\b")
_REMEDY = "To read it, name it as jira_criteria_field in the profile."


@dataclass(frozen=True)
class TextField:
    key: str
    # Empty where the payload gives no names, as a webhook's doesn't.
    name: str
    markdown: str


def with_criteria(description: str, fields: list[TextField], chosen: str) -> str:
    """The description, followed by the criteria. A field that may hold some, and is not read, is named."""
    read = [field for field in fields if _holds_criteria(field, chosen)]
    unread = [] if read or chosen.casefold() == NO_FIELD else fields
    criteria = [field.markdown for field in read]
    # Nothing says what such a field is for, so its examples can't be run, and must not be passed over.
    doubtful = [field for field in unread if not field.name and _has_scenario(field.markdown)]
    criteria += [
        f"- The criteria in Jira's field {field.key} hold. It was not read. {_REMEDY}" for field in doubtful
    ]
    notes = [
        f"Jira's field {field.name or field.key} was not read. {_REMEDY}"
        for field in unread
        if field not in doubtful and not field.name and _DEMAND.search(field.markdown)
    ]
    parts = _joined(description, criteria) if criteria else [description]
    return "\n\n".join(filter(None, [*parts, *(["## Notes", *notes] if notes and description else [])]))


def _holds_criteria(field: TextField, chosen: str) -> bool:
    is_chosen = bool(chosen) and chosen.casefold() in (field.key.casefold(), field.name.casefold())
    return is_chosen or (chosen.casefold() != NO_FIELD and role_of(field.name or field.key) is Role.CRITERIA)


def _has_example(markdown: str) -> bool:
    return any(fence and fence.language in EXAMPLE_LANGUAGES for _, fence in pieces(markdown))


def _has_scenario(markdown: str) -> bool:
    return _has_example(markdown) or bool(_SCENARIO.search(markdown))


def _joined(description: str, criteria: list[str]) -> list[str]:
    """What were criteria in the description alone must stay so beside the new heading."""
    lines = [text for text, fence in pieces(description) if not fence]
    roles = {role_of(found[1]) for found in map(heading_in, lines) if found}
    roles |= {role_of(line) for line in lines if len(line) < 40} & {Role.CRITERIA, Role.REQUIREMENTS}
    is_requirements = Role.REQUIREMENTS in roles and Role.CRITERIA not in roles
    heading = "## Requirements" if is_requirements else "## Acceptance criteria"
    opening = [heading] if not roles and _has_example(description) else []
    return [*opening, description, *(part for text in criteria for part in (heading, text))]
