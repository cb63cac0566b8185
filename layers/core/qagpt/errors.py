"""Errors that reach people. The state machine matches on these class names."""

import json
import re


class QaGptError(Exception):
    """A failure whose message says what happened and what to do about it."""


class InputError(QaGptError):
    """Something that a person wrote can't be used: exit code 2, or HTTP 400."""

    def __init__(self, problem: str, remedy: str = "", *, file: str = "", line: int | None = None) -> None:
        self.problem, self.remedy, self.file, self.line = problem, remedy, file, line
        place = f"{file}:{line}" if file and line else f"line {line}" if line else file
        super().__init__(" ".join(part for part in (place and f"{place}:", problem, remedy) if part))


class UnauthorizedError(QaGptError):
    """No key or token, or one that is unknown, revoked or expired."""


class ForbiddenError(QaGptError):
    """A known caller who may not do this."""


class NotFoundError(QaGptError):
    """No such run, document or key, as far as this team may know."""


class ConflictError(QaGptError):
    """The request doesn't fit the run's present state."""


class TransientError(QaGptError):
    """Worth trying again: the state machine retries it with backoff."""


class ThrottledError(TransientError):
    """A quota by the minute, or a function that is waking up: the machine retries it for much longer."""


class CostLimitError(QaGptError):
    """The run reached QAGPT_MAX_COST_USD. It can be resumed with a higher limit."""


class SupersededError(QaGptError):
    """This execution no longer speaks for its run, which was cancelled, resumed or has moved on."""


def json_problem(error: ValueError) -> str:
    """The parser's own words end in "at", for a place that is given apart."""
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    if re.search("[“”„‘’]", error.doc[error.doc.rfind("\n", 0, error.pos) + 1 :].partition("\n")[0]):
        return 'it has curly quotes, where JSON needs straight ones: "'
    if error.doc[error.pos : error.pos + 1] == "\xa0":
        return "it has a no-break space, where JSON needs a plain one"
    is_open = error.msg.startswith(("Unterminated string", "Invalid control")) and "\t" not in error.doc
    return "a string has no closing quote" if is_open else re.sub(r"( starting)? at$", "", error.msg)
