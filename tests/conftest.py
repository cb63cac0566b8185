import os

import pytest
from hypothesis import settings

from examples import applications
from qagpt_cli.interpreter import tune_interpreter
from tests.support.browser import browser, page  # noqa: F401
from tests.support.phone import phone  # noqa: F401
from tests.support.pipeline import pipeline, runtime  # noqa: F401

os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    LLM_PROVIDER="rules",
)
os.environ.pop("AWS_PROFILE", None)
tune_interpreter()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since browser tests spend much of their time waiting."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(scope="session")
def kinto():
    with applications.kinto(cheap_hashes=True) as url:
        yield url


@pytest.fixture(scope="session")
def httpbin():
    with applications.httpbin() as url:
        yield url


@pytest.fixture(scope="session")
def django():
    with applications.django("5.2", cheap_hashes=True) as url:
        yield url
