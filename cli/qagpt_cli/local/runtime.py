"""A whole QA-GPT on this machine: the deployed ASL and handlers, on moto, with its data in one folder."""

import logging
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import boto3
from filelock import FileLock, Timeout

from qagpt import observability
from qagpt.errors import InputError
from qagpt.services import Services, use_services
from qagpt.settings import Settings
from qagpt.store.table import INDEX_SORT_KEY, INDEXES
from qagpt.wiring import load_wiring
from qagpt_cli.local.cloud import REGION, Cloud, raise_disk_error
from qagpt_cli.local.functions import Functions
from qagpt_cli.local.gateway import Gateway
from qagpt_cli.local.in_process import answer_in_process
from qagpt_cli.local.journal import DiskError, Journal
from qagpt_cli.local.mailbox import Mailbox
from qagpt_cli.local.server import LOOPBACK, serving
from qagpt_lambdas.catalogue import definition

ROLE = "arn:aws:iam::123456789012:role/qagpt"


@dataclass(frozen=True)
class Runtime:
    services: Services
    functions: Functions
    mailbox: Mailbox
    gateway: Gateway
    cloud: Cloud
    port: int

    @property
    def url(self) -> str:
        return self.services.public_url


@contextmanager
def local_runtime(
    folder: Path, settings: Settings, port: int = 0, open_at_once: bool = True
) -> Iterator[Runtime]:
    secret = secrets.token_hex(12)
    functions, mailbox = Functions(secret), Mailbox(folder / "mail")
    with ExitStack() as stack:
        stack.enter_context(_owning(folder))
        stack.enter_context(_logging_to(folder / "qagpt.log"))
        journal = Journal(folder / "data.sqlite3")
        stack.callback(journal.close)
        cloud = Cloud(secret, f"qagpt-{secrets.token_hex(4)}", functions, journal, mailbox)
        gateway = Gateway(functions, mailbox)
        port = stack.enter_context(serving(gateway.respond, port))
        cloud_port = stack.enter_context(serving(cloud.respond))
        _point_engine_at(cloud_port)
        services = _services(settings, cloud, f"http://{LOOPBACK}:{cloud_port}", f"http://{LOOPBACK}:{port}")
        _create_resources(services, functions)
        journal.purge(time.time())
        for name, value in journal.read("secret"):
            services.client("secretsmanager").create_secret(Name=name, SecretString=value.decode())
        use_services(services)
        if open_at_once:
            gateway.open.set()
        yield Runtime(services, functions, mailbox, gateway, cloud, port)


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            "another QA-GPT is using this folder.", "Stop it, or name another.", file=str(folder)
        ) from None
    except OSError as error:
        raise InputError(
            f"this folder can't be used ({error.strerror}).", "Name another.", file=str(folder)
        ) from None
    with lock:
        # The folder holds review links, which don't belong in a repository.
        try:
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        except OSError as error:
            raise DiskError.under(folder, error.strerror) from None
        yield


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    os.environ["POWERTOOLS_METRICS_DISABLED"] = "true"
    logger = logging.getLogger(observability.logger.name)
    console, file = observability.logger.registered_handler, logging.FileHandler(path, encoding="utf-8")
    file.setFormatter(console.formatter)
    logger.removeHandler(console)
    logger.addHandler(file)
    try:
        yield
    finally:
        file.close()
        logger.removeHandler(file)
        logger.addHandler(console)


def _point_engine_at(port: int) -> None:
    os.environ["MOTO_PORT"] = str(port)
    bypassed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = ",".join(filter(None, [bypassed, "localhost", LOOPBACK]))


def _services(settings: Settings, cloud: Cloud, endpoint: str, url: str) -> Services:
    """Every client gets moto's address and made-up credentials. Only a model provider sees the user's own."""
    session = boto3.Session(
        aws_access_key_id=cloud.access_key, aws_secret_access_key="local", region_name=REGION
    )
    session.events.register("before-parse", raise_disk_error)
    for service in ("dynamodb", "s3"):
        answer_in_process(session, service, cloud)
    wiring = load_wiring(
        environment="local",
        table=cloud.name,
        bucket=cloud.name,
        runner_function=cloud.functions.deployed_name("runner"),
        deliver_function=cloud.functions.deployed_name("deliver"),
        public_url=url,
        secrets=[],
        allow_loopback=True,
        has_inbox=True,
        largest_reply_bytes=0,
        own_urls=[endpoint],
    )
    return Services(settings, wiring, session, endpoint)


def _create_resources(services: Services, functions: Functions) -> None:
    wiring = services.wiring
    attributes = ["pk", "sk", INDEX_SORT_KEY, *INDEXES.values()]
    services.client("dynamodb").create_table(
        TableName=wiring.table,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in attributes],
        KeySchema=_key_schema("pk", "sk"),
        GlobalSecondaryIndexes=[
            {
                "IndexName": name,
                "KeySchema": _key_schema(key, INDEX_SORT_KEY),
                "Projection": {"ProjectionType": "ALL"},
            }
            for name, key in INDEXES.items()
        ],
    )
    wiring.topic_arn = services.client("sns").create_topic(Name=wiring.table)["TopicArn"]
    wiring.machine_arn = services.client("stepfunctions").create_state_machine(
        name=wiring.table, definition=definition(functions.deployed_name), roleArn=ROLE
    )["stateMachineArn"]


def _key_schema(partition: str, sort: str) -> list[dict[str, str]]:
    return [{"AttributeName": partition, "KeyType": "HASH"}, {"AttributeName": sort, "KeyType": "RANGE"}]
