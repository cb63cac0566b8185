"""Reading and compiling a wide or a long suite, against one a quarter of its size. No browser runs."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.measuring import Row, medians
from qagpt.codegen.suites import code_to_run
from qagpt.notation.suites.literal_passwords import secrets_of, without_secrets
from qagpt.notation.suites.load import load_suite
from qagpt.notation.suites.preflight import settled
from qagpt.target import Target

ABOUT_FOUR = 4.5


def large_suites(work: Path, url: str) -> Iterator[Row]:
    for name, write, count in (("columns", _wide, 200), ("rows with passwords", _long, 1250)):
        timers: list[Callable[[], float]] = [
            partial(_seconds_to_compile, write(work, size), url) for size in (4 * count, count)
        ]
        large, small = medians(3, *timers)
        yield Row(
            f"compiling a suite of {4 * count:,} {name}, against {count:,}", large, small, "s", ABOUT_FOUR
        )


def _wide(folder: Path, columns: int) -> Path:
    header = ["REQ_ID", "URL", "STEPS", "EXPECTED", *(f"Note {number}" for number in range(columns))]
    rows = [[f"R-{number}", "/", "Save", "Saved", *["a note"] * columns] for number in range(50)]
    file = folder / f"wide-{columns}.csv"
    file.write_text("\n".join(",".join(row) for row in [header, *rows]), encoding="utf-8")
    return file


def _long(folder: Path, rows: int) -> Path:
    steps = [
        {"target": "Username", "action": "fill", "value": "{{user}}"},
        {"target": "Password", "action": "fill", "value": "{{password}}"},
        {"target": "Welcome", "action": "expect_text"},
    ]
    data = [{"user": f"user{number}", "password": f"Secret-{number}-word"} for number in range(rows)]
    case = {"tc_id": "T", "url": "/", "steps": steps, "data": data}
    file = folder / f"long-{rows}.json"
    file.write_text(json.dumps({"req_id": "R", "testcases": [case]}), encoding="utf-8")
    return file


def _seconds_to_compile(file: Path, url: str) -> float:
    started, target = time.perf_counter(), Target(base_url=url)
    suite = settled(load_suite(file), target)
    code_to_run(without_secrets(suite, secrets_of(suite, {}, fields={}), {}), target, 10_000)
    return time.perf_counter() - started
