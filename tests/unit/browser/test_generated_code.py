import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qagpt.codegen.cases import Walk
from qagpt.codegen.pages import CaseCode, PageObjects
from qagpt.codegen.suites import code_to_keep
from qagpt.notation.steps import StepLine, parse_steps
from qagpt.notation.suites.plan import Case, Suite
from qagpt.runtime.discovery.found import Found, route_of
from qagpt.runtime.discovery.plain_locators import locator_of
from qagpt.runtime.healing.locators import literal
from qagpt.runtime.verbs import VERBS
from qagpt.target import Target

TEXTS = st.text("a1 \"'\\\n{}().#é\u202e", min_size=1, max_size=8) | st.sampled_from(
    ["class", "page", '""")']
)


def constants(source):
    return {node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)}


@pytest.mark.parametrize("verb", VERBS.values(), ids=VERBS)
def test_every_verb_compiles_to_a_statement_whose_names_are_all_given(verb):
    case = CaseCode(PageObjects("tests/pages", ".pages"), literal, "not run", str)
    tree = ast.parse("\n".join(case.lines(StepLine(verb.name, verb.target and "Name", verb.value and "tea"))))
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    given = {line.split()[-1] for line in case.imports} | {"page"}
    assert {node.id for node in names} <= given | {
        node.id for node in names if isinstance(node.ctx, ast.Store)
    }
    assert case.fixtures <= {"page"}
    assert verb.kind if verb.target == "element" else not verb.kind or verb.target_has_region


def test_steps_share_a_page_object_and_pass_it_their_variables():
    pages = PageObjects("tests/pages", ".pages")
    case = CaseCode(pages, lambda text: "user" if text == "{{user}}" else literal(text), "not run", str)
    steps = parse_steps("/users/12/?tab=1 | open\nName | fill | Ann\nname | type | e\nDelete@{{user}}")
    assert [line for step in steps for line in case.lines(step)] == [
        "# step: /users/12/?tab=1 | open",
        'tab(page).goto("/users/12/?tab=1")',
        "users_page = UsersPage(page)",
        "# step: Name | fill | Ann",
        'fill(users_page.name_field, "Ann")',
        "# step: name | type | e",
        'type_into(users_page.name_field, "e")',
        "# step: Delete@{{user}} | click",
        "users_page.delete_in_user(user).click()",
    ]
    assert (
        "element(self.page, 'Delete', 'clickable', region=region)"
        in pages.files()["tests/pages/users_page.py"]
    )
    assert pages.purposes().keys() == pages.files().keys()
    assert max(text.count("\n") for text in pages.files().values()) < 300


@given(TEXTS, TEXTS, TEXTS)
def test_any_text_reaches_the_code_as_data(target, value, other):
    steps = [StepLine("fill", target, value, other), StepLine("expect_text", value)]
    case = Case(tc_id=other, req_id=other, title=value, row_id=other, url=target, steps=steps)
    found = Found(f"get_by_text({literal(other + ').' * 40)}).get_by_label({literal(target)})", "label", 0.9)
    walk = Walk("pass", {1: (f"/{other}", found)})
    files = code_to_keep(Suite(req_id=other, cases=[case]), Target(base_url="/"), 10_000, [walk]).files
    held = set().union(
        *(
            constants(text)
            for path, text in files.items()
            if path.endswith(("_page.py", "suite.py")) or "/test_" in path
        )
    )
    assert {target, value, other, other + ")." * 40} <= held


def test_a_long_suite_is_split_into_short_files():
    cases = [Case(tc_id=f"T{n}", req_id="R-1", steps=[StepLine("expect_text", "Hi")]) for n in range(120)]
    code = code_to_keep(Suite(req_id="R-1", cases=cases), Target(), 10_000, [Walk("pass")] * len(cases))
    assert code.node_ids[119] == "tests/test_r_1_5.py::test_t119[chromium]"
    assert max(text.count("\n") for path, text in code.files.items() if path.endswith(".py")) < 300


@pytest.mark.parametrize(
    ("url", "route"),
    [
        ("http://127.0.0.1:8000/users/12/edit?next=/a", "/users/*/edit"),
        ("https://shop.test/#/orders/5f3c9a2e?x=1", "/orders/*"),
        ("/v2/docs#intro", "/v2/docs"),
        ("login", "/login"),
    ],
)
def test_a_route_names_no_host_and_no_record(url, route):
    assert route_of(url) == route


@pytest.mark.parametrize("code", ["evaluate('1')", "get_by_text(open('x'))", "__class__", "get_by_text(", ""])
def test_a_remembered_locator_is_never_executed(code):
    class Page:
        def get_by_text(self, text):
            return text

    assert locator_of("get_by_text(name)", Page(), {"name": "Go"}) == "Go"
    with pytest.raises(ValueError, match="is not a locator"):
        locator_of(code, Page())
