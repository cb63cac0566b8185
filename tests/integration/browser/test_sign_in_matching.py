"""A sign-in's responses are matched as a ticket's are."""

import pytest

from qagpt.browser.sign_in import SignInError, sign_in
from qagpt.target import AllowList, SignIn, Target
from tests.integration.rules.test_generated_api_tests import FAILS, HOLDS, SECRET, header, text

MORE = {"part of a header": header("invalid", "X-A: valid"), "other case": text("WELCOME", "Welcome")}


def signs_in(url, http):
    target = Target(base_url=url, allowed=AllowList(urls=[url]), sign_in=SignIn(http=http))
    try:
        sign_in(None, target, {"PASSWORD": SECRET})
    except SignInError:
        return False
    return True


@pytest.mark.parametrize(("examples", "expected"), [(HOLDS, True), (FAILS | MORE, False)])
def test_a_sign_in_passes_when_a_test_would(httpbin, examples, expected):
    assert [name for name, http in examples.items() if signs_in(httpbin, http) != expected] == []
