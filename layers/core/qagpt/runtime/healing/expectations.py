"""What an assertion expects through its locator. The plugin heals none of it, and no patch may change it."""

from __future__ import annotations

import re

# These look at a control that the locator only has to find, so its label is not what they check.
CONTROL_MATCHERS = {
    "to_be_checked",
    "to_be_disabled",
    "to_be_editable",
    "to_be_enabled",
    "to_be_focused",
    "to_have_value",
    "to_have_values",
}
_QUOTED = "\"[^\"]*\"|'[^']*'"
_WORDS = re.compile(
    "|".join(
        [
            rf"(?:text\(\)|normalize-space\(\.?\)|text|text-is|text-matches|label)\s*[=(,]\s*({_QUOTED}|[^>]+)",
            rf"(?:role=\w+(?:\[[^]]*\])*?\[name|\b(?:alt|title|placeholder|value))\W?=({_QUOTED}|[^]]+)",
            rf"(?:contains\(\s*\.\s*,|\[\.\s*=|\"name\":|^)\s*({_QUOTED})",
        ]
    )
)
_STATE = re.compile(
    r"(?<![a-z])(?:(?:in|un|dis|en)?(?:active|checked|selected|abled|valid|read|paid|locked|published|available)|"
    r"completed?|done|pending|open|closed|expanded|collapsed|current|pressed|success|error|warning|danger|"
    r"failed|approved|rejected|online|offline|empty|visible|hidden)(?![a-z])",
    re.IGNORECASE,
)


def words_in(selector: str) -> set[str]:
    """The text that a CSS, XPath or Playwright selector asks for."""
    return {(match[1] or match[2] or match[3]).strip("\"' ") for match in _WORDS.finditer(selector)}


def states_in(selector: str) -> set[str]:
    """`li.completed` says how the item is, and not only where."""
    return {state.lower() for state in _STATE.findall(selector)}
