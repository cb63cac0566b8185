import threading
from collections import Counter

from examples.applications import free_port
from qagpt_cli.local.mailbox import Mailbox
from tests.support.command import served
from tests.support.pipeline import eventually
from tests.support.site import serve_site

TICKET = "- It is there.\n\n  ```http\n  GET /{name}\n\n  HTTP/1.1 200 OK\n  ```\n"
NAMES = ("one", "two", "three")


def test_a_scheduled_night_that_is_killed_loses_nothing_and_repeats_no_finished_ticket(tmp_path):
    port, mailbox = free_port(), Mailbox(tmp_path / "data/mail")
    asked, is_night, midway, killed = [], threading.Event(), threading.Event(), threading.Event()

    def page(name):
        if not is_night.is_set():
            return 200, "There"
        asked.append(name)
        if name != asked[0]:
            midway.set()
            killed.wait()
        return 404, "Gone"

    def status():
        return api.get("/projects/default/status").json()

    with serve_site() as site:
        site.pages = {f"/{name}": lambda name=name: page(name) for name in NAMES}
        with served(tmp_path, port, QAGPT_NIGHT_CONCURRENCY="1") as api:
            body = {"base_url": site.url, "prove": False}
            tickets = [body | {"title": name, "description": TICKET.format(name=name)} for name in NAMES]
            run_ids = [api.post("/runs", json=ticket).json()["run_id"] for ticket in tickets]
            for gate in range(1, 6):
                for run_id in run_ids:
                    letter = eventually(lambda: mailbox.invitation(run_id, gate))  # noqa: B023
                    api.post(letter.link_path, data={"decision": "approve"})
            eventually(
                lambda: all(api.get(f"/runs/{each}").json()["status"] == "COMPLETED" for each in run_ids)
            )
            is_night.set()
            api.put("/team/profile", json={"defaults": {"schedule": "* * * * *"}}).raise_for_status()
            eventually(midway.is_set)
            api.put("/team/profile", json={}).raise_for_status()
            night_id, before = status()["night_id"], Counter(asked)
        killed.set()

        with served(tmp_path, port) as api:
            eventually(lambda: status()["status"] == "COMPLETED")
            last = status()["last_night"]
            histories = [
                api.get("/projects/default/history", params={"ticket": name}).json() for name in NAMES
            ]

    assert (last["night_id"], last["counts"], last["headline"]) == (night_id, {"fail": 3}, "3 newly failing")
    assert asked.count(asked[0]) == before[asked[0]]
    states = [[each["state"] for each in past] for history in histories for past in history["tests"].values()]
    assert states == [["pass", "fail"]] * 3
    assert len(mailbox.letters(night_id)) == 1
