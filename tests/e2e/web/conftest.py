import secrets
from contextlib import ExitStack

import pytest

from qagpt.sign_on.setup import CALLBACK
from tests.support.identity import identity_provider
from tests.support.pipeline import PATIENCE_S


@pytest.fixture
def new_tab(browser):
    """Gives a tab of a new browser, with JavaScript off unless it is asked for."""
    with ExitStack() as stack:

        def new_tab(**options):
            usual = {"java_script_enabled": False, "ignore_https_errors": True}
            context = stack.enter_context(browser.new_context(**usual | options))
            context.set_default_timeout(PATIENCE_S * 1000)
            return context.new_page()

        yield new_tab


@pytest.fixture
def team(pipeline):
    return pipeline.services.team(f"team{secrets.token_hex(4)}")


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    with identity_provider(tmp_path_factory.mktemp("identity")) as running:
        yield running


@pytest.fixture
def sign_on(pipeline, provider):
    """The provider, with the instance set to use it."""
    pipeline.configure(**provider.register(f"{pipeline.url}{CALLBACK} http://127.0.0.1/unused"))
    return provider
