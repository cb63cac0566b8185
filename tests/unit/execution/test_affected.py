import pytest

from qagpt.execution.affected import affected_tests
from qagpt.runtime.messages import is_within

BEFORE = {
    "t/conftest.py": """
import pytest
@pytest.fixture(name="cart")
def make_cart(): return "cart"
@pytest.fixture(autouse=True)
def clean(): return "clean"
""",
    "t/checks.py": "def is_cheap(price): return price < 10\ndef is_dear(price): return price > 99\n",
    "t/test_a.py": """
import pytest
from t.checks import is_cheap
ROWS = [1, 2]
def test_plain(): assert f(1) == "plain"
def test_helper(): assert is_cheap(f(1))
@pytest.mark.parametrize("row", ROWS)
def test_rows(row): assert f(row)
class TestCart:
    size = "size"
    def test_one(self, cart): assert cart
    def test_two(self): assert "two"
""",
    "t/test_b.py": """
import pytest
from .test_a import TestCart as Base
@pytest.fixture
def local(): return "local"
class TestMore(Base):
    def test_three(self, local): assert local
""",
}
TESTS = {
    **{name: f"t/test_a.py::test_{name}" for name in ("plain", "helper", "rows")},
    **{name: f"t/test_a.py::TestCart::test_{name}" for name in ("one", "two")},
    "three": "t/test_b.py::TestMore::test_three",
}


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("\ndef test_plain(): ", "\r\n# A remark\r\ndef test_plain():\r\n    ", ""),
        ('"plain"', '"other"', "plain"),
        ("price < 10", "True", "helper"),
        ("price > 99", "True", ""),
        ("def is_cheap", "def renamed", "helper"),
        ("import is_cheap", "import is_dear as is_cheap", "helper"),
        ("import is_cheap", "import is_cheap, is_dear", ""),
        ("[1, 2]", "[1, 2, 3]", "rows"),
        ('return "cart"', "return None", "one"),
        ('"two"', "True", "two"),
        ('"size"', "0", "one two three"),
        ('return "local"', "return 1", "three"),
        ('return "clean"', "return 1", "plain helper rows one two three"),
        ("ROWS = ", "pytestmark = pytest.mark.slow\nROWS = ", "plain helper rows one two"),
        ("class TestMore(Base):", "class TestMore(Base", "three"),
    ],
)
def test_a_change_touches_the_tests_that_use_what_changed(old, new, touched):
    before = {file: text.encode() for file, text in BEFORE.items()}
    now = {file: text.replace(old, new).encode() for file, text in BEFORE.items()}
    assert now != before

    chosen = affected_tests(now, before)

    assert [
        name for name, test in TESTS.items() if any(is_within(test, one) for one in chosen)
    ] == touched.split()
