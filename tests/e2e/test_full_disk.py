"""A limit of one byte on a file's size refuses every write, as a full disk does."""

import resource
import subprocess
from contextlib import contextmanager

import httpx

from examples.applications import free_port
from qagpt_cli.local.mailbox import Mailbox
from tests.support.command import COMMAND, running
from tests.support.pipeline import API_KEY, SMALL_TICKET, eventually

NO_ROOM = (1, resource.RLIM_INFINITY)


@contextmanager
def full_disk(process):
    process.rlimit(resource.RLIMIT_FSIZE, NO_ROOM)
    yield
    process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def test_on_a_full_disk_nothing_is_decided_and_the_error_names_the_disk(tmp_path):
    port, mailbox = free_port(), Mailbox(tmp_path / "data/mail")
    serve = ("serve", "--port", port, "--data", "data")
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}", headers={"X-API-Key": API_KEY}, timeout=120)

    with running(*serve, cwd=tmp_path, QAGPT_API_KEY=API_KEY) as server, api:
        assert server.stdout.readline().startswith(b"QA-GPT is at")
        run_id = api.post("/runs", json={"title": "Heartbeat", "description": SMALL_TICKET}).json()["run_id"]
        link = eventually(lambda: mailbox.invitation(run_id, 1)).link_path
        with full_disk(server):
            refused = [api.post(link, data={"decision": "approve"}) for _ in range(2)]
            refused.append(api.post(f"/runs/{run_id}/cancel"))
            run = api.get(f"/runs/{run_id}").json()
        assert api.post(link, data={"decision": "approve"}).status_code == 303
        eventually(lambda: mailbox.invitation(run_id, 2))

    assert [(each.status_code, "disk that holds data is full" in each.text) for each in refused] == [
        (503, True)
    ] * 3
    assert (run["status"], run["stage"]) == ("WAITING_APPROVAL", "gate_spec")

    started = subprocess.run(
        [*COMMAND, *map(str, serve)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, NO_ROOM),
    )
    assert (started.returncode, "disk that holds data is full" in started.stderr) == (4, True)
