"""What QA-GPT needs of pytest that its public API does not give."""

from __future__ import annotations

from typing import Any

import pytest

BROWSER_FIXTURES = {"browser", "page"}
BROWSER_STARTERS = {"sync_playwright", "async_playwright", "new_page"}
COVERAGE_VALUES = ("--cov", "--cov-report", "--cov-config", "--cov-fail-under", "--cov-context")
COVERAGE_FLAGS = ("--cov-branch", "--cov-append", "--no-cov-on-fail", "--no-cov")


def ignore_options(config: pytest.Config, parser: pytest.Parser) -> None:
    """Those in a repository's `addopts` that change no verdict, so that their plugins need not be there."""
    known, group = vars(config.known_args_namespace), parser.getgroup("ignored")
    if "cov_source" in known:
        # Coverage of a copy that is run many times over would only slow it down.
        known["cov_source"] = []
    else:
        group.addoption(*COVERAGE_VALUES, nargs="?", dest="ignored")
        group.addoption(*COVERAGE_FLAGS, action="store_true", dest="ignored")
    if "numprocesses" not in known:
        # As in pytest-xdist: the public method refuses a lower-case short option.
        group._addoption("-n", "--numprocesses", "--dist", "--maxprocesses", dest="ignored")


def tear_down(session: pytest.Session, kept: Any = None) -> None:
    session._setupstate.teardown_exact(kept)


def is_own_error(error: BaseException) -> bool:
    return type(error).__module__.startswith("_pytest")


def fixture_names(item: pytest.Item, *scopes: str) -> set[str]:
    """Those that the test uses, directly or not, which have one of these scopes."""
    return {name for name, found in _fixtures(item).items() if found and found[-1].scope in scopes}


def uses_browser(item: pytest.Item) -> bool:
    """By all the fixtures that it takes, through others too, and by what it or one of them starts."""
    fixtures = _fixtures(item)
    functions: list[Any] = [
        getattr(item, "function", None),
        *(one.func for some in fixtures.values() for one in some),
    ]
    names = {name for one in functions if hasattr(one, "__code__") for name in one.__code__.co_names}
    return bool(fixtures.keys() & BROWSER_FIXTURES or names & BROWSER_STARTERS)


def _fixtures(item: pytest.Item) -> dict[str, Any]:
    return getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
