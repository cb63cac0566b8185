"""Running pytest in a workspace until every selected test has been heard of."""

import json
import os
import shutil
import time
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from pydantic import TypeAdapter

from qagpt import runtime
from qagpt.browser.chromium import launch_arguments
from qagpt.errors import InputError
from qagpt.execution.cancelling import Cancellation
from qagpt.execution.environment import environment_for, python_for
from qagpt.execution.job import Job, may_use_browser
from qagpt.execution.masking import Secrets
from qagpt.execution.process import supervise
from qagpt.execution.progress import Progress
from qagpt.execution.records import Ending, Records
from qagpt.execution.sandbox import BUBBLEWRAP, PROCESS_LIMITS, private_paths, sandbox_for
from qagpt.execution.workspace import Workspace
from qagpt.notation.variables import names_in
from qagpt.runtime.messages import MESSAGES_FILE, ORDER_VARIABLE, WAITING_FILE, Action, Message, Order
from qagpt.target import Target, origin

# Output goes to one file whose size is watched. -vv keeps pytest from shortening values, secrets among them.
OPTIONS = ("-vv", "--capture=no", "--tb=no", "--no-header", "--no-summary", "--color=no", "--maxfail=0")
# The most of a job's time that is kept for ending the test or the proof that was begun last.
RESERVED_SHARE = 0.2
RUNTIME_PACKAGE = "qagpt_runtime"
MESSAGE = TypeAdapter(Message)
WAITING = TypeAdapter(tuple[str, list[Action]])


class PytestSession:
    def __init__(self, job: Job, workspace: Workspace, deadline: float, progress: Progress) -> None:
        self._job, self._workspace, self._deadline, self._progress = job, workspace, deadline, progress
        reserve = min(job.test_time_limit_s, job.time_limit_s * RESERVED_SHARE)
        self._last_start = time.time() + deadline - time.monotonic() - reserve
        self._cancellation = Cancellation(job.cancelled_url)
        self._python = python_for(job, workspace)
        self._environment = environment_for(job, workspace, self._python)
        # A suite is data, and the code that is made of it is our own.
        self._sandbox = [] if job.suite else sandbox_for(workspace, self._python, self._environment)
        self.isolation = BUBBLEWRAP if self._sandbox else PROCESS_LIMITS
        shutil.copytree(Path(runtime.__file__).parent, workspace.plugins / RUNTIME_PACKAGE)

    @property
    def is_out_of_time(self) -> bool:
        return time.time() >= self._last_start

    def run(self, selected: list[str], *, heal: bool, share: tuple[int, int] = (0, 1)) -> Records:
        """A test that ends its process, or has to be stopped, costs only its own result."""
        records = Records()
        while True:
            with self._cancellation.answering(self._workspace.folder):
                ending = self._run_pytest(self._order(selected, records, heal, share), records)
            if not records.blame(ending, self._stuck()) or time.monotonic() > self._deadline:
                return records

    def _stuck(self) -> dict[str, list[Action]]:
        """The steps of a test that was waiting in the last of them when its process ended."""
        with suppress(OSError, ValueError):
            return dict([WAITING.validate_json((self._workspace.folder / WAITING_FILE).read_bytes())])
        return {}

    def _run_pytest(self, order: Order, records: Records) -> Ending:
        order_file = self._workspace.folder / "order.json"
        order_file.write_text(json.dumps(asdict(order)), encoding="utf-8")
        paths = dict.fromkeys(f"./{selector.partition('::')[0]}" for selector in order.selected)
        loaded = ["-p", f"{RUNTIME_PACKAGE}.hooks"]
        if not may_use_browser(self._job):
            loaded += ["-p", "no:playwright"]
        arguments = [*loaded, *self._job.pytest_arguments, *OPTIONS, "--rootdir=.", *paths]
        command = [*self._sandbox, self._python, "-m", "pytest", *arguments]
        environment = self._environment | {ORDER_VARIABLE: str(order_file)}
        try:
            with (self._workspace.folder / MESSAGES_FILE).open("w+b") as messages:
                follow = partial(self._follow, messages, records)
                return supervise(command, environment, self._workspace, self._job, self._deadline, follow)
        except OSError as error:
            problem = f"this Python can't be started ({error.strerror})."
            raise InputError(problem, "Name one that has pytest with --python.", file=self._python) from None

    def _follow(self, messages: BinaryIO, records: Records) -> None:
        """Takes in the messages that have come since the last call."""
        if self._progress.interrupted.is_set():
            raise KeyboardInterrupt
        # The last line may still be being written, or its process may have been killed.
        *lines, unfinished = messages.read().split(b"\n")
        messages.seek(-len(unfinished), os.SEEK_CUR)
        for line in lines:
            try:
                message = MESSAGE.validate_python(json.loads(line))
                records.add(message)
            except ValueError:
                continue
            self._progress.hear(message)

    def _order(self, selected: list[str], records: Records, heal: bool, share: tuple[int, int]) -> Order:
        workspace, target = self._workspace, self._job.target
        return Order(
            folder=str(workspace.folder),
            root=str(workspace.root),
            original=str(workspace.original or ""),
            selected=selected,
            share=share,
            base_url=target.base_url,
            prove=self._job.prove,
            prove_only=self._job.prove_only,
            heal=heal,
            allowed=_addresses(target.allowed.urls),
            own=_addresses(target.allowed.own_urls),
            allow_loopback=target.allowed.loopback,
            sandboxed=bool(self._sandbox),
            private=[str(path) for path in private_paths(workspace)],
            browser_arguments=[*launch_arguments(), *_trust_arguments(target)],
            is_suite=bool(self._job.suite),
            pictures=self._job.pictures,
            step_timeout_ms=self._job.step_timeout_ms if self._job.suite else 0,
            pace=self._job.pace,
            test_time_limit_s=self._job.test_time_limit_s,
            secrets=Secrets(self._job).values,
            secret_headers=[
                name.lower()
                for headers in (target.headers, *(role.headers for role in target.roles.values()))
                for name, value in headers.items()
                if names_in(value)
            ],
            last_start=self._last_start,
            collect_only=self._job.collect_only,
            can_be_cancelled=bool(self._job.cancelled_url),
            done=list(records.outcomes),
            to_retry=records.to_retry(self._job.prove),
            to_prove=records.to_prove(),
        )


def _trust_arguments(target: Target) -> list[str]:
    if not target.ca_bundle_pem or not find_spec("playwright"):
        return []
    from qagpt.browser.session import trust_arguments

    return trust_arguments(target)


def _addresses(urls: list[str]) -> list[str]:
    return [f"{host}:{port}" for _, host, port in filter(None, map(origin, urls))]
