"""The least that a local run could cost: moto's boot, and the same ASL with handlers that do nothing."""

import json
import logging
import os
import sys
import time
from threading import Thread

import boto3
from moto.core.config import default_user_config
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from qagpt_lambdas.catalogue import definition

default_user_config["stepfunctions"] = {"execute_state_machine": True}
MOTO = DomainDispatcherApplication(create_backend_app)
# What the Choice states must read to take the path of a clean run.
CLEAN = {"confidence": 1, "score": 100, "decision": "approve", "shards": [0], "files_left": 0, "done": 0}


def respond(request: Request) -> Response:
    if not request.path.endswith("/invocations"):
        return Response.from_app(MOTO, request.environ)
    event = json.loads(request.get_data())
    state = event.get("state", event)
    if "task_token" in event:
        machine.send_task_success(taskToken=event["task_token"], output=json.dumps(state))
    return Response(json.dumps(state))


logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = make_server("127.0.0.1", 0, Request.application(respond), threaded=True)
Thread(target=server.serve_forever, daemon=True).start()
os.environ["MOTO_PORT"] = str(server.port)
session = boto3.Session("floor", "floor", region_name="us-east-1")
machine = session.client("stepfunctions", endpoint_url=f"http://127.0.0.1:{server.port}")
session.client("dynamodb", endpoint_url=machine.meta.endpoint_url).list_tables()
session.client("s3", endpoint_url=machine.meta.endpoint_url).list_buckets()
session.client("sns", endpoint_url=machine.meta.endpoint_url).list_topics()
role = "arn:aws:iam::123456789012:role/floor"
created = machine.create_state_machine(name="floor", definition=definition(str), roleArn=role)
started = machine.start_execution(
    stateMachineArn=created["stateMachineArn"],
    name="floor",
    input=json.dumps(json.loads(sys.argv[1]) | CLEAN),
)
while (status := machine.describe_execution(executionArn=started["executionArn"])["status"]) == "RUNNING":
    time.sleep(0.05)
sys.exit(status != "SUCCEEDED")
