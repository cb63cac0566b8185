"""The manual's commands, settings, routes, links and diagram are the product's."""

import re

import pytest
import typer

from docs.diagram import PAGE, diagram
from qagpt.api.app import api
from qagpt.documents.kinds import Kind
from qagpt.notation.http_blocks import parse_http
from qagpt.runtime.support.api.matchers import MATCHERS
from qagpt.settings import Settings
from qagpt_cli.main import app
from tests.support.pipeline import ROOT
from tests.support.rules import brief_for, compiled, errors

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
COMMANDS = typer.main.get_command(app)


@pytest.mark.parametrize("line", sorted(set(re.findall(r"(?:^|`|\| )qagpt ([a-z][^`#\n|]*)", MANUAL, re.M))))
def test_each_command_and_option_exists(line):
    command, words = COMMANDS, line.split()
    while words and hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}

    assert set(re.findall(r"--[a-z-]+", line)) <= options | {"--help"}


def test_each_command_and_setting_is_in_the_manual():
    assert [name for name in COMMANDS.commands if f"qagpt {name}" not in MANUAL] == []
    assert [name for name in Settings.model_fields if name.upper() not in MANUAL] == []


def test_the_table_of_routes_is_the_apis():
    paths = api().get_openapi_schema().paths
    served = {f"{method.upper()} {path}" for path in paths for method in paths[path].model_fields_set}

    assert set(re.findall(r"`((?:GET|POST|PUT|DELETE) /[^`.]*)`", PAGES[ROOT / "docs/api.md"])) == served


def test_each_link_leads_to_a_file():
    links = [
        page.parent / link for page, text in PAGES.items() for link in re.findall(r"\]\(([\w./-]+)[#)]", text)
    ]

    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


def test_the_diagram_is_the_machines():
    assert diagram() in PAGES[PAGE], "Run python -m docs.diagram"


def test_the_readmes_ticket_compiles():
    brief = brief_for(re.search(r"(?s)````markdown\n(.*?)````", PAGES[ROOT / "README.md"])[1])

    approved = compiled(brief, until=Kind.TEST_CASES)

    assert errors(brief, approved) == []
    assert '"project_name": "kinto"' in "".join(approved[Kind.TEST_CASES].values())


def test_the_table_of_what_a_ticket_can_say_has_every_matcher_and_its_examples_are_valid():
    page = PAGES[ROOT / "docs/tickets.md"]
    table = page.partition("\n## ")[0]

    assert [name for name in MATCHERS if not re.search(rf"\{{\{{\${name}\b", table)] == []
    for block in re.findall(r"(?ms)^```http\n(.*?)^```", page):
        assert parse_http(block, needs_response=False)
