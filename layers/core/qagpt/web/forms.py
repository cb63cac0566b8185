"""What a browser submitted."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl

from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from qagpt.documents.source import is_safe_path
from qagpt.errors import InputError

MOST_FIELDS = 2000


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes


@dataclass(frozen=True)
class Form:
    fields: dict[str, str] = field(default_factory=dict)
    uploads: dict[str, Upload] = field(default_factory=dict)
    # The size of a request whose files a gateway left out, since it was too large to pass on.
    dropped_bytes: int = 0

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def prefixed(self, prefix: str) -> dict[str, str]:
        fields = self.fields.items()
        return {name.removeprefix(prefix): text for name, text in fields if name.startswith(prefix)}


def read_form(request: BaseProxyEvent) -> Form:
    body = b64decode(request.body or "") if request.is_base64_encoded else (request.body or "").encode()
    content_type = request.headers.get("content-type", "")
    try:
        form = _multipart(content_type, body) if content_type.startswith("multipart/") else _encoded(body)
    except ValueError:
        raise InputError("The form can't be read.", f"Send at most {MOST_FIELDS} fields, in UTF-8.") from None
    fields = {name: text.replace("\r\n", "\n") for name, text in form.fields.items()}
    return Form(fields, form.uploads, request.raw_event.get("requestContext", {}).get("droppedBytes", 0))


@contextmanager
def saved(upload: Upload) -> Iterator[Path]:
    """The upload as a file, for the commands' readers. Their errors name it as its sender does."""
    name = PurePosixPath(upload.name).name
    if not is_safe_path(name):
        raise InputError(f"{upload.name!r} can't be used as a file's name.", "Rename the file.")
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(upload.content)
        try:
            yield path
        except InputError as error:
            file = error.file.replace(str(path), name)
            raise InputError(error.problem, error.remedy, file=file, line=error.line) from None


def _encoded(body: bytes) -> Form:
    return Form(dict(parse_qsl(body.decode(), True, errors="strict", max_num_fields=MOST_FIELDS)))


def _multipart(content_type: str, body: bytes) -> Form:
    if body.count(b"form-data;") > MOST_FIELDS:
        raise ValueError("too many fields")
    form = Form()
    parsed = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=policy.HTTP)
    for part in parsed.iter_parts():
        name = str(part.get_param("name", header="content-disposition"))
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes):
            raise ValueError("a field has parts of its own")
        if (file_name := part.get_filename()) is None:
            form.fields[name] = content.decode()
        elif file_name:
            form.uploads[name] = Upload(file_name, content)
    return form
