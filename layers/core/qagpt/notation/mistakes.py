"""Gathers a ticket's mistakes, so that one reading reports them all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import TracebackType

from qagpt.errors import InputError

MOST_SHOWN = 20


class Mistakes:
    """On leaving its `with`, raises one InputError that lists them in the order of their lines."""

    def __init__(self) -> None:
        self.found: list[InputError] = []

    def __enter__(self) -> "Mistakes":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, InputError):
            self.add(error)
        elif error:
            return
        distinct = sorted({str(each): each for each in self.found}.values(), key=lambda each: each.line or 0)
        if len(distinct) == 1:
            raise distinct[0] from None
        if distinct:
            first, *others = distinct
            lines = [first.remedy, *map(str, others[: MOST_SHOWN - 1])]
            lines += [f"And {len(distinct) - MOST_SHOWN} more."] if len(distinct) > MOST_SHOWN else []
            together = InputError(first.problem, "\n".join(lines), file=first.file, line=first.line)
            raise together from ExceptionGroup("mistakes", distinct)

    def add(self, error: InputError) -> None:
        several = error.__cause__.exceptions if isinstance(error.__cause__, ExceptionGroup) else [error]
        self.found += [each for each in several if isinstance(each, InputError)]

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Notes the mistake that ends this block, and goes on after it."""
        try:
            yield
        except InputError as error:
            self.add(error)


def refuse(found: Iterable[InputError]) -> None:
    with Mistakes() as mistakes:
        mistakes.found += found
