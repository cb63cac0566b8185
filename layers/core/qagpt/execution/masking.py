"""Which values are a job's secrets, and which parts of its results may hold one."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from qagpt.execution.job import Job
from qagpt.notation.role_headers import headers_of
from qagpt.results import CaseResult
from qagpt.runtime.secrets import Masker, is_distinctive, secrets_in

SHORTEST_TOKEN = 8
# These come from the tests' source or from QA-GPT, never from a running test.
UNMASKED = {
    "tc_id",
    "requirements",
    "verdict",
    "proof",
    "outcome",
    "class",
    "file",
    "screenshot_jpeg_base64",
    "before_jpeg_base64",
    "after_jpeg_base64",
    "traces",
}
EXPLANATIONS = ("rca", "reason", "proof_note")


class Secrets(Masker):
    def __init__(self, job: Job) -> None:
        super().__init__([*job.variables.values(), *job.environment.values(), *_tokens(job)])

    def mask_result(self, result: CaseResult) -> CaseResult:
        function, bracket, row = result.node_id.partition("[")
        masked = self.mask_data(result.model_dump(), UNMASKED)
        return CaseResult.model_validate({**masked, "node_id": function + bracket + self.mask(row)})


def with_masked_explanations(result: CaseResult, *groups: list[str]) -> CaseResult:
    """A test may type "password" as one, which is no reason to mask its title or its steps."""
    data = result.model_dump()
    for values in [*groups, list(secrets_in(result.rca.evidence.log)) if result.rca else []]:
        anywhere = Masker(filter(is_distinctive, values))
        data |= Masker(values).mask_data({key: data[key] for key in EXPLANATIONS}, {*UNMASKED, "step"})
        data |= anywhere.mask_data({key: data[key] for key in ("steps", "faults", "heals", "rca")}, UNMASKED)
    return CaseResult.model_validate(data)


def _tokens(job: Job) -> Iterator[str]:
    target = job.target
    roles = target.roles.values()
    hidden = (value for role in roles for value in headers_of(role, target).hidden.values())
    candidates = [word for value in (*target.headers.values(), *hidden) for word in value.split()[-1:]]
    for sign_in in filter(None, [target.sign_in, *(role.sign_in for role in roles)]):
        candidates += re.findall(r'"value"\s*:\s*"((?:[^"\\]|\\.)*)"', sign_in.browser_state)
    yield from (candidate for candidate in candidates if len(candidate) >= SHORTEST_TOKEN)
    yield from (urlsplit(url).password or "" for url in (target.base_url, target.api_url))
