"""The words that ask for a named flow: as a person writes them, and as the spec and the Gherkin do."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from qagpt.notation.examples import Given
from qagpt.notation.variables import name_of, names_in

_STATED = re.compile(r'(?i)the flow "([^"\n]+)"(?: has run)?(?:, giving ((?:[`, ]|and |\{\{[^{}\n]+\}\})+))?')
_BRACKETED = re.compile(r"(?i) ?\(given:? ([^()\n]{1,300})\)")
_CLAUSE = re.compile(r"(?i)\b(given|and|when|then)\b[*_:]*")
_ENDS_A_NAME = re.compile(r"(?i)[,.;:()\n]|\b(?:and|when|then)\b|\Z")
LONGEST_NAME = 120

# What each flow gives, by its name as `name_of` spells it.
Known = Mapping[str, Given]


def sentence_for(given: Given, quote: str = "") -> str:
    names = [f"{quote}{{{{{name}}}}}{quote}" for name in given.provides]
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    return f'the flow "{given.name}" has run' + (listed and f", giving {listed}")


def stated_in(text: str, line: int = 0) -> list[Given]:
    """A document says what each flow gives, so it can be read without the profile."""
    return [Given(found[1], tuple(names_in(found[2] or "")), line) for found in _STATED.finditer(text)]


def asked_in(text: str, known: Known, line: int = 0) -> list[Given]:
    """With those that no flow answers to, where the words can only have meant one."""
    names = [each.name for each in stated_in(text)]
    text = _STATED.sub("", text)
    for found in _BRACKETED.finditer(text) if known else ():
        names += _names_after_given(f"given {found[1]}", known, is_meant=True)
    names += _names_after_given(_BRACKETED.sub("", text), known, is_meant=False) if known else []
    found_flows = (known.get(name_of(name), Given(name)) for name in names)
    return list(dict.fromkeys(Given(each.name, each.provides, line) for each in found_flows))


def listed_in(preconditions: str, known: Known, line: int) -> list[Given]:
    """Among preconditions, a line that is just a flow's name needs no "Given"."""
    bare = (re.sub(r"^[\s>*•-]*(\d+[.)])?", "", each) for each in preconditions.split("\n"))
    lines = (f"Given {each}" if name_of(each) in known else each for each in bare)
    return asked_in("\n".join(lines), known, line) if known else []


def without_brackets(text: str, known: Known) -> str:
    """A criterion's title, less its "(given ...)". The spec names the flow in the Given clause."""
    return (_BRACKETED.sub("", text).strip() or text) if known else text


def _names_after_given(text: str, known: Known, is_meant: bool) -> Iterator[str]:
    in_given, read_to = False, 0
    for clause in _CLAUSE.finditer(text):
        keyword = clause[1].lower()
        if clause.start() < read_to:
            continue
        in_given = keyword == "given" or (in_given and keyword == "and")
        rest = text[clause.end() : clause.end() + LONGEST_NAME + 10]
        # A name may itself hold an "and", so the longest is tried first.
        openings = [rest[: end.start()] for end in _ENDS_A_NAME.finditer(rest)] if in_given else []
        if name := next((each for each in reversed(openings) if name_of(each) in known), ""):
            read_to = clause.end() + len(name)
            yield name
        elif openings and (is_meant or _is_a_slip(name_of(openings[0]), known)):
            yield openings[0].strip(" *_`")


def _is_a_slip(name: str, known: Known) -> bool:
    """Of a letter or two. "A repository with no members" is other prose than "... two members"."""
    for close in get_close_matches(name, known, n=1, cutoff=0.85):
        words, others = name.split("_"), close.split("_")
        pairs = [(word, other) for word, other in zip(words, others, strict=False) if word != other]
        is_misspelt = all(get_close_matches(word, [other], cutoff=0.75) for word, other in pairs)
        is_opposite = any(word.endswith(other) or other.endswith(word) for word, other in pairs)
        return len(words) == len(others) and is_misspelt and not is_opposite
    return False
