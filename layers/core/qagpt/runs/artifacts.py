"""A run's files, as they go into an output folder."""

import base64
from collections.abc import Mapping

from qagpt.services import Services
from qagpt.stages.work import Work
from qagpt.store.records import Run


def artifacts(services: Services, run: Run) -> Mapping[str, str | bytes]:
    """Each document as approved, or else its newest draft, and the results once there are any."""
    work = Work.at_checkpoint(services, run)
    numbers = work.state.versions | work.state.approved
    documents = {
        path: text for kind, number in numbers.items() for path, text in work.files(kind, number).items()
    }
    outputs = work.objects.outputs.find()
    if outputs is None:
        return documents
    return {
        **documents,
        **outputs.files,
        **{name: base64.b64decode(one) for name, one in outputs.traces.items()},
    }


def media_type(content: str | bytes) -> str:
    """Only a trace is not text."""
    return "text/plain; charset=utf-8" if isinstance(content, str) else "application/zip"
