"""The HTTP requests that test code makes with a literal address."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from qagpt.documents.program import Unit
from qagpt.documents.syntax import keyword, last_name, text_of

_METHODS = {"get", "head", "post", "put", "patch", "delete", "options"}
_ADDRESS = re.compile(r"(?:\{\})?(/.*)|(https?://.*)", re.DOTALL)


@dataclass(frozen=True)
class Request:
    method: str
    # With {} for each computed part, and without a computed start such as the base URL.
    url: str
    line: int


def requests_of(unit: Unit) -> Iterator[Request]:
    decorators = getattr(unit.node, "decorator_list", ())
    on_objects = (each for each in unit.calls if isinstance(each.func, ast.Attribute))
    for call in (each for each in on_objects if each not in decorators):
        method, arguments = last_name(call), call.args
        if method == "request" and arguments:
            method, arguments = text_of(arguments[0]).lower(), arguments[1:]
        address = _ADDRESS.fullmatch(text_of(arguments[0] if arguments else keyword(call, "url")))
        if address and method in _METHODS:
            yield Request(method.upper(), address[1] or address[2], call.lineno)
