from qagpt.execution.job import Job
from qagpt.execution.runner import run_job
from qagpt.execution.shards import may_be_misjudged, shard


def module(count, fixture):
    return "".join(f"def test_{number}({fixture}): pass\n" for number in range(count))


def test_twenty_api_cases_are_one_shard():
    assert [len(ids) for ids in shard({"tests/test_a.py": module(20, "api"), "tests/conftest.py": ""})] == [
        20
    ]


def test_browser_cases_are_split_in_order_with_none_lost():
    shards = shard({"tests/test_a.py": module(25, "page")})
    assert len(shards) == 3
    assert [name for ids in shards for name in ids] == [f"tests/test_a.py::test_{n}" for n in range(25)]


def test_a_long_table_is_split_by_rows():
    source = f"ROWS = {list(range(120))}\n@pytest.mark.parametrize('row', ROWS)\ndef test_a(row): pass"
    assert shard({"test_a.py": source}) == [[f"test_a.py::test_a::rows:{first}/3"] for first in range(3)]


def test_a_file_that_does_not_parse_is_still_run_so_that_it_fails():
    assert shard({"test_a.py": "def test_a(:"}) == [["test_a.py"]]


def test_a_browser_that_comes_through_a_fixture_of_the_team_s_own_is_counted():
    source = """import pytest
@pytest.fixture
def shop(page): return page
@pytest.mark.parametrize("row", range(32))
def test_shop(shop, row): pass
@pytest.mark.parametrize("row", list("abcdefghijkl"))
def test_sum(row): pass
"""
    files = {"test_a.py": source}
    collected = run_job(Job(files=files, collect_only=True)).collected
    assert collected == {"test_a.py::test_shop": (32, True), "test_a.py::test_sum": (12, False)}
    assert may_be_misjudged(files)
    assert [ids[0] for ids in shard(files, collected)][:4] == [
        f"test_a.py::test_shop::rows:{n}/4" for n in range(4)
    ]
