"""What every check is made of: the rules that it enforces, and what it holds a document against."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from qagpt.documents.context import CheckContext
from qagpt.documents.findings import Finding, Severity
from qagpt.documents.kinds import Kind
from qagpt.documents.markdown import Block, Sections, read_blocks
from qagpt.documents.parsing import Documents
from qagpt.documents.source import normalised
from qagpt.documents.values import Haystack

Findings = Iterator[Finding]

_LONGEST_LIST = 5


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    remedy: str

    def at(self, file: str, line: int, message: str, *, sure: bool = True) -> Finding:
        """A false error makes a good draft loop, so a finding that may be wrong is only a warning."""
        return Finding(self.severity if sure else "warning", self.name, message, self.remedy, file, line)


MISSING_SECTION = Rule(
    "missing-section", "error", 'Add it. If the ticket doesn\'t inform it, say "Not stated in the ticket".'
)
EMPTY_SECTION = Rule("empty-section", "warning", 'Fill it in, or say "Not stated in the ticket".')


class Basis(Documents):
    """The context, with the approved documents that come before the one being checked."""

    def __init__(self, kind: Kind, context: CheckContext, names_cases: bool) -> None:
        self._earlier = {each: files for each, files in context.approved.items() if each in kind.earlier}
        super().__init__(self._earlier)
        self.context = context
        self.in_pipeline = any(self._earlier.values())
        # Whether the document is QA-GPT's own. Anyone else's errs only where it is wrong by any standard.
        self.is_ours = self.in_pipeline or names_cases
        # Whether the author had to keep the values of the document before.
        self.binds_values = not context.by_person
        # Whether the author can act on a finding that asks for more than the ticket's examples.
        self.can_invent = not context.examples_only

    @cached_property
    def ticket(self) -> list[Block]:
        return read_blocks(normalised(self.context.ticket, "ticket"), "ticket")

    @cached_property
    def text(self) -> str:
        """All that the ticket, the answers and the earlier documents say."""
        documents = [text for files in self._earlier.values() for text in files.values()]
        return "\n".join([self.context.title, self.context.ticket, self.context.answers, *documents])

    @cached_property
    def stated(self) -> Haystack:
        return Haystack([self.text])


def listed(items: Iterable[object]) -> str:
    names = list(dict.fromkeys(map(str, items)))
    more = len(names) - _LONGEST_LIST
    return ", ".join(names[:_LONGEST_LIST]) + (f" and {more} more" if more > 0 else "")


def lacking_sections(file: str, sections: Sections, required: Iterable[str]) -> Findings:
    line = 1
    for name in required:
        if name not in sections:
            yield MISSING_SECTION.at(file, line, f'There is no "{name}" section.')
            continue
        line = sections[name].line
        if not sections[name].text.strip():
            yield EMPTY_SECTION.at(file, line, f'The "{name}" section is empty.')
