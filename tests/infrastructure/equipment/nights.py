"""The journeys of scheduled runs and of status comments."""

import threading

from qagpt.results import Heal
from qagpt.store.records import Status
from qagpt_lambdas import runner
from tests.support.loopback import json_server
from tests.support.nights import KEY, Shop
from tests.support.pipeline import SMALL_TICKET, WEBHOOK_SECRET, eventually
from tests.support.trackers import GitHub
from tests.support.trackers.testrail import TestRail
from tests.support.trackers.webhooks import github_event, signed


def nights_with_patches(pipeline, kinto, monkeypatch):
    """The runner calls nothing of AWS, so what it reports can be staged."""
    real, staged, may_run = runner.handler, {}, threading.Event()

    def staging(event, context):
        may_run.wait()
        result = real(event, context)
        path, text = max(event["job"]["files"].items())
        if heal := staged.get("heal"):
            heals = [Heal(old_locator="old", new_locator=heal, confidence=1).model_dump()]
            result["tests"][0] |= {"verdict": "healed", "heals": heals}
            result["healed_files"] = {path: f"{text}# {heal}\n"}
        result["tests"][0] |= staged.get("test", {})
        return result

    def night(**changes):
        staged.clear()
        staged.update(changes)
        return shop.play()

    monkeypatch.setattr(runner, "handler", staging)
    may_run.set()
    with TestRail() as rail, json_server(lambda _: (200, {})) as chat:
        pipeline.configure(testrail_api_url=rail.url, testrail_email=rail.email)
        shop = Shop.new(
            pipeline,
            base_url=kinto,
            openapi=f"{kinto}/v1/__api__",
            chat_webhook="{{chat}}",
            testrail={"project_id": 1},
        )
        pipeline.services.variables(shop.team).set("CHAT", chat.url)
        first = _approved(shop, "Heartbeat")
        revision = _approved(shop, "Pulse", revises=first.run_id)
        eventually(lambda: [each.retired for each in shop.project.board().tickets.values()] == [True, False])

        withdrawn = pipeline.driven(night(heal="first").patch_run_id)
        assert withdrawn.gate
        pipeline.driven(night(heal="second").patch_run_id).decide("reject", feedback="No.").finish()
        assert withdrawn.run.status == Status.CANCELLED
        pipeline.driven(night(heal="third").patch_run_id).finish()
        assert night(test={"verdict": "fail"}).headline == "1 newly failing"

        may_run.clear()
        profile, handler = shop.project.profile, pipeline.runtime.functions.handler("night")
        for schedule in ("* * * * *", ""):
            profile.projects[KEY].schedule = schedule
            pipeline.services.team(shop.team).profile.put(profile)
            handler({"action": "tick"}, None)
        assert (shop.night.by, shop.night.status) == ("the schedule", "RUNNING")
        may_run.set()
        shop.morning()
    ref = {"team": shop.team, "project": KEY, **shop.night.model_dump(include={"night_id", "execution"})}
    ticket = shop.project.ticket(revision.run_id).ticket_id
    handler({"action": "rerun", "night": ref, "ticket": ticket, "task_token": "one that timed out"}, None)
    shop.api("POST", "retire", json={"ticket": revision.run_id})
    shop.api("GET", "status")


def _approved(shop, title, **more):
    body = {"title": title, "description": SMALL_TICKET, "project": KEY, "prove": False, **more}
    driven = shop.pipeline.driven(shop.pipeline.api("POST", "/runs", shop.key, json=body).json()["run_id"])
    driven.finish()
    eventually(lambda: driven.run_id in [each.run_id for each in shop.project.tickets()])
    return driven


def comment_on_a_run_that_dies(pipeline, kinto, monkeypatch):
    with GitHub() as hub:
        pipeline.configure(github_api_url=hub.access.api_url)
        headers, body = signed("github", github_event("Heartbeat", SMALL_TICKET, number=13), WEBHOOK_SECRET)
        started = pipeline.http.post("/webhooks/github", headers=headers, content=body)
        died = {"name": pipeline.driven(started.json()["run_id"]).gate.state.execution, "status": "ABORTED"}
        pipeline.runtime.functions.handler("finish")({"detail": died}, None)
        assert "stopped on a fault" in hub.comments_on("13")[0].body
