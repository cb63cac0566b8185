"""The rules by which tickets share a suite's files."""

import pytest

from qagpt.acceptance.criteria import Demand
from qagpt.acceptance.members import merged, only_adds
from qagpt.acceptance.places import new_root, ticket_folder
from qagpt.acceptance.seals import SUPPORT_VERSION, reconciled, sealed
from qagpt.errors import ConflictError
from qagpt.knowledge.code.module import read_module
from qagpt.knowledge.code.page_objects import team_pages
from qagpt.knowledge.overlaps import overlaps


def page(imports="", **members):
    methods = (
        f'\n    def {name}(self):\n        """{name}"""\n        return {code}\n'
        for name, code in members.items()
    )
    return f"import os\n{imports}\n\nclass Login:\n    def __init__(self):\n        pass\n" + "".join(methods)


def test_a_member_joins_in_order_with_its_import_and_the_repositorys_own_stay():
    ours = page("from a import b, unused\n", email="1", name="b()")
    theirs = page(email="'healed'  # By hand.", save="3")
    result = merged("p.py", "", ours, theirs)
    assert result == page("from a import b\n", email="'healed'  # By hand.", name="b()", save="3")
    assert only_adds("p.py", theirs, result)
    assert not only_adds("p.py", ours, result)


def test_a_heal_is_merged_unless_the_member_has_changed_there_too():
    assert merged("p.py", page(a="1"), page(a="2"), page(a="1", b="1")) == page(a="2", b="1")
    with pytest.raises(ConflictError, match=r"p\.py has another Login\.a"):
        merged("p.py", page(a="1"), page(a="2"), page(a="3"))


def test_support_code_is_replaced_only_by_other_code_and_never_over_an_edit():
    old, new = sealed("s.py", "a = 1\n"), sealed("s.py", "a = 2\n")
    edited, later = f"# Mine.\n{old}", old.replace(f"version {SUPPORT_VERSION}", "version 999")
    assert reconciled("s.py", old, new) == new
    assert reconciled("s.py", edited, old) == edited
    assert reconciled("s.py", later, new) == later
    assert reconciled("s.py", "a = 3\n", new) == "a = 3\n"
    with pytest.raises(ConflictError, match=r"s\.py was edited by hand.*delete the file"):
        reconciled("s.py", edited, new)


@pytest.mark.parametrize(
    ("paths", "root"),
    [
        ([], "tests/acceptance"),
        (["e2e/conftest.py", "src/shop/tests/test_a.py"], "e2e/acceptance"),
        (["tests/acceptance/test_theirs.py"], "tests/acceptance_suite"),
    ],
)
def test_the_suite_starts_among_the_teams_tests_and_in_no_folder_of_theirs(paths, root):
    assert new_root(paths) == root


def test_a_tickets_folder_is_none_of_the_suites():
    assert [ticket_folder("r", name) for name in ("pages", "12")] == ["r/ticket_pages", "r/ticket_12"]


def test_a_teams_locator_is_used_by_its_name_and_a_selector_only_on_its_own_page():
    module = read_module(
        "tests/pages/entry.py",
        """class SignInPage:
    def __init__(self, page):
        self.user_input = page.locator("#u")
        self.secret = page.get_by_label("Password:")

    @property
    def submit(self):
        return self.page.get_by_role("button", name="Log in")
""",
    )
    module.name = "pages.entry"
    (found,) = team_pages([module])
    assert found.is_at("/admin/login/")
    assert not found.is_at("/admin/")
    asked = [("User", "field"), ("Password", "field"), ("Log in", "clickable"), ("Log in", "field")]
    assert [found.attribute_for(*each, True) for each in asked] == ["user_input", "secret", "submit", ""]
    assert found.attribute_for("User", "field", False) == ""


@pytest.mark.parametrize(
    ("new", "relations"),
    [
        ("A guest can reserve 3 books.", ["repeats"]),
        ("A guest can't reserve 3 books.", ["contradicts"]),
        ("A guest can reserve five books.", ["contradicts"]),
        ("A guest cannot reserve 4 books.", []),
        ("A librarian can't reserve 3 books.", []),
        ("A guest can return 3 books.", []),
    ],
)
def test_a_criterion_is_held_against_those_of_other_tickets(new, relations):
    others = {"LIB-1": [Demand(id="FR-001", text="A guest can reserve 3 books.")]}
    assert [each.relation for each in overlaps([Demand(id="FR-002", text=new)], others)] == relations


def test_one_merge_does_not_cost_the_next_its_imports():
    ours = "from finder import element\n\n\ndef save():\n    return element()\n"
    other = "def other():\n    return 1\n"
    merged("p.py", "", ours, f"from finder import element\n\n\n{other}")

    assert "from finder import element" in merged("p.py", "", ours, other)
