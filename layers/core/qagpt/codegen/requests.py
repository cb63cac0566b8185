"""The httpx call that sends a request."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import partial
from mimetypes import MimeTypes
from typing import Any

from qagpt.codegen.scope import Scope
from qagpt.notation.http import FILE_LINE, METHODS, Header, Message, Request
from qagpt.notation.matchers import parse_json
from qagpt.notation.variables import VARIABLE, Variable, names_in, sole_variable
from qagpt.runtime.support.api.values import json_text


def call(request: Request, scope: Scope) -> str:
    client, request = scope.of_role("api"), _with_content_type(request, scope)
    arguments = [_url(request.target, scope), *_headers(request, scope), *_body(request, scope)]
    takes_body = request.method in ("POST", "PUT", "PATCH")
    if request.method in METHODS and (takes_body or not request.body):
        return f"{client}.{request.method.lower()}({', '.join(arguments)})"
    return f"{client}.request({', '.join([scope.text(request.method), *arguments])})"


def json_code(value: Any, scope: Scope) -> str:
    if isinstance(value, dict):
        members = (f"{scope.text(key)}: {json_code(member, scope)}" for key, member in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(json_code(item, scope) for item in value)}]"
    if isinstance(value, Variable):
        return scope.value(value.name, partial(_cell_code, scope=scope)).code
    if isinstance(value, Decimal):
        scope.function.imports.add("from decimal import Decimal")
        return f"Decimal({json_text(value)!r})"
    return scope.text(value) if isinstance(value, str) else repr(value)


def file_bytes(name: str, scope: Scope) -> str:
    return f"{scope.helper('attachment')}({scope.text(name.removeprefix('./'))}).read_bytes()"


def _with_content_type(request: Request, scope: Scope) -> Request:
    implied = "" if request.content_type else _implied_type(request, scope)
    header = Header("Content-Type", implied, request.line)
    return replace(request, headers=(*request.headers, header)) if implied else request


def _implied_type(request: Request, scope: Scope) -> str:
    if file := FILE_LINE.fullmatch(request.body):
        return MimeTypes().guess_type(file["name"])[0] or "application/octet-stream"
    if request.is_form:
        return "application/x-www-form-urlencoded"
    # A body that is one column may have a JSON object or array in each cell.
    cells = scope.cells(sole_variable(request.body) or "")
    return "application/json" if any(Message(line=0, body=cell).json is not None for cell in cells) else ""


def _cell_code(cell: str, scope: Scope) -> str:
    try:
        value = parse_json(cell)
    except ValueError:
        value = cell
    return json_code(value, scope)


def _url(target: str, scope: Scope) -> str:
    # A variable that opens the target is a path or a URL, such as a captured Location.
    if not (lead := VARIABLE.match(target)):
        return scope.text(target, quote=True)
    rest = target[lead.end() :]
    return " + ".join([scope.text(lead[0]), *([scope.text(rest, quote=True)] if rest else [])])


def _headers(request: Request, scope: Scope) -> list[str]:
    pairs, auth = [], []
    # httpx gives such a body its type by itself.
    is_json = request.content_type == "application/json" and request.json is not None
    for header in request.headers:
        name = header.name.lower()
        basic = re.fullmatch(r"(?i)basic\s+(.+)", header.value) if name == "authorization" else None
        if basic and ":" in basic[1]:
            user, _, password = basic[1].partition(":")
            auth = [f"auth=({scope.text(user)}, {scope.text(password)})"]
        elif basic and VARIABLE.search(basic[1]):
            pairs.append((repr(header.name), f"{scope.helper('basic')}({scope.text(basic[1])})"))
        elif not (name == "content-type" and is_json):
            pairs.append((repr(header.name), _header_value(header.value, scope)))
    if len(dict(pairs)) < len(pairs):
        return [*auth, f"headers=[{', '.join(f'({name}, {value})' for name, value in pairs)}]"]
    return [*auth, f"headers={{{', '.join(map(': '.join, pairs))}}}"] if pairs else auth


def _header_value(template: str, scope: Scope) -> str:
    """httpx refuses a value that ends in a space, as "Bearer " does, or has letters outside ASCII."""
    cells = [cell for name in names_in(template) for cell in scope.cells(name)]
    strip = "" if all(cells) or sole_variable(template) else ".strip()"
    encode = "" if all(map(str.isascii, [template, *cells])) else ".encode()"
    return scope.text(template) + strip + encode


def _body(request: Request, scope: Scope) -> list[str]:
    if (value := request.json) is not None:
        return [f"json={json_code(value, scope)}"]
    if request.files:
        return [f"content={_with_files(request, scope)}"]
    text = request.body.replace("\n", "\r\n") if "multipart/" in request.content_type else request.body
    if text and request.is_form and not VARIABLE.fullmatch(text):
        return [f"content={_form(text, scope)}"]
    text += "\n" if text and request.is_json_lines else ""
    return [f"content={scope.text(text)}"] if text else []


def _with_files(request: Request, scope: Scope) -> str:
    newline = "\r\n" if "multipart/" in request.content_type else "\n"
    # Texts and the names of files, in turn.
    pieces = re.split(f"(?m)^{FILE_LINE.pattern}$", request.body)
    codes = [
        file_bytes(piece, scope) if index % 2 else _bytes(piece.replace("\n", newline), scope)
        for index, piece in enumerate(pieces)
        if piece
    ]
    return " + ".join(codes)


def _bytes(text: str, scope: Scope) -> str:
    code = scope.text(text)
    return f"b{code}" if text.isascii() and not names_in(text) else f"{code}.encode()"


def _form(fields: str, scope: Scope) -> str:
    code = scope.text(fields, quote=True)
    return f"{scope.helper('form')}({code})" if re.search("[^!-~]", VARIABLE.sub("", fields)) else code
