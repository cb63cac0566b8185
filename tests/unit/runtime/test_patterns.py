"""A regular expression can't hang a run."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from qagpt.runtime.support.api import patterns
from qagpt.runtime.support.api.comparing import compare, verify
from qagpt.runtime.support.api.matchers import Is

SLOW = Is.matching("^(a+)+$")


def in_a_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


@pytest.mark.parametrize("call", [lambda function, *arguments: function(*arguments), in_a_thread])
def test_a_search_that_would_never_end_is_stopped(monkeypatch, call):
    assert (call(SLOW.holds, "aaa"), call(SLOW.holds, "aab")) == (True, False)
    monkeypatch.setattr(patterns, "SEARCH_LIMIT_S", 0.2)
    with pytest.raises(patterns.SlowPatternError, match=r"\^\(a\+\)\+\$ takes over"):
        call(SLOW.holds, "a" * 60 + "b")


def test_unordered_arrays_inside_each_other_are_compared_once():
    actual, expected = [1], [Is.captured("n"), ...]
    for _ in range(99):
        actual, expected = [0, actual], [expected, ...]
    assert verify(list(compare(actual, expected))) == {"n": 1}
