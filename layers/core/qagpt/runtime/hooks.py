"""pytest's hooks: choose the tests, run and heal them, retry the failures and prove the rest.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import gc
import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from time import time
from typing import Any

import pytest

from . import sources, traces
from .adapters.pytest import ignore_options, tear_down, uses_browser
from .attempt import current
from .blame import add_silent_steps, blame
from .confinement import confine
from .failures import MAX_TEXT, describe
from .imports import import_from_copy
from .messages import OUTPUT_FILE, ROW_SLICE, Failure, Message, Outcome, is_within
from .network import guard_network
from .order import ORDER, send
from .repeating import repeat, run
from .waiting import watch_for_hangs
from .watching import watch_imported

Wrapper = Generator[None, Any, None]

_output = os.open(Path(ORDER.folder, OUTPUT_FILE), os.O_RDONLY)

confine()
guard_network()
import_from_copy()
watch_for_hangs()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser) -> Wrapper:
    ignore_options(early_config, parser)
    loaded = yield
    if loaded.excinfo:
        send(Message("uncollected", outcome=Outcome(failure=describe(loaded.excinfo[1], "collect"))))


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Wrapper:
    # Tests are repeated in this process, so a repository's `-n` and `--pdb` can't apply.
    vars(config.option).update(numprocesses=0, dist="no", tx=[], usepdb=False)
    traces.take_over_tracing(config)
    if ORDER.base_url:
        config.option.base_url = ORDER.base_url
    yield


def pytest_exception_interact(node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
    if call.when == "collect" and call.excinfo:
        outcome = Outcome(failure=describe(call.excinfo.value, "collect"), refused=current().outcome.refused)
        send(Message("uncollected", node.nodeid, outcome=outcome))


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.skipped:
        send(Message("uncollected", report.nodeid, outcome=Outcome(skipped=_skip_reason(report))))


def pytest_deselected(items: list[pytest.Item]) -> None:
    send(Message("deselected", node_ids=[item.nodeid for item in items]))


def pytest_runtestloop(session: pytest.Session) -> bool:
    items = _own_share(_selected(session.items))
    sources.collected.update(item.path for item in items)
    sources.side_of.cache_clear()
    in_browser = [item.nodeid for item in items if ORDER.collect_only and uses_browser(item)]
    send(Message("collected", node_ids=[item.nodeid for item in items], in_browser=in_browser))
    items = [] if ORDER.collect_only else items
    outcomes = _run_once([item for item in items if item.nodeid not in ORDER.done], session)
    failed = {name for name, outcome in outcomes.items() if outcome.awaits_retry(ORDER.prove)}
    for item in items:
        if item.nodeid in failed or item.nodeid in ORDER.to_retry:
            send(Message("started", item.nodeid))
            send(Message("retried", item.nodeid, outcome=repeat(item, is_retry=True).outcome))
    if ORDER.prove is not False:
        from .proof.prover import prove_all

        prove_all(_in_time(items), outcomes)
    _finish(session)
    return True


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup() -> Wrapper:
    _enter("setup")
    yield


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_call() -> Wrapper:
    _enter("call")
    os.lseek(_output, 0, os.SEEK_END)
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_teardown() -> Wrapper:
    _enter("teardown")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
    report, attempt = (yield).get_result(), current()
    outcome = attempt.outcome
    outcome.called |= report.when == "call"
    if hasattr(report, "wasxfail"):
        outcome.skipped = f"Marked as an expected failure: {report.wasxfail}".removesuffix(": ")
    elif report.skipped:
        outcome.skipped = _skip_reason(report)
    elif report.failed and not outcome.failure:
        attempt.error = call.excinfo.value if call.excinfo else AssertionError(report.longreprtext)
        outcome.failure = describe(attempt.error, report.when)
        _add_output(outcome.failure)
        blame(attempt, attempt.error)
        if attempt.in_browser and report.when != "teardown":
            outcome.page = attempt.in_browser.explain(attempt.error)
    test = getattr(getattr(item, "function", None), "__code__", None)
    if test and report.when == "call" and not attempt.timeline:
        add_silent_steps(attempt, test, call.excinfo.value if call.excinfo else None)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    outcome = current().outcome
    # pytest-rerunfailures has taken a failure back, to try again.
    if str(report.outcome) == "rerun":
        outcome.retried, outcome.failure = True, None
    elif report.failed and not outcome.failure:
        outcome.failure = describe(AssertionError(report.longreprtext), report.when or "call")


def _enter(phase: str) -> None:
    current().phase = phase
    watch_imported()


def _selected(items: list[pytest.Item]) -> list[pytest.Item]:
    chosen: set[pytest.Item] = set()
    for selector in ORDER.selected:
        node_id, _, rows = selector.partition(ROW_SLICE)
        first, step = map(int, (rows or "0/1").split("/"))
        chosen.update([item for item in items if is_within(item.nodeid, node_id)][first::step])
    return [item for item in items if item in chosen]


def _in_time(items: list[pytest.Item]) -> Iterator[pytest.Item]:
    """The first is always begun, so that every job gets somewhere."""
    return (item for at, item in enumerate(items) if not at or time() < ORDER.last_start)


def _own_share(items: list[pytest.Item]) -> list[pytest.Item]:
    """Dealt out by name, since a plugin may shuffle the tests anew in each process."""
    first, step = ORDER.share
    if step > 1:
        send(Message("dealt", node_ids=[item.nodeid for item in items]))
    own = set(sorted(items, key=lambda item: item.nodeid)[first::step])
    return [item for item in items if item in own]


def _run_once(items: list[pytest.Item], session: pytest.Session) -> dict[str, Outcome]:
    outcomes = {}
    # The session's fixtures outlive the last test, since retries and proof need them.
    for item, following in zip(_in_time(items), [*items[1:], session]):
        send(Message("started", item.nodeid))
        outcomes[item.nodeid] = run(item, following).outcome
        send(Message("ran", item.nodeid, outcome=outcomes[item.nodeid]))
    return outcomes


def _finish(session: pytest.Session) -> None:
    # The first run has already reported on the clean-up of narrower fixtures.
    with suppress(Exception, pytest.fail.Exception):
        tear_down(session, kept=session)
    outcome = Outcome()
    try:
        tear_down(session)
    except (Exception, pytest.fail.Exception) as error:
        outcome.failure = describe(error, "teardown")
    send(Message("finished", outcome=outcome))
    # pytest searches every object for cycles on its way out, five times over.
    gc.freeze()


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    return report.longrepr[2] if isinstance(report.longrepr, tuple) else "Skipped"


def _add_output(failure: Failure) -> None:
    output = os.read(_output, MAX_TEXT).decode(errors="replace") if failure.phase == "call" else ""
    if output.strip():
        failure.log += f"\n\nOutput:\n{output}{'...' if len(output) >= MAX_TEXT else ''}"
