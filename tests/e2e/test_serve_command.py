import threading

from examples.applications import free_port
from qagpt_cli.local.mailbox import Mailbox
from tests.support.command import served
from tests.support.gates import sign_in
from tests.support.pipeline import SMALL_TICKET, eventually
from tests.support.replay import replay
from tests.support.scripted_model import scripted_reply


def test_runs_decisions_secrets_uploads_and_links_survive_a_kill_at_a_gate_and_within_a_stage(
    tmp_path, kinto
):
    port, mailbox = free_port(), Mailbox(tmp_path / "data/mail")
    asked, killed = threading.Event(), threading.Event()

    def answer(call):
        if call.label.startswith("write_code/v1/tests/test_"):
            asked.set()
            killed.wait()
        return scripted_reply(SMALL_TICKET, call.label)

    def link(run_id, gate):
        return eventually(lambda: mailbox.invitation(run_id, gate)).link_path

    (tmp_path / "context_files").mkdir()
    (tmp_path / "context_files/tech_context.md").write_text("From the folder.", encoding="utf-8")
    with replay(answer) as model:
        with served(tmp_path, port, **model.environment) as api:
            ticket = {"title": "Heartbeat", "description": SMALL_TICKET, "base_url": kinto}
            waiting, working = (api.post("/runs", json=ticket).json()["run_id"] for _ in range(2))
            api.put("/team/vars/TOKEN", json={"value": "kept"})
            form = {"csrf": sign_in(api, api.headers["X-API-Key"])}
            api.post(
                "/dashboard/settings/context", data=form, files={"tech_context": ("a.md", b"By upload.")}
            )
            mailed = link(waiting, 1)
            for gate in (1, 2, 3, 4):
                api.post(link(working, gate), data={"decision": "approve"})
            eventually(asked.is_set)
        killed.set()
        asked_before = len(model.requests)

        with served(tmp_path, port, **model.environment) as api:
            assert api.get("/team/vars").json() == {"names": ["TOKEN"]}
            sign_in(api, api.headers["X-API-Key"])
            assert "In use: 1 line</summary><pre>By upload." in api.get("/dashboard/settings").text
            api.post(link(working, 5), data={"decision": "approve"})
            eventually(lambda: api.get(f"/runs/{working}").json()["status"] == "COMPLETED")
            asked_again = [call.label.rpartition("/")[0] for call in model.requests[asked_before:]]
            assert api.post(mailed, data={"decision": "approve"}).status_code == 303
            link(waiting, 2)
            run = api.get(f"/runs/{working}").json()

    assert run["verdict"] == "pass"
    assert [entry["action"] for entry in run["audit"]].count("approve") == len(run["versions"]) == 5
    assert asked_again == ["write_code/v1/tests/test_heartbeat.py", "judge_code/v1/-"]
