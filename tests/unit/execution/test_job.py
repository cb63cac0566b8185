import pytest

from qagpt.execution.job import Job, may_use_browser


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        *((f"def test_it({name}): ...", True) for name in ("page", "output_path", "connect_options")),
        ('def test_it(api): api.get("/page-2")', False),
    ],
)
def test_the_browser_plugin_is_kept_for_each_of_its_fixtures(source, expected):
    assert may_use_browser(Job(files={"test_it.py": source})) is expected
