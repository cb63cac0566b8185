"""moto, with its gaps filled: Lambda, atomic writes, mail, and data that outlives the process."""

import json
import logging
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl

from moto.core.config import default_user_config
from moto.core.models import DEFAULT_ACCOUNT_ID
from moto.dynamodb.models import dynamodb_backends
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.s3.models import s3_backends
from moto.stepfunctions.parser.models import stepfunctions_parser_backends
from werkzeug.wrappers import Request, Response

from qagpt.mail import Mail
from qagpt_cli.local.functions import Functions
from qagpt_cli.local.journal import Journal
from qagpt_cli.local.mailbox import Mailbox
from qagpt_cli.local.shortcuts import take_shortcuts

REGION = "us-east-1"
INVOCATION = re.compile(r"/2015-03-31/functions/([^/]+)/invocations")
CREDENTIAL = re.compile(r"(\w+)/\d+/[\w-]+/([\w-]+)/aws4_request")

default_user_config["stepfunctions"] = {"execute_state_machine": True}
default_user_config["lambda"] = {"use_docker": False}
# The engine logs each Fail state as an error of its own. The run's record says it better.
logging.getLogger("moto").setLevel(logging.CRITICAL)
take_shortcuts()
MOTO = DomainDispatcherApplication(create_backend_app)


@dataclass
class Cloud:
    # Requests must carry it, so that other programs on this machine can't read or change a run.
    access_key: str
    # Of both the table and the bucket.
    name: str
    functions: Functions
    journal: Journal
    mailbox: Mailbox
    _locks: dict[str, Lock] = field(default_factory=dict)

    def respond(self, request: Request) -> Response:
        body = request.get_data()
        if invocation := INVOCATION.fullmatch(request.path):
            return self.functions.invoke(invocation[1], body)
        signed = CREDENTIAL.search(
            request.headers.get("Authorization") or request.args.get("X-Amz-Credential", "")
        )
        if signed is None or signed[1] != self.access_key:
            return Response("This is QA-GPT's own port.", 403)
        service = signed[2]
        # moto's conditional writes are not atomic, and its engine can't be asked while an execution starts.
        with self._locks.setdefault(service, Lock()):
            request.environ["wsgi.input"] = BytesIO(body)
            response = Response.from_app(MOTO, request.environ, buffered=True)
            if response.status_code == 200 and (follow_up := self._follow_ups.get(service)):
                follow_up(request, response)
        return response

    def restore(self) -> None:
        self.journal.purge(time.time())
        for _, item in self.journal.read("item"):
            dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION].put_item(self.name, json.loads(item))
        for key, content in self.journal.read("object"):
            s3_backends[DEFAULT_ACCOUNT_ID]["aws"].put_object(self.name, key, content)

    @property
    def _follow_ups(self) -> dict[str, Callable[[Request, Response], None]]:
        return {
            "dynamodb": self._keep_item,
            "s3": self._keep_object,
            "secretsmanager": self._keep_secret,
            "sns": self._deliver_mail,
            "states": self._await_start,
        }

    def _keep_item(self, request: Request, response: Response) -> None:
        if _action(request) == "PutItem":
            self.journal.write_item(json.loads(request.data)["Item"])
        elif _action(request) == "UpdateItem":
            # The store always asks for the whole of the new item.
            self.journal.write_item(json.loads(response.data)["Attributes"])

    def _keep_object(self, request: Request, _response: Response) -> None:
        key = request.path.removeprefix(f"/{self.name}")[1:]
        if request.method == "PUT" and key:
            self.journal.write("object", key, request.data)

    def _keep_secret(self, request: Request, _response: Response) -> None:
        sent = json.loads(request.data)
        if "SecretString" in sent:
            self.journal.write("secret", sent.get("Name") or sent["SecretId"], sent["SecretString"].encode())
        elif _action(request) == "DeleteSecret":
            self.journal.erase("secret", sent["SecretId"])

    def _deliver_mail(self, request: Request, _response: Response) -> None:
        form = dict(parse_qsl(request.get_data(as_text=True)))
        if form["Action"] == "Publish":
            names = {key.removesuffix("Name"): value for key, value in form.items() if key.endswith(".Name")}
            sent = {name: form[f"{entry}Value.StringValue"] for entry, name in names.items()}
            self.mailbox.deliver(
                Mail(sent["reviewer"], form["Subject"], form["Message"], sent["run_id"], int(sent["gate"]))
            )

    def _await_start(self, request: Request, response: Response) -> None:
        if _action(request) == "StartExecution":
            engine = stepfunctions_parser_backends[DEFAULT_ACCOUNT_ID][REGION]
            execution: Any = engine.describe_execution(json.loads(response.data)["executionArn"])
            while execution.exec_worker.env is None:
                time.sleep(0.01)


def _action(request: Request) -> str:
    return request.headers.get("X-Amz-Target", "").rpartition(".")[2]
