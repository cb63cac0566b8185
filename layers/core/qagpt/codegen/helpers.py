"""The few helpers and fixtures that generated tests may need. A file gets only those that it uses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Snippet:
    source: str
    imports: tuple[str, ...] = ()


HELPERS = {
    "assert_matches": Snippet('''
def assert_matches(actual, expected, where="body"):
    """An object may have further fields. An array must have the same length and order."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            assert key in actual, f"{where} has no field {key!r}"
            assert_matches(actual[key], value, f"{where}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list):
        problem = f"{where} has length {len(actual)}, not {len(expected)}"
        assert len(actual) == len(expected), problem
        for index, value in enumerate(expected):
            assert_matches(actual[index], value, f"{where}[{index}]")
    else:
        problem = f"{where} is {actual!r}, not {expected!r}"
        assert actual == expected, problem
        if isinstance(expected, (int, float)):
            # In Python, True == 1.
            assert isinstance(actual, bool) == isinstance(expected, bool), problem
'''),
    "assert_header": Snippet('''
def assert_header(response, name, expected):
    """Case and spacing don't matter, nor do a Content-Type's unstated parameters."""
    assert name in response.headers, f"there is no header {name}"
    actual = response.headers[name]
    values = [actual, *response.headers.get_list(name)]
    if name.lower() == "content-type":
        values.append(actual.partition(";")[0])
    values = ["".join(value.lower().split()) for value in values]
    problem = f"{name} is {actual!r}, not {expected!r}"
    assert "".join(expected.lower().split()) in values, problem
'''),
    "cookie_like": Snippet(
        '''
def cookie_like(headers, pattern):
    """The match of the first Set-Cookie header that has one."""
    cookies = headers.get_list("Set-Cookie")
    matches = (re.fullmatch(pattern, cookie, re.IGNORECASE) for cookie in cookies)
    return next(filter(None, matches), None)
''',
        ("import re",),
    ),
    "assert_contains": Snippet(
        r'''
def assert_contains(text, expected):
    """Line endings don't matter, and 15 is not found in 150, -15 or 15.5."""
    before = r"(?<!\d)(?<!\d\.)(?<!\B-)" if expected[:1].isdigit() else ""
    after = r"(?!\d|\.\d*[1-9])" if expected[-1:].isdigit() else ""
    pattern = before + re.escape(expected) + after
    found = re.search(pattern, text) or re.search(pattern, text.replace("\r\n", "\n"))
    assert found, f"{expected!r} is not in the body {text!r}"
''',
        ("import re",),
    ),
    "Untyped": Snippet(
        '''
class Untyped(str):
    """A value that was read from text has no type, so "7" also equals the number 7."""

    def __eq__(self, other):
        is_scalar = isinstance(other, (int, float))
        return str(self) == (json.dumps(other) if is_scalar else other)
''',
        ("import json",),
    ),
    "as_text": Snippet(
        '''
def as_text(value):
    """A captured value as JSON spells it: true and null, not True and None."""
    return value if isinstance(value, str) else json.dumps(value)
''',
        ("import json",),
    ),
    "form": Snippet(
        '''
def form(fields):
    """Quotes the spaces and the letters outside ASCII, and leaves the rest as it is."""
    return quote(fields, safe=punctuation)
''',
        ("from string import punctuation", "from urllib.parse import quote"),
    ),
    "quoted": Snippet(
        """
def quoted(value):
    text = quote(value if isinstance(value, str) else json.dumps(value), safe="")
    # The client would resolve these itself.
    return text.replace(".", "%2E") if text in (".", "..") else text
""",
        (
            "import json",
            "from urllib.parse import quote",
        ),
    ),
    "basic": Snippet(
        '''
def basic(credentials):
    """The Authorization header for "user:password", or for credentials that are already encoded."""
    if ":" in credentials:
        credentials = b64encode(credentials.encode()).decode()
    return f"Basic {credentials}"
''',
        ("from base64 import b64encode",),
    ),
    "echoed": Snippet('''
def echoed(value):
    """Python's prompt shows the value of each expression, even inside a loop."""
    if value is not None:
        print(repr(value))
'''),
    "reads_like": Snippet(
        '''
def reads_like(actual, expected, options=0):
    """Compares as doctest does, with three dots for any text."""
    checker = doctest.OutputChecker()
    return checker.check_output(expected, actual, doctest.ELLIPSIS | options)
''',
        ("import doctest",),
    ),
}

FIXTURES = {
    "api": Snippet(
        '''
@pytest.fixture
def api(request):
    """A client for the application. It keeps cookies, and follows no redirect."""
    base_url = (
        os.environ.get("QAGPT_API_URL")
        or request.config.getoption("base_url", default=None)
        or os.environ["QAGPT_BASE_URL"]
    )
    headers = json.loads(os.environ.get("QAGPT_HEADERS", "{}"))
    # A header that still holds a variable waits for the sign-in to capture it.
    headers = {name: value for name, value in headers.items() if "{{" not in value}
    with httpx.Client(base_url=base_url, headers=headers, timeout=30) as client:
        yield client
''',
        ("import json", "import os", "import httpx"),
    ),
    "unique": Snippet(
        '''
@pytest.fixture
def unique():
    """A short string that is new for each run of a test."""
    return uuid4().hex[:10]
''',
        ("from uuid import uuid4",),
    ),
    "captured": Snippet('''
@pytest.fixture
def captured():
    """The values that a test shares with its set-up and clean-up."""
    return {}
'''),
    "shown": Snippet('''
@pytest.fixture
def shown(capsys):
    """What Python's prompt would show for a value: anything printed, then its repr."""

    def show(value=None):
        printed = capsys.readouterr().out
        return printed.removesuffix("\\n") if value is None else printed + repr(value)

    return show
'''),
}
