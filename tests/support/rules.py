"""Takes a ticket through the rules author, with no pipeline around it."""

import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

from qagpt.authors.base import Brief
from qagpt.authors.rules.author import RulesAuthor
from qagpt.authors.units import units_of
from qagpt.codegen.carried import attached_files
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext
from qagpt.documents.kinds import PLAN_FILE, Kind
from qagpt.documents.plan import parse_plan
from qagpt.files import write_files
from qagpt.ticket import Ticket


def brief_for(text, title="Items", **fields):
    return Brief(
        Ticket(title=title, description=text, file="ticket.md"), environment=frozenset(os.environ), **fields
    )


def compiled(brief, until=Kind.CODE, edits=None):
    """The documents as approved. `edits` maps a kind to the (old, new) replacements that a person makes."""
    author, approved = RulesAuthor(), {}
    for kind in [*until.earlier, until]:
        brief = replace(brief, approved=dict(approved))
        if kind is Kind.CODE:
            paths = parse_plan(approved[Kind.CODE_PLAN][PLAN_FILE]).new_files
            files = {path: author.write_code_file(path, {}, brief) for path in paths}
            files |= attached_files(files, brief.ticket.files)
        else:
            files = author.write(kind, brief)
        for old, new in (edits or {}).get(kind, []):
            assert any(old in text for text in files.values()), f"{old!r} is not in the {kind.label}"
            files = {path: text.replace(old, new) for path, text in files.items()}
        approved[kind] = files
    return approved


def findings(brief, approved):
    ticket = f"{brief.ticket.title}\n{brief.ticket.description}"
    answers = "\n".join(answer.text for answer in brief.answers)
    context = CheckContext(
        ticket, answers, approved, brief.knowledge.codebase, examples_only=True, target=brief.target
    )
    return [finding for kind, files in approved.items() for finding in check(kind, files, context)]


def errors(brief, approved):
    return [str(finding) for finding in findings(brief, approved) if finding.blocks]


def run_pytest(code, folder, plugins=(), **environment):
    """Each test's name with "passed", "failure: message" or "error: message", under plain pytest."""
    write_files(folder, code)
    command = [sys.executable, "-m", "pytest", "tests", "--junitxml=junit.xml", "-p", "no:cacheprovider"]
    command += [argument for plugin in plugins for argument in ("-p", plugin)]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | environment
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    outcomes = {}
    for case in ElementTree.parse(folder / "junit.xml").iter("testcase"):
        problem = next((f"{each.tag}: {each.get('message')}" for each in case), "passed")
        outcomes.setdefault(case.get("name"), problem)
    return outcomes


def changed_units(kind, old, new):
    """The keys of the units that were added, changed or removed, such as a case id or a section's heading."""
    before, after = (
        {unit.key: unit.text for path, text in files.items() for unit in units_of(kind, path, text)}
        for files in (old, new)
    )
    return [key for key in after | before if before.get(key) != after.get(key)]
