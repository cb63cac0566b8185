"""What a failed browser test's result says."""

import base64
import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from qagpt.acceptance.seals import sealed
from qagpt.runtime.carried import support_files
from tests.support.faulty_shop import serve_shop
from tests.support.jobs import by_name, run_files
from tests.support.pictures import colour_at

CONFTEST = """
    import pytest
    from playwright.sync_api import expect
    from pages.by_name import register

    expect.set_options(timeout=300)

    @pytest.fixture(scope="session")
    def browser_context_args(browser_context_args, playwright):
        register(playwright)
        return browser_context_args
"""
TESTS = """
    import pytest
    from playwright.sync_api import expect
    from pages.by_name import expect_no_text, text_on

    def test_in_the_tickets_words(page):
        # step: /long | open
        page.goto("/long")
        # step: Refund | expect_no_text
        expect_no_text(page, "Refund")
        # step: | nothing to watch
        len(page.frames)
        # step: Sum: 28.00 | expect_text
        expect(text_on(page, "Sum: 28.00")).to_be_visible()
        # step: Basket | expect_text
        expect(text_on(page, "Basket")).to_be_visible()

    def test_written_by_hand(page):
        page.goto("/plain")
        expect_no_text(page, "Refund")
        page.get_by_role("heading", name="Basket").click()
        expect(page.locator("p")).to_have_text("Sum: 28.00")

    @pytest.mark.parametrize("path", ["banner", "widget", "live"])
    def test_beside(page, path):
        page.goto(path)
        expect(page.get_by_text("Sum: 28.00")).to_be_visible()

    @pytest.mark.parametrize("path", ["order", "gateway", "slow"])
    def test_click(page, path):
        page.goto(path)
        page.get_by_role("button").click()
        expect(page.get_by_text("Thank you")).to_be_visible()

    def test_refused(page):
        page.goto("/join")
        page.get_by_label("Name").fill("Ann")
        page.get_by_role("button").click()
        expect(page.get_by_text("Welcome")).to_be_visible()

    def test_silent(page):
        page.goto("/silent", timeout=500)

    def test_green(page):
        page.goto("/plain")
"""


def run(source, url, **options):
    support = {f"tests/pages/{name}": text for name, text in (support_files() | {"__init__.py": ""}).items()}
    files = support | {"tests/conftest.py": CONFTEST, "tests/test_shop.py": source} | options.pop("files", {})
    return run_files(files, base_url=url, **options)


@pytest.fixture(scope="module")
def result():
    with serve_shop() as url:
        return run(TESTS, url)


@pytest.fixture(scope="module")
def tests(result):
    return {
        name.replace("[chromium]", "").replace("chromium-", ""): one for name, one in by_name(result).items()
    }


def test_the_steps_are_the_ticket_s_and_the_one_that_failed_is_marked(tests):
    test = tests["in_the_tickets_words"]
    assert [(step.description, step.outcome, step.locator) for step in test.steps] == [
        ("/long | open", "passed", ""),
        ("Refund | expect_no_text", "passed", ""),
        ("| nothing to watch", "passed", ""),
        ("Sum: 28.00 | expect_text", "failed", ""),
    ]
    assert test.rca.evidence.step == "Sum: 28.00 | expect_text"


def test_a_test_written_by_hand_has_its_own_calls_as_steps_in_plain_words(tests):
    test = tests["written_by_hand"]
    assert [step.description for step in test.steps] == [
        "goto /plain -> 200",
        "expect_no_text(page, 'Refund')",
        'click heading "Basket"',
        'expect p to have text "Sum: 28.00"',
    ]
    assert test.rca.evidence.actual == "Sum: 31.20"
    assert "Sum: 31.20" in test.rca.notes


@pytest.mark.parametrize("name", ["in_the_tickets_words", "beside[banner]", "beside[widget]", "beside[live]"])
def test_what_was_there_anyway_is_no_cause_and_the_page_s_text_is_given(tests, name):
    rca = tests[name].rca
    assert (tests[name].verdict, rca.cause) == ("fail", "assertion_mismatch")
    assert rca.notes == 'Expected "Sum: 28.00", but the page shows "Sum: 31.20".'
    assert "Actual value: None" not in rca.evidence.log
    assert "Aria snapshot" not in rca.evidence.log


def test_the_screenshot_has_the_text_that_is_below_the_fold(tests, page):
    image = tests["in_the_tickets_words"].rca.evidence.screenshot_jpeg_base64
    red, green, _ = colour_at(page, image, 640, 620)
    assert red > 200 > 50 > green


@pytest.mark.parametrize(
    ("name", "verdict", "cause", "words"),
    [
        ("click[order]", "fail", "assertion_mismatch", "/status/500: 500"),
        ("click[gateway]", "error", "env_fault", "/status/502: 502"),
        ("click[slow]", "fail", "timing_instability", "still waiting for POST"),
        ("refused", "fail", "data_issue", "That name is taken"),
        ("silent", "fail", "timing_instability", "still waiting for GET"),
    ],
)
def test_what_the_failing_step_led_to_is_its_cause(tests, name, verdict, cause, words):
    assert (tests[name].verdict, tests[name].rca.cause) == (verdict, cause)
    assert words in tests[name].rca.notes


def test_each_failed_test_has_a_trace_and_a_green_one_has_none(result, tests):
    assert {name for name, test in tests.items() if len(test.traces) != 1} == {"green"}
    assert len(result.traces) == len(tests) - 1
    with ZipFile(BytesIO(base64.b64decode(result.traces[tests["refused"].traces[0]]))) as trace:
        events = [json.loads(line) for line in trace.read("trace.trace").splitlines()]
    assert {"goto", "fill", "click", "expect"} <= {event.get("method") for event in events}
    assert any(
        "That name is taken" in json.dumps(event) for event in events if event["type"] == "frame-snapshot"
    )


def test_a_frozen_page_ends_its_test_alone_and_the_repository_s_tracing_option_holds():
    source = """
        from playwright.sync_api import expect

        def test_frozen(page):
            page.goto("/frozen")
            page.get_by_role("button").click(no_wait_after=True)
            while page.locator("button").count():
                pass

        def test_next(page):
            page.goto("/plain")
    """
    with serve_shop() as url:
        result = run(
            source, url, test_time_limit_s=10, files={"pytest.ini": "[pytest]\naddopts = --tracing=on"}
        )
    frozen, following = result.tests
    assert (frozen.rca.cause, following.verdict) == ("timing_instability", "pass")
    assert "The page hung at" in frozen.rca.notes
    assert following.traces == list(result.traces) != []


def test_a_missing_element_is_explained_to_tests_that_carry_sealed_scripts_of_another_release():
    source = """
        from pages.by_name import element

        def test_missing(page):
            page.set_default_timeout(300)
            page.goto("/order")
            element(page, "Gift wrap", "clickable").click()
    """
    scripts = {name: text for name, text in support_files().items() if name.endswith(".js")}
    scripts["scripts/outlook.js"] += "const ADDED_LATER = 1;\n"
    files = {f"tests/pages/{name}": sealed(name, text) for name, text in scripts.items()}
    with serve_shop() as url:
        (test,) = run(source, url, files=files).tests
    assert 'Nothing that fits the action is called "Gift wrap". There is: button' in test.rca.notes
