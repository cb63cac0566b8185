"""The SDK's own client drives `qagpt mcp`. Only a person, outside it, decides a gate."""

import json
import threading
from contextlib import contextmanager

import httpx
import pytest
from flask import Flask, redirect, render_template_string, request
from werkzeug.serving import make_server

from qagpt.files import write_files
from qagpt_cli.local.mailbox import Mailbox
from qagpt_cli.local.server import QuietHandler
from qagpt_cli.pipeline.folder import OutputFolder
from tests.support.agent import RefusedError, agent_in
from tests.support.ci import PROJECT, ticket
from tests.support.pipeline import eventually

PASSWORD = "Kept-from-agents-71"
FORM = """<!doctype html><title>Lockers</title><p>{{ said }}</p><form method="post">
<label>Name <input name="name"></label><label>Password <input name="password" type="password"></label>
<button>Enter</button></form><a href="{{ to }}">Elsewhere</a>"""


@contextmanager
def lockers():
    """Its page repeats what it was sent."""
    app = Flask(__name__)
    app.add_url_rule("/crates", "crates", lambda: {"name": "crates"})
    app.add_url_rule("/away", "away", lambda: redirect(request.args["to"]))

    @app.route("/", methods=["GET", "POST"])
    def page():
        said = " with ".join(request.form.values()) or request.args.get("say", "")
        return render_template_string(FORM, said=said, to=request.args.get("to", "/"))

    server = make_server("127.0.0.1", 0, app, True, request_handler=QuietHandler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()


@pytest.fixture(scope="module")
def url():
    with lockers() as address:
        yield address


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    around = tmp_path_factory.mktemp("mcp")
    files = PROJECT | {"SHOP-1.md": ticket("Crates", "crates"), ".env": f"QAGPT_VAR_PASSWORD={PASSWORD}\n"}
    write_files(around / "project", files | {"linked/keep.txt": ""})
    write_files(around, {"test_outside.py": "def test_it():\n    assert 1\n"})
    (around / "project/linked/test_link.py").symlink_to(around / "test_outside.py")
    return around / "project"


@pytest.fixture(scope="module")
def agent(folder, url):
    with agent_in(folder, "--base-url", url) as one:
        yield one
    assert PASSWORD not in "".join(one.seen)


def gate_of(out, run_id, number):
    """The link that was mailed, as a reviewer would find it."""
    letter = eventually(lambda: Mailbox(out / ".qagpt/mail").invitation(run_id, number))
    return f"http://127.0.0.1:{OutputFolder(out).bookmark.port}{letter.link_path}"


def test_no_tool_can_decide_a_gate(agent):
    tools = agent.tools()
    acting = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}
    assert acting == {"verify", "run_ticket", "open_page", "act"}
    assert set(tools["run_ticket"].input_schema["properties"]) == {"path", "base_url", "repo"}
    assert [tools[name].input_schema["required"] for name in ("check", "verify")] == [["path"]] * 2


def test_check_and_verify_tell_a_hollow_test_from_a_sound_one(agent):
    findings = agent.call("check", path="tests")["findings"]
    assert [(each["rule"], each["line"]) for each in findings] == [("no-assertion", 8)]

    report = agent.call("verify", path="tests", prove=True)

    proofs = {test["node_id"].rpartition("::")[2]: test["proof"] for test in report["tests"]}
    assert (report["verdict"], proofs) == ("incomplete", {"test_sound": "proven", "test_hollow": "unproven"})


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("check", {"path": "../test_outside.py"}),
        ("check", {"path": "linked"}),
        ("check", {"path": "tests", "ticket": ".env"}),
        ("verify", {"path": ".."}),
        ("run_ticket", {"path": ".env"}),
        ("run_ticket", {"path": "SHOP-1.md", "repo": ".."}),
    ],
)
def test_it_keeps_to_the_working_folder(agent, tool, arguments):
    with pytest.raises(RefusedError, match="hidden, or outside the working folder"):
        agent.call(tool, **arguments)


def test_a_page_is_opened_acted_on_and_read_without_its_secrets(agent):
    assert 'button "Enter"' in agent.call("open_page", url="/")["elements"]
    assert "typed-here" not in agent.call("act", steps="Password | fill | typed-here")["elements"]

    page = agent.call(
        "act", steps="Name | fill | Ann\nPassword | fill | {{password}}\nEnter\nAnn | expect_text"
    )

    assert "Ann with {{password}}" in page["elements"]
    assert agent.call("read_page") == page
    with pytest.raises(RefusedError, match=r'steps:2: "clik" is not an action'):
        agent.call("act", steps="Enter\nEnter | clik")


def test_a_waiting_gate_is_out_of_every_tools_reach(agent, folder, url):
    [run] = agent.call("run_ticket", path="SHOP-1.md")["runs"]
    link = gate_of(folder / "qagpt-out", run["run_id"], 1)
    pages, _, token = link.partition("/review/")
    write_files(
        folder, {"peek/test_peek.py": f"import httpx\n\ndef test_it():\n    httpx.get('{pages}/inbox')\n"}
    )

    for tool, arguments in [
        ("open_page", {"url": f"{pages}/inbox"}),
        ("open_page", {"url": f"/away?to={pages}/inbox"}),
        ("verify", {"path": "tests", "base_url": pages}),
        ("run_ticket", {"path": "SHOP-1.md", "base_url": pages}),
    ]:
        with pytest.raises(RefusedError, match="not on the allow-list"):
            agent.call(tool, **arguments)
    assert "/review/***" in agent.call("open_page", url=f"/?to={link}")["elements"]
    with pytest.raises(RefusedError, match="allow-list"):
        agent.call("act", steps="Elsewhere\nApprove")
    assert agent.call("verify", path="peek")["verdict"] == "fail"

    assert agent.call("read_run", run_id=run["run_id"])["stage"] == "gate_spec"
    assert token not in "".join(agent.seen)


def test_a_ticket_becomes_a_proven_test_across_two_servers(folder, url):
    out, options, links = folder / "kept", ("--base-url", url, "--out", "kept"), []
    with agent_in(folder, *options) as first:
        [run] = first.call("run_ticket", path="SHOP-1.md")["runs"]
        run_id = run["run_id"]
        assert "Score: 100/100" in first.call("read_run", run_id=run_id, wait_s=50)["gate"]
        assert "GET /crates" in first.call("read_run_file", run_id=run_id, name="spec.md")["text"]
        with pytest.raises(RefusedError, match="has no report"):
            first.call("read_report", run_id=run_id)

    with agent_in(folder, *options) as second:
        assert [each["run_id"] for each in second.call("list_runs")["runs"]] == [run_id]
        for number in range(1, 6):
            links.append(gate_of(out, run_id, number))
            assert not httpx.post(links[-1], data={"decision": "approve"}, timeout=60).is_error
        eventually(lambda: second.call("read_run", run_id=run_id, wait_s=50)["status"] == "COMPLETED")
        report = second.call("read_report", run_id=run_id)

    assert [(test["verdict"], test["proof"]) for test in report["tests"]] == [("pass", "proven")]
    assert json.loads((folder / report["folder"] / "verdict.report.json").read_bytes())["verdict"] == "pass"
    said = "".join(first.seen + second.seen)
    assert [link for link in links if link.rpartition("/")[2] in said] == []
