"""A night of 300 tickets beside one of 30: `python -m benchmarks.nights`.

The nights' machine, its handlers, the store and the pages are real. Each ticket's rerun is a stand-in that
ends at once with five results, and every history is filled to its retention before the pages are timed.
"""

import json
import tempfile
import time
from pathlib import Path
from statistics import median

import pytest

from qagpt.nightly.history import RESULTS_KEPT
from qagpt.settings import Settings
from qagpt_cli.local.runtime import local_runtime
from tests.support.nights import KEY, Shop, result, stand_in_reruns
from tests.support.pipeline import Pipeline

SIZES = (30, 300)
TESTS = [
    result(number, title=f"A requirement of an ordinary length, number {number}") for number in range(1, 6)
]
LOADS = 41
HISTORY_LIMIT, PAYLOAD_LIMIT = 25_000, 256 * 1024


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        local_runtime(Path(folder), Settings()) as runtime,
        pytest.MonkeyPatch.context() as patch,
    ):
        stand_in_reruns(patch, lambda _run: TESTS)
        shops = [_played(Shop.new(Pipeline(runtime, patch)), size) for size in SIZES]
        for name, path in {"page": "/dashboard/project", "history": "/dashboard/project/history"}.items():
            small, large = _load_times(shops, path)
            print(f"{name}: {small:.1f} ms for 30 tickets, {large:.1f} ms for 300: {large / small:.2f}x")


def _played(shop, size):
    for number in range(1, size + 1):
        shop.approve_stand_in(f"SHOP-{number}", TESTS, "A ticket's title")
    shop.api("POST", "rerun")
    while shop.night.status == "RUNNING":
        time.sleep(1)
    assert shop.morning().counts == {"pass": size * len(TESTS)}
    services = shop.pipeline.services
    executions = services.wiring.night_machine_arn.replace(":stateMachine:", ":execution:")
    history = services.client("stepfunctions").get_execution_history(
        executionArn=f"{executions}:{shop.night.night_id}"
    )
    events, largest = len(history["events"]), max(map(_payload_bytes, history["events"]))
    print(
        f"{size} tickets: {events} events of {HISTORY_LIMIT}, largest payload {largest} B of {PAYLOAD_LIMIT}"
    )
    _fill_to_retention(shop)
    shop.pipeline.http.post("/dashboard/sign-in", data={"key": shop.key})
    return shop


def _payload_bytes(event):
    details = (value for value in event.values() if isinstance(value, dict))
    return max((len(json.dumps(each).encode()) for each in details), default=0)


def _fill_to_retention(shop):
    project = shop.project
    board = project.board()
    board.nights *= RESULTS_KEPT
    project.store.board(KEY).put(board)
    for ticket_id in board.tickets:
        history = project.store.history(ticket_id).get()
        history.runs = [history.runs[-1].model_copy(update={"number": n}) for n in range(RESULTS_KEPT)]
        for test in history.tests.values():
            test.points = [test.points[-1]._replace(run=number) for number in range(RESULTS_KEPT)]
        project.store.history(ticket_id).put(history)


def _load_times(shops, path):
    """Medians in milliseconds, with the loads of the two projects taking turns."""
    queries = [{"key": KEY, "ticket": shop.project.ticket("SHOP-1").ticket_id} for shop in shops]
    times = [[] for _ in shops]
    for _ in range(LOADS):
        for shop, query, taken in zip(shops, queries, times, strict=True):
            started = time.perf_counter()
            assert shop.pipeline.http.get(path, params=query).status_code == 200
            taken.append((time.perf_counter() - started) * 1000)
    return map(median, times)


if __name__ == "__main__":
    main()
