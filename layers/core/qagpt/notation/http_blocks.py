"""`http` blocks: raw requests, each followed by the response that it should get."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from qagpt.errors import InputError
from qagpt.notation.directives import directed, is_directive
from qagpt.notation.http import METHODS, REQUEST_LINE, STATUS_LINE, Exchange, Header, Request, Response
from qagpt.notation.http_checks import STATUS_REMEDY, check_exchange
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.variables import VARIABLE, sole_variable

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)\s*:(.*)", re.ASCII)
_COMMENT = re.compile(r"#|//")
_SPACED_COMMENT = re.compile(r"(#+|//)(\s|@|$)")
_SEPARATOR = re.compile(r"###(\s.*)?|#{4,}|-{3,}")
# A pasted request has these, but they must fit the body as it is sent.
_FRAMING = ("content-length", "transfer-encoding")
_MEANT_AS_STATUS = re.compile(
    r"(?i:ht+ps?\b(?!:).*|\w*/[\d.]+ .*|status:? *\d{3}\b.*)|[1-5]\d\d( [A-Z][A-Za-z ]+)?"
)

Lines = list[tuple[int, str]]


def parse_http(text: str, file: str = "", first_line: int = 1, needs_response: bool = True) -> list[Exchange]:
    exchanges: list[Exchange] = []
    opening, *messages = _split_messages(list(enumerate(text.split("\n"), first_line)), file)
    above = [each for each in opening if each[1].strip()]
    with Mistakes() as mistakes:
        while messages:
            size = 2 if len(messages) > 1 and _is_response(messages[1]) else 1
            pair, messages = messages[:size], messages[size:]
            comments = above + [each for lines in pair for each in _comments_in_head(lines)]
            comments += _closing_comments(pair[0]) if size == 2 else []
            above = _closing_comments(pair[-1])
            with mistakes.noted():
                exchange = _exchange(pair, file, needs_response, is_last=not messages)
                exchanges.append(replace(exchange, request=directed(exchange.request, comments, file)))
                check_exchange(exchanges[-1], file, needs_response)
        for line in (line for line, comment in above if is_directive(comment)):
            problem = "no request follows this line."
            raise InputError(problem, "Put it above its request.", file=file, line=line)
    return exchanges


def _exchange(pair: list[Lines], file: str, needs_response: bool, is_last: bool) -> Exchange:
    if len(pair) == 1 and not _is_response(pair[0]):
        _refuse_bad_status(pair[0], file, needs_response)
    request, *rest = (_read(lines, file, is_last and lines is pair[-1]) for lines in pair)
    if not isinstance(request, Request):
        remedy = 'Put one before it, such as "GET /items".'
        raise InputError("the response follows no request.", remedy, file=file, line=request.line)
    return Exchange(request, next((each for each in rest if isinstance(each, Response)), None))


def _refuse_bad_status(request: Lines, file: str, needs_response: bool) -> None:
    """It would otherwise be taken for the request's body."""
    for line, text in ((line, text.strip()) for line, text in request[1:]):
        if _MEANT_AS_STATUS.fullmatch(text) and (needs_response or re.match(r"HTTP/|\d{3} ", text)):
            problem = f'"{text[:40]}" is not a status line.'
            raise InputError(problem, f"Write one {STATUS_REMEDY}", file=file, line=line)


def _read(lines: Lines, file: str, is_last: bool) -> Request | Response:
    directives = {line for line, text in _closing_comments(lines) if is_directive(text)}
    lines = [each for each in lines if each[0] not in directives]
    message = _message(lines, file)
    # In Markdown or metrics, a line that starts with # is content.
    if is_last or re.match("text/(?!html)", message.content_type):
        return message
    return _message(_without_closing_comments(lines), file)


def _is_response(lines: Lines) -> bool:
    return bool(STATUS_LINE.fullmatch(lines[0][1].strip()))


def _closing_comments(lines: Lines) -> Lines:
    """Those after the message's last other line, which are about the next message."""
    closing = takewhile(lambda each: not each[1].strip() or _COMMENT.match(each[1].strip()), reversed(lines))
    return [each for each in closing if each[1].strip()][::-1]


def _comments_in_head(lines: Lines) -> Lines:
    head, closing = takewhile(lambda each: each[1].strip(), lines), _closing_comments(lines)
    return [each for each in head if _COMMENT.match(each[1].strip()) and each not in closing]


def _split_messages(lines: Lines, file: str) -> list[Lines]:
    """What precedes the first message, then each message."""
    starts = [index for index in range(len(lines)) if _starts_message(lines, index)]
    for line, text in lines[: starts[0] if starts else None]:
        if text.strip() and not _COMMENT.match(text.strip()):
            remedy = 'Start with a method and a path, such as "GET /items".'
            raise InputError("this is not a request line.", remedy, file=file, line=line)
    return [lines[start:end] for start, end in pairwise([0, *starts, len(lines)])]


def _starts_message(lines: Lines, index: int) -> bool:
    text = lines[index][1].strip()
    if not (request := REQUEST_LINE.fullmatch(text)):
        return bool(STATUS_LINE.fullmatch(text))
    if request["method"] in METHODS:
        return True
    # A line of a body can look like a request with a rarer method, so that must stand apart.
    before = lines[index - 1][1].strip() if index else ""
    stands_apart = not before or bool(_COMMENT.match(before))
    return stands_apart and not (sole_variable(request["method"]) and request["target"][0] == "{" and index)


def _message(lines: Lines, file: str) -> Request | Response:
    (line, first), rest = lines[0], _without_separators(lines[1:])
    while rest and REQUEST_LINE.fullmatch(first.strip()) and rest[0][1].strip().startswith(("?", "&")):
        first = first.rstrip() + rest.pop(0)[1].strip()
    headers = _headers(rest, file)
    body_lines = [(number, text) for number, text in rest if number > (headers[-1].line if headers else line)]
    body_line = next((number for number, text in body_lines if text.strip()), line)
    body = "\n".join(text for number, text in body_lines if number >= body_line).strip()
    if status := STATUS_LINE.fullmatch(first.strip()):
        if re.search(r"[{\[]", first.strip()[status.end("status") :].replace("{{", "")):
            remedy = "Put the body on a line of its own."
            raise InputError("what follows the status is never checked.", remedy, file=file, line=line)
        return Response(status=status["status"], line=line, headers=headers, body=body, body_line=body_line)
    request = REQUEST_LINE.fullmatch(first.strip())
    assert request
    headers = tuple(header for header in headers if header.name.lower() not in _FRAMING)
    method = request["method"] if VARIABLE.match(request["method"]) else request["method"].upper()
    target = re.sub(r"(?i)\sHTTP/[\d.]+$", "", request["target"]).strip()
    sent = Request(method=method, target=target, line=line, headers=headers, body=body, body_line=body_line)
    return replace(sent, body=re.sub(r"\n[ \t]*&", "&", body)) if sent.is_form else sent


def _without_separators(lines: Lines) -> Lines:
    """Drops the `###` line, and the comments after it, that editors put before the next message."""
    end = len(lines)
    for index in reversed(range(len(lines))):
        text = lines[index][1].strip()
        if _SEPARATOR.fullmatch(text):
            end = index
        elif text and not _COMMENT.match(text):
            break
    return lines[:end]


def _without_closing_comments(lines: Lines) -> Lines:
    lines = _without_separators(lines)
    while not (text := lines[-1][1].strip()) or _SPACED_COMMENT.match(text):
        lines.pop()
    return lines


def _headers(lines: Lines, file: str) -> tuple[Header, ...]:
    headers = []
    for line, written in lines:
        # Editors turn typed spaces into no-break ones, which no header can hold.
        text = written.replace("\xa0", " ").strip()
        if not text or text.startswith(("{", "[", "<")):
            break
        if found := _HEADER.fullmatch(text):
            headers.append(Header(found[1], found[2].strip(), line))
        elif not _COMMENT.match(text):
            remedy = 'Write a header as "Name: value", and leave an empty line before the body.'
            raise InputError("this is not a header.", remedy, file=file, line=line)
    return tuple(headers)
