"""What AWS's services do by their own documents, and moto does not."""

import json
from itertools import count

import pytest
from botocore.exceptions import ClientError
from werkzeug.wrappers import Response

from qagpt.errors import ThrottledError, TransientError
from qagpt.limits import UPLOAD_HEADER
from qagpt.stages.handler import observed
from qagpt.store import variables
from qagpt_cli import remote
from tests.support.pipeline import API_KEY, REVIEWER, SMALL_TICKET


def test_a_function_that_is_waking_up_is_waited_for_and_so_is_the_runner(pipeline, kinto, monkeypatch):
    functions, real_invoke = pipeline.runtime.functions, pipeline.runtime.functions.invoke
    asleep = {
        functions.deployed_name("write_spec"): "ResourceConflictException",
        functions.deployed_name("runner"): "CodeArtifactUserPendingException",
    }

    def invoke(name, payload):
        if name in asleep:
            return Response("{}", 409, {"X-Amzn-ErrorType": asleep.pop(name), "X-Amzn-RequestId": "1"})
        return real_invoke(name, payload)

    monkeypatch.setattr(functions, "invoke", invoke)

    assert pipeline.start(base_url=kinto).finish().verdict == "pass"
    assert asleep == {}


@pytest.mark.parametrize(("machine_version", "name"), [(1, TransientError), (2, ThrottledError)])
@pytest.mark.parametrize(
    "error", [ThrottledError("Busy."), ClientError({"Error": {"Code": "TooManyRequestsException"}}, "Invoke")]
)
def test_a_throttle_has_the_name_that_its_executions_machine_retries(pipeline, machine_version, name, error):
    with pytest.raises(TransientError) as raised, observed(pipeline.services, "any", "run", machine_version):
        raise error

    assert raised.type is name


@pytest.mark.parametrize(("refusals", "status"), [(2, 200), (99, 503)])
def test_a_secret_that_is_still_being_deleted_is_set_once_it_is_gone(pipeline, monkeypatch, refusals, status):
    client, calls = pipeline.services.client("secretsmanager"), count(1)
    real_create, name = client.create_secret, f"AGAIN_{refusals}"

    def create(**secret):
        if next(calls) <= refusals:
            raise client.exceptions.InvalidRequestException({}, "CreateSecret")
        return real_create(**secret)

    monkeypatch.setattr(client, "create_secret", create)
    monkeypatch.setattr(variables, "DELETION_WAITS_S", (0,) * 4)

    assert pipeline.api("PUT", f"/team/vars/{name}", json={"value": "new"}).status_code == status
    assert pipeline.services.variables("default").get(name) == ("new" if status == 200 else None)


def test_bodies_too_large_for_lambda_travel_through_the_bucket_both_ways(pipeline, monkeypatch):
    pipeline.rewire(largest_reply_bytes=900)
    monkeypatch.setattr(remote, "LARGEST_BODY_BYTES", 50)
    instance = remote.Instance(pipeline.url, API_KEY)

    run_id = instance.json("POST", "/runs", {"title": "Café", "description": SMALL_TICKET})["run_id"]
    driven = pipeline.driven(run_id)

    assert driven.wait().title == "Café"
    assert pipeline.api("GET", f"/runs/{run_id}/artifact?name=spec.md").status_code == 303
    assert instance.send("GET", f"/runs/{run_id}/artifact", name="spec.md").text == driven.files["spec.md"]


def test_another_teams_upload_is_no_body(pipeline):
    sha256 = remote.Instance(pipeline.url, API_KEY).upload(json.dumps({"title": "Ours"}).encode())
    key = pipeline.api("POST", "/team/keys", json={"name": "ci", "team": "uploaders"}).json()["key"]

    refused = pipeline.api("POST", "/runs", key=key, headers={UPLOAD_HEADER: sha256})

    assert (refused.status_code, "names no upload" in refused.text) == (400, True)


def test_the_checkup_names_the_remedy_for_each_mistake_of_a_first_deployment(pipeline, monkeypatch):
    sns = pipeline.services.client("sns")
    topic = sns.create_topic(Name="checkup")["TopicArn"]
    pipeline.rewire(has_inbox=False, runner_has_browser=False, topic_arn=topic)
    pipeline.configure(qagpt_reviewers=f"{REVIEWER}, absent@example.test, Slow@example.test")
    monkeypatch.setattr(pipeline.runtime.functions, "concurrency", 10)
    own = {"FilterPolicy": json.dumps({"reviewer": [REVIEWER]})}
    sns.subscribe(TopicArn=topic, Protocol="email", Endpoint=REVIEWER, Attributes=own)
    unfiltered = sns.subscribe(TopicArn=topic, Protocol="email", Endpoint="all@example.test")

    def unconfirmed(parsed, **_):
        pending = {"Endpoint": "slow@example.test", "SubscriptionArn": "PendingConfirmation"}
        parsed["Subscriptions"].append(pending)

    sns.meta.events.register("after-call.sns.ListSubscriptionsByTopic", unconfirmed)
    try:
        checks = {each["subject"]: each for each in pipeline.api("POST", "/team/checkup").json()["checks"]}
        key = pipeline.api("POST", "/team/keys", json={"name": "ci", "team": "checked"}).json()["key"]
        to_another_team = pipeline.api("POST", "/team/checkup", key=key).text
    finally:
        sns.meta.events.unregister("after-call.sns.ListSubscriptionsByTopic", unconfirmed)

    states = {subject: each["state"] for subject, each in checks.items()}
    assert states == {"model": "ok", "mail": "failed", "quota": "warning", "runner": "warning"}
    absent, slow, overhearing = checks["mail"]["detail"].splitlines()
    assert absent.startswith("absent@example.test is not subscribed. Add them to `other_reviewers`")
    assert slow.startswith("slow@example.test has not confirmed")
    assert overhearing.endswith(
        f"--subscription-arn {unfiltered['SubscriptionArn']} --attribute-name FilterPolicy "
        """--attribute-value '{"reviewer": ["all@example.test"]}'"""
    )
    assert "runs 10 functions at once, and one run's tests take up to 8" in checks["quota"]["detail"]
    assert "browser_runner" in checks["runner"]["detail"]
    assert ("no filter" in to_another_team, "all@example.test" in to_another_team) == (True, False)
