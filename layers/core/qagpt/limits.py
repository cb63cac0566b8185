"""The stated limits on input."""

from qagpt.errors import InputError

KB = 1024
MB = 1024 * KB

TICKET_BYTES = 256 * KB
DOCUMENT_BYTES = MB
TECH_CONTEXT_BYTES = 256 * KB
# All the files that one ticket names. They travel in the runner's request, which may be 6 MB.
ATTACHMENT_BYTES = 2 * MB
SUITE_BYTES = 10 * MB
SUITE_CASES = 5_000
OPENAPI_BYTES = 20 * MB
SOURCE_BYTES = 250 * MB
NESTING_LEVELS = 100
# The secrets that one ticket names. Each is looked up while the sender waits.
MOST_VARIABLES = 200

# Names the upload that stands for a body which is too large for Lambda.
UPLOAD_HEADER = "X-QAGPT-Upload"


def too_deep(what: str, file: str = "", line: int | None = None, remedy: str = "Flatten it.") -> InputError:
    problem = f"{what} is nested deeper than the limit of {NESTING_LEVELS} levels."
    return InputError(problem, remedy, file=file, line=line)


def refuse_if_larger(size: int, limit: int, what: str, remedy: str, file: str = "") -> None:
    if size > limit:
        stated = f"{limit // MB} MB" if limit >= MB else f"{limit // KB} KB"
        raise InputError(f"the {what} is larger than the limit of {stated}.", remedy, file=file)
