"""Records fingerprints when a test is green, heals its locators later, and explains its failure.

QAGPT_MEMORY_DIR names the memory folder, and QAGPT_HEALING=off passes every call straight through.
Results go into each test's `user_properties`.
"""

from __future__ import annotations

from collections.abc import Generator
from importlib.util import find_spec
from typing import Any

import pytest


def pytest_configure(config: pytest.Config) -> None:
    if find_spec("playwright"):
        config.pluginmanager.register(HealingPlugin(config))


class HealingPlugin:
    def __init__(self, config: pytest.Config) -> None:
        from .interception import Interceptor

        self._interceptor = Interceptor(config.rootpath)
        self._is_green = False
        config.add_cleanup(self._interceptor.install())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._interceptor.begin(item.nodeid)
        self._is_green = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        test = self._interceptor.test
        if test and call.excinfo and call.when != "teardown":
            with self._interceptor.paused():
                item.user_properties += test.explain(call.excinfo.value)
        if test and call.when == "teardown":
            item.user_properties += test.finish(is_green=self._is_green and not call.excinfo)
            self._interceptor.test = None
        self._is_green &= (yield).get_result().passed
