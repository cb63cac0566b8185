"""Named flows in the team's file, the ticket and the documents."""

import ast

import pytest

from qagpt.authors.rules.approved_spec import read_spec
from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.notation.examples import Example
from qagpt.notation.flows import flows_of
from qagpt.notation.known_names import flow_mistakes
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.notation.suites.load import load_suite
from qagpt.notation.suites.preflight import check_suite, settled, variables_needed
from qagpt.runs.preflight import check_ticket
from qagpt.target import Target
from qagpt.ticket import Ticket
from tests.support.forge import target_in
from tests.support.rules import brief_for, compiled
from tests.support.suites import case, planned

ONE, TWO, KEY = "A repository", "A repository with two members", "A lock and key"
MORE = (
    f'## {KEY} (as reader)\n```http\nPOST /keys/{{{{pin}}}}\n\nHTTP/1.1 201\n\n{{"id": {{{{key}}}}}}\n```\n'
)
GET = "```http\nGET /a\n\nHTTP/1.1 200 OK\n```\n"
READ = '```http\nGET /a\n\nHTTP/1.1 200 OK\n\n{"name": {{repo}}}\n```\n'


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return target_in(tmp_path_factory.mktemp("profile"), more_flows=MORE)


def checked(text, target):
    return check_ticket(Ticket(title="T", description=text, file="t.md"), target, [], will_run=True)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("- One (given a repository)", [ONE]),
        ("- One\n  Given a repository with two members.", [TWO]),
        ("- Given a lock and key and a repository, when it is read, then it shows", [KEY, ONE]),
        (
            "### One\n- **Given** a repository\n- **And** a lock and key\n- **When** read\n- **Then** shown",
            [ONE, KEY],
        ),
        ("## Background\nGiven a repository\n## Criteria\n- One (given a lock and key)", [ONE, KEY]),
        ("## Preconditions\n1. A repository\n2. Good weather\n## Criteria\n- One", [ONE]),
        ("- Given a repository with no members, it is empty", []),
        ("- When a user has a fork and a repository, both show", []),
    ],
)
def test_a_flow_is_asked_for_as_a_tester_would(text, names, target):
    (example,) = parse_ticket(f"# T\n{text}\n{GET}", target=target).examples

    assert [given.name for given in example.given] == names


def test_a_team_without_flows_keeps_its_prose():
    (criterion,) = parse_ticket(f"- One (given a repository)\n{GET}", target=Target()).criteria

    assert (criterion.text, criterion.example.given) == ("One (given a repository)", ())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"- One\n{GET}- Two (given a fork)\n{GET}", f't.md:7: .* named "a fork". Its flows are .*"{TWO}"'),
        (f"- One\n  Given a repositry\n{GET}", f'named "a repositry". Its flows are "{ONE}"'),
        (f"- One (given a lock and key)\n{GET}", "the team's flows:.* Set QAGPT_VAR_PIN"),
        (f"- One (given a repository)\n{READ}## Setup\n{READ}", "and the Setup both give {{repo}}"),
        ("- One\n```steps\nGiven a repository\nHi | expect_text\n```", "t.md:3: .* Move the line up"),
    ],
)
def test_a_mistaken_flow_is_refused_before_the_first_gate(text, said, target):
    with pytest.raises(InputError, match=said):
        checked(text, target)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (f"## a repository\n{GET}", "two flows are named"),
        (f"## Other (as boss)\n{GET}", "no role named boss"),
        ("## Other\n```steps\nLogo | upload | a.png\n```", "can hold no file"),
        (f"## Other (given a fork)\n{GET}", "no quotes or brackets"),
        ("## Other\n```http\nGET /a\nHTTP/1.1 2\n```", ""),
    ],
)
def test_a_mistake_in_the_file_of_flows_has_its_line(more, said, tmp_path):
    with pytest.raises(InputError, match=rf"flows\.md:\d\d: .*{said}"):
        target_in(tmp_path, more_flows=more)


def test_a_suite_needs_only_the_secrets_of_its_own_flows_and_roles(target):
    suite = planned(case("A", "Given a lock and key\n{{key}} | expect_text"))

    assert variables_needed(suite, target) >= {"PIN", "ROB_PASSWORD"}
    assert variables_needed(suite, target).isdisjoint({"KEY", "EVE_PASSWORD"})
    with pytest.raises(InputError, match="Set QAGPT_VAR_PIN"):
        check_suite(suite, target, [])


def test_a_table_names_flows_in_its_preconditions_or_its_first_step(target, tmp_path):
    rows = f"ID,Title,Preconditions,Steps,Expected\nC1,One,1. {ONE},Save,Saved\nC2,Two,,Given {TWO},Saved\n"
    (tmp_path / "cases.csv").write_text(rows)

    cases = settled(load_suite(tmp_path / "cases.csv"), target).cases

    assert [([each.name for each in one.given], len(one.steps)) for one in cases] == [([ONE], 2), ([TWO], 1)]


@pytest.mark.parametrize("kind", [Kind.SPEC, Kind.TEST_CASES])
def test_a_flow_that_is_changed_at_a_gate_reaches_the_test(kind, target):
    brief = brief_for(f"- One (given a repository)\n{READ}", target=target)

    approved = compiled(brief, edits={kind: [(f'flow "{ONE}"', f'flow "{TWO}"')]})

    assert f'Given the flow "{TWO}" has run, giving {{{{repo}}}}' in "".join(
        approved[Kind.TEST_CASES].values()
    )
    assert '"given_a_repository_with_two_members")' in approved[Kind.CODE]["tests/test_items.py"]


def test_an_edit_that_forgets_what_a_flow_gives_is_told_the_sentence(target):
    brief = brief_for(f"- One (given a repository)\n{GET.replace('/a', '/{{repo}}')}", target=target)
    spec = compiled(brief, Kind.SPEC, edits={Kind.SPEC: [(", giving `{{repo}}`", "")]})[Kind.SPEC]

    (mistake,) = flow_mistakes(read_spec(spec).examples["FR-001"], Example(), flows_of(target), "")

    assert mistake.remedy == f'Write: the flow "{ONE}" has run, giving {{{{repo}}}}'


def test_a_flows_fixture_is_the_same_in_every_ticket(target):
    def fixtures(ticket):
        conftest = compiled(brief_for(ticket, target=target))[Kind.CODE]["tests/conftest.py"]
        functions = (node for node in ast.parse(conftest).body if isinstance(node, ast.FunctionDef))
        return {each.name: ast.unparse(each) for each in functions if "a_repository" in each.name}

    alone = fixtures(f"- One (given a repository)\n{GET}")
    set_up = "## Setup\nGiven a repository\n```http\nPUT /a/{{repo}}\n```\n"

    assert list(alone) == ["undo_a_repository", "given_a_repository"]
    assert alone == fixtures(f"- One (as reader)\n{READ}{set_up}")
