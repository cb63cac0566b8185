import json
import signal
from contextlib import suppress

import psutil
import pytest
from typer.testing import CliRunner

from qagpt.errors import InputError
from qagpt_cli.main import app
from tests.support.command import qagpt, running
from tests.support.loopback import json_server
from tests.support.pipeline import KINTO_TICKET, ROOT, SMALL_TICKET, eventually
from tests.support.replay import replay
from tests.support.scripted_model import ANALYSIS


def test_a_ticket_saved_on_windows_waits_then_carries_on_to_a_proven_verdict(tmp_path, kinto):
    ticket = tmp_path / "ticket.md"
    ticket.write_text(KINTO_TICKET.replace("Oat milk", "Mléko 牛奶 🥛"), encoding="utf-8-sig", newline="\r\n")
    (tmp_path / ".env").write_text("QAGPT_VAR_PASSWORD=from-the-env-file\n", encoding="utf-8")
    arguments = ["run", "ticket.md", "--out", "out", "--base-url", kinto, "--json"]

    waiting = qagpt(*arguments, cwd=tmp_path, like_windows=True)
    assert waiting.returncode == 3, waiting.stderr
    assert json.loads(waiting.stdout)["link"] in waiting.stderr
    (tmp_path / "out/spec.md").write_text("My notes", encoding="utf-8")

    done = qagpt(*arguments, "--approve", "passing", cwd=tmp_path, like_windows=True)

    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert result["run_id"] == json.loads(waiting.stdout)["run_id"]
    assert {(test["verdict"], test["proof"]) for test in result["tests"]} == {("pass", "proven")}
    assert [entry["automatic"] for entry in result["audit"] if entry["gate"]] == [True] * 5
    assert "Mléko 牛奶 🥛" in next(tmp_path.glob("out/tests/test_*.py")).read_text(encoding="utf-8")
    assert next(tmp_path.glob("out/.qagpt/replaced/*/spec.md")).read_text(encoding="utf-8") == "My notes"
    assert not any(
        b"from-the-env-file" in path.read_bytes() for path in tmp_path.glob("out/**/*") if path.is_file()
    )


@pytest.mark.parametrize(
    ("content", "flags", "says"),
    [
        (b" \n", [], "ticket.md:1: the ticket is empty"),
        (b"x" * 300_000, [], "limit of 256 KB"),
        (b"# T\n\n\xe9t\xe9", [], "ticket.md:3: the ticket is not UTF-8"),
        (SMALL_TICKET.replace("HTTP/1.1 200 OK", "").encode(), [], "status line"),
        (KINTO_TICKET.encode(), ["--base-url", "http://127.0.0.1:9"], "QAGPT_VAR_PASSWORD"),
        (SMALL_TICKET.encode(), ["--base-url", "localhost:80"], "http://"),
        (SMALL_TICKET.encode(), ["--repo", "nowhere"], "nowhere"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_with_its_remedy_before_anything_starts(
    tmp_path, monkeypatch, content, flags, says
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ticket.md").write_bytes(content)

    error = CliRunner().invoke(app, ["run", "ticket.md", "--out", "out", *flags]).exception

    assert isinstance(error, InputError)
    assert says in str(error)
    assert error.remedy
    assert not (tmp_path / "out").exists()


def test_endless_input_is_refused_with_exit_code_2_and_no_traceback(tmp_path):
    done = qagpt("run", "-", "--out", "out", cwd=tmp_path, stdin=b"- a criterion\n" * 2_000_000)

    assert (done.returncode, done.stdout) == (2, "")
    assert (
        done.stderr == "stdin: the ticket is larger than the limit of 256 KB. Split it into smaller ones.\n"
    )


def test_ctrl_c_in_the_middle_of_the_tests_leaves_no_process_behind(tmp_path):
    ticket = "# Waiting\n\n## Acceptance criteria\n\n- It waits.\n\n```pycon\n>>> import threading\n"
    (tmp_path / "ticket.md").write_text(
        f"{ticket}>>> threading.Event().wait(100)\nFalse\n```\n", encoding="utf-8"
    )
    arguments = ["run", "ticket.md", "--out", "out", "--approve", "all", "--repo", ROOT / "examples/cart"]
    with running(*arguments, cwd=tmp_path) as command:

        def test_processes():
            assert command.poll() is None, command.stdout.read()
            with suppress(psutil.Error):
                children = command.children(recursive=True)
                return any("pytest" in " ".join(child.cmdline()) for child in children) and children

        children = eventually(test_processes)
        command.send_signal(signal.SIGINT)

        assert command.wait(60) != 0
        assert b"Traceback" not in command.stdout.read()
        eventually(lambda: not any(map(is_alive, children)))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_model_that_is_set_as_the_first_message_advises_takes_over(tmp_path):
    prose = b"# Heartbeat\n\nThe service says its name."
    arguments = ["run", "-", "--out", "out"]
    assert "LLM_PROVIDER" in qagpt(*arguments, cwd=tmp_path, stdin=prose).stderr

    with replay(lambda _: None) as model:
        qagpt(*arguments, cwd=tmp_path, stdin=prose, **model.environment)

    assert model.requests[0].label.startswith("clarify/")


def test_a_local_run_on_bedrock_sends_nothing_else_to_the_users_account(tmp_path, monkeypatch):
    question = {"id": "Q1", "text": "Which name?", "is_required": True, "category": "data"}
    text = json.dumps(ANALYSIS | {"confidence": 0.2, "questions": [question]})
    usage = {"inputTokens": 9, "outputTokens": 9, "totalTokens": 18}
    reply = {"output": {"message": {"content": [{"text": text}]}}, "stopReason": "end_turn", "usage": usage}
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    with json_server(lambda _: (200, reply)) as account:
        keys = "aws_access_key_id=users-own\naws_secret_access_key=x"
        profile = f"[profile decoy]\n{keys}\nendpoint_url={account.url}\n"
        (tmp_path / "config").write_text(profile, encoding="utf-8")
        environment = {"LLM_PROVIDER": "bedrock", "AWS_PROFILE": "decoy", "AWS_CONFIG_FILE": "config"}

        done = qagpt("run", "-", "--out", "out", cwd=tmp_path, stdin=SMALL_TICKET.encode(), **environment)

    assert done.returncode == 3, done.stderr
    (request,) = account.requests
    assert request.path.endswith("/converse")
    assert "Credential=users-own/" in request.headers["Authorization"]


def test_a_secret_that_is_set_to_nothing_is_refused_as_one_that_is_not_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QAGPT_VAR_PASSWORD", "")
    (tmp_path / "ticket.md").write_text(KINTO_TICKET, encoding="utf-8")

    ran = CliRunner().invoke(app, ["run", "ticket.md", "--out", "out", "--base-url", "http://127.0.0.1:9"])

    assert isinstance(ran.exception, InputError)
    assert "QAGPT_VAR_PASSWORD" in str(ran.exception)
