"""moto, with its gaps filled: Lambda, atomic writes, mail, and data that outlives the process."""

import gc
import json
import logging
import re
import time
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from threading import Lock
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from moto.core.config import default_user_config
from moto.core.models import DEFAULT_ACCOUNT_ID
from moto.dynamodb.models import dynamodb_backends
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.stepfunctions.parser.models import stepfunctions_parser_backends
from werkzeug.wrappers import Request, Response

from qagpt.mail import Mail
from qagpt_cli.local.bucket import serve_object
from qagpt_cli.local.functions import Functions
from qagpt_cli.local.journal import DiskError, Journal
from qagpt_cli.local.mailbox import Mailbox
from qagpt_cli.local.shortcuts import take_shortcuts
from qagpt_cli.local.table import StoredTable

REGION = "us-east-1"
INVOCATION = re.compile(r"/2015-03-31/functions/([^/]+)/invocations")
CREDENTIAL = re.compile(r"(\w+)/\d+/[\w-]+/([\w-]+)/aws4_request")
DISK_ERROR_HEADER = "X-QAGPT-Disk-Error"

default_user_config["stepfunctions"] = {"execute_state_machine": True}
default_user_config["lambda"] = {"use_docker": False}
# The engine logs each Fail state as an error of its own. The run's record says it better.
logging.getLogger("moto").setLevel(logging.CRITICAL)
take_shortcuts()
MOTO = DomainDispatcherApplication(create_backend_app)
# What has been imported lives as long as the process, so the collector needn't look through it again.
gc.freeze()


@dataclass
class Cloud:
    # Requests must carry it, so that other programs on this machine can't read or change a run.
    access_key: str
    # Of both the table and the bucket.
    name: str
    functions: Functions
    journal: Journal
    mailbox: Mailbox
    # The last write that the disk refused.
    disk_error: DiskError | None = None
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
        # moto's conditional writes are not atomic, and its engine can't be asked while an execution starts.
        with self._locks.setdefault(signed[2], Lock()):
            try:
                return self._serve(signed[2], request)
            except DiskError as error:
                self.disk_error = error
                return Response("", 400, {DISK_ERROR_HEADER: quote(str(error))})

    def _serve(self, service: str, request: Request) -> Response:
        if service == "s3":
            return serve_object(self.journal, request.path.removeprefix(f"/{self.name}")[1:], request)
        if service == "lambda":
            return self.functions.account_settings()
        if service == "dynamodb":
            return self._table.respond(_action(request), json.loads(request.data), lambda: _ask_moto(request))
        if service == "secretsmanager":
            self._keep_secret(request)
        response = _ask_moto(request)
        if response.status_code == 200 and service == "sns":
            self._deliver_mail(request)
        if response.status_code == 200 and _action(request) == "StartExecution":
            _await_start(response)
        return response

    @cached_property
    def _table(self) -> StoredTable:
        return StoredTable(self.name, self.journal, dynamodb_backends[DEFAULT_ACCOUNT_ID][REGION])

    def _keep_secret(self, request: Request) -> None:
        sent = json.loads(request.data)
        if "SecretString" in sent:
            self.journal.write("secret", sent.get("Name") or sent["SecretId"], sent["SecretString"].encode())
        elif _action(request) == "DeleteSecret":
            self.journal.erase("secret", sent["SecretId"])

    def _deliver_mail(self, request: Request) -> None:
        form = dict(parse_qsl(request.get_data(as_text=True)))
        if form["Action"] == "Publish":
            names = {key.removesuffix("Name"): value for key, value in form.items() if key.endswith(".Name")}
            sent = {name: form[f"{entry}Value.StringValue"] for entry, name in names.items()}
            mail = Mail(sent["reviewer"], form["Subject"], form["Message"], sent["run_id"], int(sent["gate"]))
            try:
                self.mailbox.deliver(mail)
            except OSError as error:
                raise DiskError.under(self.mailbox.folder, error.strerror) from None


def raise_disk_error(response_dict: dict[str, Any], **_event: object) -> None:
    """For botocore's `before-parse` event, since no AWS service has an error for a full disk."""
    if message := response_dict["headers"].get(DISK_ERROR_HEADER):
        raise DiskError(unquote(message))


def _ask_moto(request: Request) -> Response:
    request.environ["wsgi.input"] = BytesIO(request.get_data())
    return Response.from_app(MOTO, request.environ, buffered=True)


def _await_start(response: Response) -> None:
    engine = stepfunctions_parser_backends[DEFAULT_ACCOUNT_ID][REGION]
    execution: Any = engine.describe_execution(json.loads(response.data)["executionArn"])
    while execution.exec_worker.env is None:
        time.sleep(0.01)


def _action(request: Request) -> str:
    return request.headers.get("X-Amz-Target", "").rpartition(".")[2]
