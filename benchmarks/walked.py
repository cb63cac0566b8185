"""Prose tickets about applications that a model can't know, and then their tests against seeded bugs.

Each folder of applications holds, for each of them:

    APP/app.py           `python app.py PORT` serves it, with the one bug that the variable BUG names
    APP/qagpt.toml       its profile
    APP/tickets/*.md
    APP/bugs.json        [{"name": ..., "ticket": a ticket's file name without .md}]
    APP/variables.json   optionally, the test secrets by name

What is finished is kept in the output folder, so the same command carries on.
"""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import httpx

from examples import applications
from qagpt.browser.chromium import find_chromium
from qagpt.providers.openai import CALL_HEADER
from tests.support.loopback import json_server

MODEL_TIMEOUT_S = 600
PASSING = ("pass", "healed")
COLUMNS = [
    "ticket",
    "verdict",
    "scenarios",
    "passed at first try",
    "passed in the end",
    "bugs caught",
    "rehearsal calls",
    "rehearsal tokens in",
    "other calls",
    "other tokens in",
    "tokens out",
]
Json = dict[str, Any]
# A browser test that is short of CPU fails for no fault of the application.
_testing = threading.Semaphore(2)


@dataclass(frozen=True)
class Model:
    url: str
    name: str


@dataclass(frozen=True)
class Task:
    ticket: Path
    out: Path
    # A bug that the application has while the tests are being written.
    bug: str = ""
    memory: Path | None = None

    @property
    def home(self) -> Path:
        return self.ticket.parents[1]

    @property
    def name(self) -> str:
        return "-".join(filter(None, [self.home.name, self.ticket.stem, self.bug]))

    @property
    def folder(self) -> Path:
        return self.out / self.name

    @property
    def bugs(self) -> list[str]:
        every = _read(self.home / "bugs.json") or []
        return [bug["name"] for bug in every if Path(bug["ticket"]).stem == self.ticket.stem]

    @property
    def environment(self) -> dict[str, str]:
        variables = _read(self.home / "variables.json") or {}
        named = {f"QAGPT_VAR_{n.upper().removeprefix('QAGPT_VAR_')}": v for n, v in variables.items()}
        return {**os.environ, **named}


def tasks_in(folder: Path, names: list[str], during: list[str], out: Path) -> list[Task]:
    tickets = sorted([*folder.glob("*/tickets/*.md"), *folder.glob("tickets/*.md")])
    tasks = [Task(ticket.resolve(), out) for ticket in tickets]
    if during:
        return [Task(task.ticket, out, bug) for task in tasks for bug in task.bugs if bug in during]
    return [task for task in tasks if not names or {task.name, task.home.name, task.ticket.stem} & {*names}]


def evaluate(tasks: list[Task], author: Model, judge: Model, jobs: int, with_bugs: bool) -> str:
    def one(task: Task) -> Json:
        result = _written(task, author, judge)
        print(f"{task.name}: {result.get('verdict') or result.get('error') or 'no verdict'}", file=sys.stderr)
        return result | {"bugs": _against_bugs(task, result) if with_bugs else {}}

    with ThreadPoolExecutor(jobs) as threads:
        results = list(threads.map(one, tasks))
    rows = [_figures(task, result) for task, result in zip(tasks, results, strict=True)]
    totals = [sum(column) for column in zip(*rows, strict=True)]
    named = [
        (task.name, result.get("verdict") or "none") for task, result in zip(tasks, results, strict=True)
    ]
    cells = [[*name, *_shown(row)] for name, row in zip([*named, ("all", "")], [*rows, totals], strict=True)]
    table = [f"| {' | '.join(row)} |" for row in (COLUMNS, ["---"] * len(COLUMNS), *cells)]
    notes = [note for task, result in zip(tasks, results, strict=True) for note in _notes(task, result)]
    return "\n".join([*table, "", *notes])


def passed_cases(tests: list[Json]) -> set[str]:
    """A scenario passes when each of its rows does."""
    return {test["tc_id"] for test in tests} - {t["tc_id"] for t in tests if t["verdict"] not in PASSING}


def _written(task: Task, author: Model, judge: Model) -> Json:
    kept = task.folder / "result.json"
    if (result := _read(kept)) and result.get("verdict"):
        return dict(result)
    task.folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(task.home / "qagpt.toml", task.folder)
    # A run carries on only against the address that it began with.
    port = _read(task.folder / "port.json") or applications.free_port()
    (task.folder / "port.json").write_text(str(port))
    command = [sys.executable, "-m", "qagpt_cli", "run", str(task.ticket), "--out", ".", "--approve", "all"]
    with (
        _serving(task, task.bug, port) as url,
        switchboard(task.folder, author, judge) as provider,
        (task.folder / "progress.log").open("a", encoding="utf-8") as log,
    ):
        finished = subprocess.run(
            [*command, "--json", "--base-url", url, *(["--memory", str(task.memory)] if task.memory else [])],
            cwd=task.folder,
            env=task.environment | provider,
            stdout=subprocess.PIPE,
            stderr=log,
            check=False,
        )
    result = json.loads(finished.stdout or "{}")
    result["first_try"] = result.get("tests", [])
    if sum(each["kind"] == "code" and bool(each["approved_by"]) for each in result.get("versions", [])) > 1:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            result["first_try"] = process.submit(
                _first_run, task.folder / ".qagpt", result["run_id"]
            ).result()
    kept.write_text(json.dumps(result), encoding="utf-8")
    return dict(result)


def _first_run(data: Path, run_id: str) -> list[Json]:
    from qagpt.settings import Settings
    from qagpt_cli.local.runtime import local_runtime

    with local_runtime(data, Settings(llm_provider="rules")) as runtime:
        shards = (runtime.services.objects(run_id).shard_result(1, number).find() for number in count())
        return [t.model_dump(mode="json") for each in takewhile(bool, shards) if each for t in each.tests]


def _against_bugs(task: Task, result: Json) -> dict[str, list[str]]:
    """For each bug, the tests that fail under plain pytest with it, and pass without it."""
    kept = task.folder / "bugs.json"
    failures: dict[str, dict[str, str]] = _read(kept) or {}
    bugs = [task.bug] if task.bug else task.bugs
    if not result.get("verdict"):
        return {bug: [] for bug in bugs}
    for bug in ("", *bugs):
        if bug not in failures:
            failures[bug] = _failures(task, bug)
            kept.write_text(json.dumps(failures, indent=2), encoding="utf-8")
    return {bug: sorted(failures[bug].keys() - failures[""].keys()) for bug in bugs}


def _failures(task: Task, bug: str) -> dict[str, str]:
    junit = task.folder / f"bug-{bug or 'none'}.xml"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "tests",
        "-c",
        os.devnull,
        "--rootdir=.",
        f"--junitxml={junit}",
    ]
    with _testing, _serving(task, bug, applications.free_port()) as url:
        found = {"QAGPT_BASE_URL": url, "QAGPT_CHROMIUM": find_chromium() or ""}
        subprocess.run(
            [*command, "--base-url", url],
            cwd=task.folder,
            env=task.environment | found,
            capture_output=True,
            check=False,
        )
    # A clean-up that breaks has caught nothing.
    return {
        case.get("name", ""): message
        for case in ElementTree.parse(junit).iter("testcase")
        for each in case
        if each.tag in ("failure", "error")
        and "on teardown" not in (message := each.get("message", "")[:300])
    }


@contextmanager
def _serving(task: Task, bug: str, port: int) -> Iterator[str]:
    command: list[str | Path] = [sys.executable, task.home / "app.py", str(port)]
    with applications.serve(command, port, variables={"BUG": bug}) as url:
        yield url


@contextmanager
def switchboard(folder: Path, author: Model, judge: Model) -> Iterator[dict[str, str]]:
    """Sends a judge's calls to the judge, and notes what each call used."""

    def forward(received: Any) -> tuple[int, Json]:
        label = unquote(received.headers[CALL_HEADER])
        model = judge if label.startswith("judge_") else author
        key = os.environ.get("OPENAI_API_KEY")
        reply = httpx.post(
            f"{model.url.rstrip('/')}/chat/completions",
            json=received.body | {"model": model.name},
            headers={CALL_HEADER: received.headers[CALL_HEADER]}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=MODEL_TIMEOUT_S,
        )
        if reply.is_success:
            with (folder / "calls.jsonl").open("a", encoding="utf-8") as calls:
                print(json.dumps({"label": label, **reply.json()["usage"]}), file=calls)
        return reply.status_code, reply.json()

    with json_server(forward) as server:
        yield {
            "LLM_PROVIDER": "openai",
            "OPENAI_BASE_URL": f"{server.url}/v1",
            "OPENAI_MODEL_ID": author.name,
        }


def _figures(task: Task, result: Json) -> list[int]:
    log = task.folder / "calls.jsonl"
    lines = log.read_text(encoding="utf-8").splitlines() if log.exists() else []
    calls = {call["label"]: call for call in map(json.loads, lines)}.values()
    rehearsal = [call for call in calls if call["label"].startswith("rehearse/")]
    others = [call for call in calls if call not in rehearsal]
    tests = [test for test in result.get("tests", []) if test["verdict"] != "not_automated"]
    return [
        len({test["tc_id"] for test in tests}),
        len(passed_cases(result["first_try"])),
        len(passed_cases(tests)),
        sum(map(bool, result["bugs"].values())),
        len(result["bugs"]),
        *(
            n
            for part in (rehearsal, others)
            for n in (len(part), sum(call["prompt_tokens"] for call in part))
        ),
        sum(call["completion_tokens"] for call in calls),
    ]


def _shown(figures: list[int]) -> list[str]:
    texts = [f"{number:,}" for number in figures]
    return [*texts[:3], f"{texts[3]}/{texts[4]}", *texts[5:]]


def _notes(task: Task, result: Json) -> Iterator[str]:
    for test in result["first_try"]:
        if test["verdict"] not in (*PASSING, "not_automated"):
            why = (test["rca"] or {}).get("notes", test["verdict"])
            yield f"- {task.name} {test['tc_id']}, first try: {why}"
    yield from (
        f"- {task.name} {test['tc_id']} was not automated: {test['reason']}"
        for test in result.get("tests", [])
        if test["verdict"] == "not_automated"
    )
    yield from (f"- {task.name} missed the bug {bug}" for bug, tests in result["bugs"].items() if not tests)


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
