"""A plan's hash: the sum of its numbered cases' SHA-256, so that the hashes of its slices add up to it."""

import hashlib
import json
from collections.abc import Collection, Iterable

from qagpt.notation.suites.plan import Case, Suite
from qagpt.notation.variables import fill


def plan_hash(suite: Suite, passwords: Collection[str] = ()) -> str:
    """The same however the file was laid out. Each slice names its `passwords` anew, so those names go."""
    numbered = enumerate(suite.cases, suite.start)
    return whole_hash(_case_hash(number, case, suite, passwords) for number, case in numbered)


def whole_hash(parts: Iterable[str]) -> str:
    """Empty unless every part has a hash."""
    hashes = list(parts)
    return f"{sum(int(part, 16) for part in hashes) % 2**256:064x}" if hashes and all(hashes) else ""


def _case_hash(number: int, case: Case, suite: Suite, passwords: Collection[str]) -> str:
    layout = {"place": True, "preconditions": True, "line": True, "steps": {"__all__": {"line"}}}
    layout |= {} if case.role else {"role": True}
    layout["given"] = {"__all__": {"line"}} if case.given else True
    written = case.model_dump(exclude=layout)  # type: ignore[arg-type]
    uploads = [
        suite.uploads.get(case.with_data(step.value)) for step in case.steps if step.action == "upload"
    ]
    text = fill(json.dumps([number, written, uploads], sort_keys=True), dict.fromkeys(passwords, "{{}}"))
    return hashlib.sha256(text.encode()).hexdigest()
