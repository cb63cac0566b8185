import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.speed.large_suites import large_suites
from benchmarks.speed.measuring import QAGPT, ROOT, Command, Row, cost_of, medians, timer
from benchmarks.speed.proof import proof
from benchmarks.speed.stored import multiply, run_id_in
from benchmarks.speed.waiting import serve_runs
from examples import applications
from qagpt.files import write_files
from qagpt.state import RunState
from qagpt_lambdas.catalogue import MODULES, STAGES

PYTEST = Path(sys.executable).with_name("pytest")
TICKET = ROOT / "examples/kinto.md"
CRITERION = "- Page {0} is not there.\n\n```http\nGET /v1/page-{0}\n\nHTTP/1.1 404 Not Found\n```\n"
WAITING_RUNS = 50


def run_command(ticket: Path, url: str, out: Path | str = "out") -> Command:
    return [QAGPT, "run", ticket, "--out", out, "--base-url", url, "--approve", "all", "--no-prove"]


def ticket_of(criteria: int) -> str:
    return "# Pages\n\n## Acceptance criteria\n\n" + "\n".join(map(CRITERION.format, range(criteria)))


def run(work: Path, url: str) -> Iterator[Row]:
    floor = timer(
        sys.executable, "-m", "benchmarks.speed.floor", RunState(run_id="r", execution="r").model_dump_json()
    )
    ours, machine, tests = medians(
        5, timer(*run_command(TICKET, url)), floor, timer(PYTEST, work / "demo/tests", "--base-url", url)
    )
    yield Row(
        "`qagpt run`, against moto with empty handlers and one pytest run", ours, machine + tests, "s", 1.2
    )


def tickets(work: Path, url: str) -> Iterator[Row]:
    write_files(work / "tickets", {f"{number}.md": ticket_of(2) for number in range(10)})
    ten, one = medians(3, *(timer(*run_command(work / name, url)) for name in ("tickets", "tickets/0.md")))
    yield Row("ten small tickets in one command, against one", ten, one, "s", 4)


def workers(work: Path, _url: str) -> Iterator[Row]:
    source, python = applications.itsdangerous()
    known = ["--baseline", work / "baseline.json"]
    verify: Command = [
        QAGPT,
        "verify",
        source / "tests",
        "--out",
        "out",
        "--python",
        python,
        "--prove",
        *known,
    ]
    cost_of([*verify, "--update-baseline"])
    two, one = medians(5, timer(*verify, "--workers", "2"), timer(*verify))
    yield Row("`verify --prove --workers 2` on itsdangerous's tests, against one worker", two, one, "s", 0.65)


def imports(_work: Path, _url: str) -> Iterator[Row]:
    libraries = (
        "import boto3; from pydantic import BaseModel; from aws_lambda_powertools import Logger, Metrics"
    )
    handlers = [timer(sys.executable, "-c", f"import {MODULES[stage]}") for stage in STAGES]
    floor, *ours = medians(21, timer(sys.executable, "-c", libraries), *handlers)
    slowest = STAGES[ours.index(max(ours))]
    yield Row(
        f"importing the slowest stage handler (`{slowest}`), against its libraries",
        max(ours),
        floor,
        "s",
        1.25,
    )


def commands(work: Path, _url: str) -> Iterator[Row]:
    files = [work / "demo/spec.md", *work.glob("demo/features/*"), *work.glob("demo/tests/test_*.py")]
    checks = [timer(QAGPT, "check", file) for file in files]
    floor, helped, *checked = medians(15, timer(PYTEST, "--version"), timer(QAGPT, "--help"), *checks)
    yield Row("`qagpt --help`, against `pytest --version`", helped, floor, "s", 2)
    for file, seconds in zip(files, checked, strict=True):
        yield Row(
            f"`qagpt check` on a `{file.suffix}` file, against `pytest --version`", seconds, floor, "s", 2
        )


def growth(work: Path, url: str) -> Iterator[Row]:
    def criteria(count: int) -> Command:
        (work / f"{count}.md").write_text(ticket_of(count), encoding="utf-8")
        return run_command(work / f"{count}.md", url)

    def suite_rows(count: int) -> Command:
        steps = [{"action": "expect_text", "target": "kinto"}]
        case = {
            "tc_id": "T",
            "url": "/v1/?row={{row_id}}",
            "steps": steps,
            "data": [{"row_id": n} for n in range(count)],
        }
        (work / f"{count}.json").write_text(
            json.dumps({"req_id": "R", "testcases": [case]}), encoding="utf-8"
        )
        return [QAGPT, "suite", work / f"{count}.json", "--out", "out", "--base-url", url]

    yield from _tenfold("criteria", criteria, 20, 12)
    yield from _tenfold("suite rows", suite_rows, 20, 12)


def stored(work: Path, _url: str) -> Iterator[Row]:
    def opening(count: int) -> Command:
        data = shutil.copytree(work / "demo/.qagpt", work / f"stored-{count}")
        multiply(data, run_id_in(data), count)
        return [sys.executable, "-m", "benchmarks.speed.stored", data]

    yield from _tenfold("stored runs", opening, 100, 1.3)


def _tenfold(name: str, command: Callable[[int], Command], count: int, target: float) -> Iterator[Row]:
    small, large = (cost_of(command(size), watch_memory=True) for size in (count, 10 * count))
    measure = f"{10 * count:,} {name}, against {count}"
    yield Row(f"{measure}: time", large.seconds, small.seconds, "s", target)
    yield Row(f"{measure}: memory", large.peak_mb, small.peak_mb, "MB", target)


def waiting(_work: Path, url: str) -> Iterator[Row]:
    cost = serve_runs(WAITING_RUNS, ticket_of(1), url)
    yield Row(
        f"{WAITING_RUNS} runs waiting at once and finishing in {cost.seconds:.0f} s, against 600 MB",
        cost.peak_mb,
        600,
        "MB",
        1,
    )


def main() -> None:
    every = (run, tickets, proof, workers, stored, imports, commands, growth, large_suites, waiting)
    groups = {group.__name__: group for group in every}
    if unknown := set(sys.argv[1:]) - set(groups):
        sys.exit(f"There is no measure {unknown.pop()}. Choose from {', '.join(groups)}.")
    with tempfile.TemporaryDirectory() as folder, applications.kinto() as url:
        cost_of(run_command(TICKET, url, Path(folder) / "demo"))
        print("| measure | ours | against | ratio | target | holds |\n|---|---|---|---|---|---|")
        for name in sys.argv[1:] or groups:
            for row in groups[name](Path(folder), url):
                print(row, flush=True)


main()
