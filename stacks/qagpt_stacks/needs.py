"""What each function that holds QA-GPT's credentials needs. Its role, layers and secrets follow from this."""

from dataclasses import dataclass, replace

from qagpt.store.bucket import LENT
from qagpt.store.table import INDEXES
from qagpt_stacks.names import Secret


@dataclass(frozen=True)
class Needs:
    # DynamoDB actions, by the kind of item: what a partition key starts with.
    items: dict[str, tuple[str, ...]]
    # Patterns of S3 keys.
    reads: tuple[str, ...] = ("runs/*",)
    writes: tuple[str, ...] = ()
    layers: tuple[str, ...] = ()
    secrets: tuple[Secret, ...] = ()
    # Secrets Manager actions on the teams' test secrets.
    test_secrets: tuple[str, ...] = ()
    # Step Functions actions.
    machine: tuple[str, ...] = ()
    # And on the nights' machine.
    night_machine: tuple[str, ...] = ()
    # The indexes that it lists runs by.
    indexes: tuple[str, ...] = ()
    knows_url: bool = True
    calls_model: bool = False
    # Whether it matches the library, by stored vectors and the provider's embeddings.
    embeds: bool = False
    calls_runner: bool = False
    sends_mail: bool = False
    checks_deployment: bool = False
    # Whether it calls the delivering function, for a status comment.
    tells_ticket: bool = False
    timeout_s: int = 60


EVERY_ACTION = ("GetItem", "PutItem", "Query", "UpdateItem")
LONGEST_S = 900
GATEWAY_TIMEOUT_S = 29

REPLIES = "runs/*/replies/*"
DOCUMENTS = "runs/*/documents/*"
EVALUATIONS = "runs/*/evaluations/*"
REPORT = "runs/*/report.json"
CANCELLED = "runs/*/cancelled.json"
LOCATORS = "teams/*/memory/*"
HISTORY = ("teams/*/history/*", "teams/*/boards/*")

WRITER = Needs({"RUN": EVERY_ACTION}, writes=(REPLIES, DOCUMENTS), calls_model=True, timeout_s=LONGEST_S)
JUDGE = replace(WRITER, writes=(REPLIES, EVALUATIONS))

PIPELINE = {
    "clarify": replace(
        WRITER,
        embeds=True,
        items={"RUN": EVERY_ACTION, "TEAM": ("Query",)},
        # An unchanged ticket's documents are taken from its repository.
        writes=(REPLIES, DOCUMENTS, "runs/*/knowledge.json", "runs/*/analyses/*"),
        test_secrets=("GetSecretValue",),
        calls_runner=True,
    ),
    "write_spec": WRITER,
    "judge_spec": replace(JUDGE, embeds=True),
    "write_strategy": WRITER,
    "judge_strategy": JUDGE,
    "write_test_cases": WRITER,
    "judge_test_cases": JUDGE,
    "rehearse": replace(
        WRITER,
        reads=("runs/*", "teams/*/ways/*", LOCATORS),
        writes=(REPLIES, "runs/*/rehearsals/*", "teams/*/ways/*"),
        test_secrets=("GetSecretValue",),
        calls_runner=True,
    ),
    "write_code_plan": replace(WRITER, layers=("ruff",)),
    "judge_code_plan": JUDGE,
    "write_code": replace(WRITER, writes=(*WRITER.writes, "runs/*/drafts/*"), layers=("ruff",)),
    "judge_code": replace(JUDGE, layers=("ruff",)),
    "execute": Needs(
        {"RUN": EVERY_ACTION},
        # The runner fetches the uploaded source by a URL that carries this function's permissions.
        reads=("runs/*", LOCATORS, "teams/*/uploads/*"),
        writes=("runs/*/results/*", REPORT, DOCUMENTS, EVALUATIONS, LOCATORS),
        layers=("ruff",),
        test_secrets=("GetSecretValue",),
        calls_runner=True,
        timeout_s=LONGEST_S,
    ),
    "gate": Needs(
        {"RUN": ("GetItem", "PutItem", "UpdateItem"), "LINK": ("PutItem",), "TEAM": ("PutItem",)},
        machine=("SendTaskSuccess",),
        sends_mail=True,
        tells_ticket=True,
    ),
    "report": Needs(
        {"RUN": ("Query", "UpdateItem")},
        writes=(REPORT, "runs/*/outputs.json"),
        layers=("pages",),
        knows_url=False,
    ),
    "deliver": Needs(
        {
            "RUN": EVERY_ACTION,
            "TEAM": ("GetItem",),
            "TICKET": ("GetItem", "PutItem"),
            "WATCH": ("GetItem", "UpdateItem"),
        },
        reads=("runs/*", LOCATORS),
        # An approved patch becomes a version of each ticket's code.
        writes=(DOCUMENTS,),
        layers=("http",),
        secrets=("trackers",),
        timeout_s=300,
    ),
    "finish": Needs(
        {"RUN": EVERY_ACTION, "LINK": ("PutItem",), "WATCH": ("GetItem", "PutItem", "UpdateItem")},
        reads=("runs/*", "teams/*/profile.json", *HISTORY),
        writes=HISTORY,
        night_machine=("SendTaskSuccess",),
        sends_mail=True,
        tells_ticket=True,
    ),
}

NIGHT = Needs(
    {"RUN": EVERY_ACTION, "WATCH": EVERY_ACTION},
    reads=("runs/*", "teams/*"),
    writes=(
        *HISTORY,
        "teams/*/operations/*",
        "runs/*/request.json",
        CANCELLED,
        # A patch is a run that begins where its tests have been healed.
        *("runs/*/patch.json", "runs/*/results/*", REPORT, DOCUMENTS, EVALUATIONS),
    ),
    layers=("http", "yaml", "pages"),
    secrets=("trackers",),
    test_secrets=("GetSecretValue",),
    machine=("SendTaskSuccess", "StartExecution"),
    night_machine=("DescribeExecution", "SendTaskSuccess", "StartExecution"),
    indexes=("by_status",),
    sends_mail=True,
    tells_ticket=True,
    timeout_s=LONGEST_S,
)

API = Needs(
    {
        "RUN": EVERY_ACTION,
        "TEAM": EVERY_ACTION,
        "LINK": ("GetItem", "PutItem"),
        "TICKET": ("GetItem", "PutItem"),
        "WATCH": EVERY_ACTION,
        "SESSION": ("GetItem", "PutItem", "UpdateItem"),
    },
    reads=("runs/*", "teams/*", f"{LENT}*"),
    writes=("runs/*/request.json", "runs/*/context.json", CANCELLED, DOCUMENTS, "teams/*", f"{LENT}*"),
    layers=("ruff", "pages", "sign-on"),
    secrets=("api-key", "webhook", "sign-on"),
    test_secrets=("CreateSecret", "DeleteSecret", "GetSecretValue", "ListSecrets", "PutSecretValue"),
    machine=("SendTaskSuccess", "StartExecution"),
    night_machine=("StartExecution",),
    indexes=tuple(INDEXES),
    tells_ticket=True,
    # For the dashboard's check of the provider.
    calls_model=True,
    sends_mail=True,
    checks_deployment=True,
    timeout_s=GATEWAY_TIMEOUT_S,
)
