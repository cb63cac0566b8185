"""Prose tickets against real applications, on the provider that the environment or .env names.

    python -m benchmarks.evaluation [NAME ...] [--out DIR] [--author URL] [--judge URL]
    python -m benchmarks.evaluation --applications DIR [NAME ...] [--author URL] [--judge URL] [--bugs]

Every gate is approved as it stands, so the figures say what a model achieves with no edit by a person.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import httpx

from benchmarks.walked import Model, evaluate, switchboard, tasks_in
from examples import applications
from qagpt.documents.kinds import Kind
from qagpt.providers.call import Usage
from qagpt_cli.environment import command_settings

HERE = Path(__file__).parent
COLUMNS = [
    "ticket",
    "verdict",
    "right",
    "right at first try",
    "first drafts passed",
    "loops",
    "calls",
    "tokens in",
    "tokens out",
    "cost",
]


@dataclass(frozen=True)
class Trial:
    name: str
    application: str = ""
    repository: str = ""
    profile: str = ""
    # The requirement that the application doesn't meet, if there is one.
    unmet: str = ""


TRIALS = [
    Trial("admin_sign_in", application="django", repository="back_office"),
    Trial("admin_groups", application="django", profile="django"),
    Trial("kinto_records", application="kinto"),
    # Kinto answers 403 for a deleted bucket, so as not to reveal which names exist.
    Trial("kinto_sharing", application="kinto", unmet="FR-004"),
    Trial("checkout_payment", repository="checkout"),
    Trial("shipping_rates", repository="shipping"),
]


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    # What `qagpt run --json` printed, which has no verdict if the pipeline itself failed.
    result: dict[str, Any]

    @property
    def is_right(self) -> bool:
        """A run that should fail must fail on that requirement alone, and in an assertion."""
        if not self.trial.unmet:
            return self.result.get("verdict") in ("pass", "healed")
        failed = [test for test in self.result.get("tests", []) if test["verdict"] in ("fail", "error")]
        return bool(failed) and all(
            self.trial.unmet in test["requirements"] and test["rca"]["class"] == "assertion_mismatch"
            for test in failed
        )

    @property
    def loops(self) -> int:
        """Documents written again, whether for a judge or after a test run."""
        kinds = [version["kind"] for version in self.result.get("versions", [])]
        return len(kinds) - len(set(kinds))

    @property
    def first_drafts_passed(self) -> int:
        versions = self.result.get("versions", [])
        return sum(version["number"] == 1 and version["result"] == "PASS" for version in versions)

    @property
    def is_right_at_first_try(self) -> bool:
        return self.is_right and self.loops == 0

    @property
    def usage(self) -> Usage:
        return Usage.model_validate(self.result.get("usage", {"cost_usd": None}))


@contextmanager
def target_options(trial: Trial) -> Iterator[list[str]]:
    repository = ["--repo", str(HERE / "repositories" / trial.repository)] if trial.repository else []
    if trial.application == "django":
        with applications.django() as url:
            yield [*repository, "--base-url", url]
    elif trial.application == "kinto":
        with applications.kinto() as url:
            account = {"data": {"password": applications.PASSWORD}}
            httpx.put(f"{url}/v1/accounts/{applications.USER}", json=account, timeout=60).raise_for_status()
            yield ["--base-url", url, "--openapi", f"{url}/v1/__api__"]
    else:
        yield repository


def run(trial: Trial, out: Path, models: tuple[Model, Model] | None) -> Outcome:
    """Runs in a folder of its own, so that the caller's profile and context files don't inform it."""
    folder = out / trial.name
    folder.mkdir(parents=True, exist_ok=True)
    if trial.profile:
        shutil.copy(HERE / "profiles" / trial.profile / "qagpt.toml", folder)
    environment = {**os.environ, "QAGPT_VAR_PASSWORD": applications.PASSWORD}
    ticket = HERE / "tickets" / f"{trial.name}.md"
    command = [sys.executable, "-m", "qagpt_cli", "run", str(ticket), "--out", ".", "--approve", "all"]
    with (
        target_options(trial) as options,
        switchboard(folder, *models) if models else nullcontext({}) as provider,
    ):
        finished = subprocess.run(
            [*command, "--json", *options],
            cwd=folder,
            env=environment | provider,
            stdout=subprocess.PIPE,
            check=False,
        )
    return Outcome(trial, json.loads(finished.stdout or "{}"))


def table(outcomes: list[Outcome]) -> str:
    rows = [
        COLUMNS,
        ["---"] * len(COLUMNS),
        *([each.trial.name, each.result.get("verdict") or "none", *figures([each])] for each in outcomes),
        ["all", "", *figures(outcomes)],
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def figures(outcomes: list[Outcome]) -> list[str]:
    usage = sum((each.usage for each in outcomes), Usage())
    return [
        f"{sum(each.is_right for each in outcomes)}/{len(outcomes)}",
        f"{sum(each.is_right_at_first_try for each in outcomes)}/{len(outcomes)}",
        f"{sum(each.first_drafts_passed for each in outcomes)}/{len(outcomes) * len(Kind)}",
        str(sum(each.loops for each in outcomes)),
        str(usage.calls),
        f"{usage.input_tokens:,}",
        f"{usage.output_tokens:,}",
        "unknown" if usage.cost_usd is None else f"${usage.cost_usd:.2f}",
    ]


def _models(arguments: argparse.Namespace) -> tuple[Model, Model]:
    settings = command_settings()
    author = Model(
        arguments.author or settings.openai_base_url,
        arguments.author_model or settings.openai_model_id or "author",
    )
    return author, Model(arguments.judge or author.url, arguments.judge_model or author.name)


def _walk(parser: argparse.ArgumentParser, arguments: argparse.Namespace, out: Path) -> None:
    author, judge = _models(arguments)
    if not author.url:
        parser.error("name the model's address with --author or OPENAI_BASE_URL.")
    tasks = tasks_in(arguments.applications, arguments.names, arguments.during, out)
    if not tasks:
        parser.error(f"{arguments.applications} holds no such ticket or bug.")
    if arguments.memory:
        tasks = [replace(task, memory=out / f"{task.home.name}-memory") for task in tasks]
    print(evaluate(tasks, author, judge, arguments.jobs, arguments.bugs or bool(arguments.during)))
    print(f"\nThe documents and reports are in {out}")


def main() -> None:
    trials = {trial.name: trial for trial in TRIALS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {' '.join(trials)}")
    parser.add_argument("--out", type=Path, help="where each run's documents are kept")
    parser.add_argument("--applications", type=Path, help="a folder of applications, as walked.py describes")
    for role in ("author", "judge"):
        parser.add_argument(f"--{role}", metavar="URL", help="an OpenAI-compatible address, ending in /v1")
        parser.add_argument(f"--{role}-model", metavar="ID")
    parser.add_argument("--jobs", type=int, default=4, help="how many tickets run at once")
    parser.add_argument("--bugs", action="store_true", help="then run the tests against the seeded bugs")
    parser.add_argument("--during", action="append", default=[], metavar="BUG", help="write with this bug on")
    parser.add_argument("--memory", action="store_true", help="let a ticket use what earlier ones learned")
    arguments = parser.parse_args()
    out = (arguments.out or Path(tempfile.mkdtemp(prefix="qagpt-evaluation-"))).resolve()
    if arguments.applications:
        _walk(parser, arguments, out)
        return
    if unknown := [name for name in arguments.names if name not in trials]:
        parser.error(f"there is no ticket {unknown[0]}. Choose from {', '.join(trials)}.")
    models = _models(arguments) if arguments.author else None
    if not models and command_settings().llm_provider == "rules":
        parser.error("prose tickets need a model. Set LLM_PROVIDER, as docs/models.md describes.")
    with ThreadPoolExecutor(arguments.jobs) as threads:
        print(table([*threads.map(lambda name: run(trials[name], out, models), arguments.names or trials)]))
    print(f"\nThe documents and reports are in {out}")


if __name__ == "__main__":
    main()
