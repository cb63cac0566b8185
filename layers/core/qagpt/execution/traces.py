"""A test's Playwright traces, with their secrets masked."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from qagpt.execution.records import Record
from qagpt.execution.workspace import Workspace
from qagpt.limits import MB
from qagpt.results import CaseResult
from qagpt.runtime.messages import TRACES_FOLDER
from qagpt.runtime.secrets import Masker, is_secret_header, mask_named, secrets_in, secrets_in_header

MAX_BYTES = 50 * MB
EVENT_FILES = (".trace", ".network", ".stacks")
# Pictures and fonts let a snapshot look like its page. Any other binary file can't be searched for secrets.
KEPT_BINARY = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|wOF[F2]|OTTO|\0\x01\0\0|\0\0\x01", re.DOTALL
)
# They tie the trace's events together, and hold nothing of the page's or the test's.
STRUCTURE = {
    *("type", "class", "method", "callId", "stepId", "parentId", "pageId", "frameId", "contextId", "pageref"),
    *("snapshotName", "beforeSnapshot", "inputSnapshot", "afterSnapshot", "sha1", "_sha1", "_frameref"),
}
WITHHELD = "Its trace is withheld: it is too large, or in a form that can't be searched for secrets."
NOT_RECORDED = "It has no trace: its browser ended first, or it records a trace of its own."


def attach_traces(
    test: CaseResult, record: Record, secrets: list[str], workspace: Workspace
) -> dict[str, str]:
    """Each trace in base64, by the path that the test's result now names."""
    outcomes = [outcome for outcome in (record.outcome, record.retry) if outcome]
    names = next((outcome.traces for outcome in outcomes if outcome.traces), [])
    title = re.sub(r"[^A-Za-z0-9_]+", "-", test.tc_id).strip("-")[-60:]
    stem = f"{TRACES_FOLDER}/{title}-{hashlib.sha256(test.node_id.encode()).hexdigest()[:6]}"
    traces = {}
    for number, name in enumerate(names):
        path = workspace.folder / TRACES_FOLDER / name
        try:
            if path.resolve().parent == workspace.folder / TRACES_FOLDER:
                masked = masked_trace(path.read_bytes(), secrets)
                traces[f"{stem}{f'-{number + 1}' if number else ''}.zip"] = base64.b64encode(masked).decode()
        except (OSError, ValueError, BadZipFile, RecursionError):
            test.trace_note = WITHHELD
    actions = [action for outcome in outcomes for action in outcome.actions]
    # An API test may have used the browser only to sign in.
    is_about_a_reply = any(action.is_blamed and action.kind == "http" for action in actions)
    used_browser = not is_about_a_reply and any(action.kind == "browser" for action in actions)
    if test.verdict in ("fail", "error") and used_browser and not names and outcomes[0].failure:
        test.trace_note = NOT_RECORDED
    test.traces = list(traces)
    return traces


def masked_trace(trace: bytes, secrets: list[str]) -> bytes:
    with ZipFile(BytesIO(trace)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ValueError("too large")
        files = {name: archive.read(name) for name in archive.namelist()}
    events = {
        name: [json.loads(line) for line in files.pop(name).splitlines() if line]
        for name in list(files)
        if name.endswith(EVENT_FILES)
    }
    binary = {name: data for name, data in files.items() if KEPT_BINARY.match(data)}
    texts = {name: data.decode(errors="replace") for name, data in files.items() if b"\0" not in data}
    texts = {name: text for name, text in texts.items() if name not in binary}
    found = [*_secrets_among(events), *(secret for text in texts.values() for secret in secrets_in(text))]
    masker = Masker([*secrets, *found])
    texts = {name: masker.mask(mask_named(text)) for name, text in texts.items()}
    for name, lines in events.items():
        texts[name] = "".join(json.dumps(event) + "\n" for event in masker.mask_data(lines, STRUCTURE))
    written = BytesIO()
    with ZipFile(written, "w", ZIP_DEFLATED) as archive:
        for name, content in (binary | texts).items():
            archive.writestr(name, content)
    return written.getvalue()


def _secrets_among(data: Any, key: str = "") -> Iterator[str]:
    """What the trace itself shows to be secret: cookies, stored tokens, headers and password fields."""
    if isinstance(data, str):
        yield from (
            secrets_in_header(data) if is_secret_header(key) else secrets_in(data) if "=" in data else ()
        )
    elif isinstance(data, list):
        for item in data:
            yield from _secrets_among(item, key)
    elif isinstance(data, dict):
        name, value = data.get("name"), data.get("value", data.get("content"))
        if isinstance(name, str) and isinstance(value, str):
            yield from _secrets_among(value, "cookie" if key == "cookies" else name)
        if data.get("type") == "password":
            yield from filter(None, (data.get("value"), data.get("__playwright_value_")))
        for name, value in data.items():
            yield from _secrets_among(value, name)
