"""A suite's job: compile it, run that as any other tests, and compile it again with what the run learned."""

from dataclasses import replace

from qagpt.codegen.suites import UPLOADS, SuiteCode, code_to_keep, code_to_run
from qagpt.execution.job import Job, JobResult
from qagpt.execution.masking import Secrets
from qagpt.execution.progress import Progress
from qagpt.execution.suite_results import CaseRun
from qagpt.execution.workers import Run, run_by_workers
from qagpt.notation.suites.literal_passwords import secrets_of, without_secrets
from qagpt.notation.suites.plan import Suite
from qagpt.notation.suites.plan_hash import plan_hash
from qagpt.notation.suites.preflight import check_suite, settled, variables_needed
from qagpt.notation.variables import fill

# The code is our own, so it needs none of the other plugins that are installed beside us.
PYTEST_INI = """[pytest]
addopts = --disable-plugin-autoload -p pytest_base_url.plugin -p pytest_playwright.pytest_playwright
    -p no:cacheprovider --assert=plain {}
"""


def run_suite(job: Job, progress: Progress, run: Run) -> JobResult:
    suite = settled(Suite.model_validate_json(job.suite), job.target)
    check_suite(suite, job.target, job.variables)
    variables = _used(job, suite)
    compiled, code = _compiled(job, suite, variables)
    names = {node_id: case.name for node_id, case in zip(code.node_ids, suite.cases, strict=True)}
    by_name = replace(progress, tell=lambda node_id, verdict: progress.tell(names[node_id], verdict))
    result = run_by_workers(compiled, by_name, run)
    return _outcome(job, suite, variables, CaseRun.all_of(suite, code, result), result)


def _used(job: Job, suite: Suite) -> dict[str, str]:
    """Another project's variable must not be mistaken for a text of this suite or its pages."""
    named = variables_needed(suite, job.target)
    return {name: value for name, value in job.variables.items() if name in named}


def _compiled(job: Job, suite: Suite, variables: dict[str, str]) -> tuple[Job, SuiteCode]:
    """The passwords that can be told by their names become variables, which the runner keeps secret."""
    secrets = secrets_of(suite, variables, fields={})
    literal = {name: value for name, value in secrets.literal.items() if value not in secrets.public}
    code = code_to_run(
        without_secrets(suite, replace(secrets, literal=literal), {}), job.target, job.step_timeout_ms
    )
    headers = {name: fill(text, secrets.given) for name, text in job.target.headers.items()}
    longest = max(len(case.steps) for case in suite.cases)
    changes = {
        "files": code.files | {"pytest.ini": PYTEST_INI.format("--headed" * job.headed)},
        "binary_files": {f"tests/{UPLOADS}/{name}": content for name, content in suite.uploads.items()},
        "variables": variables | {name.upper(): value for name, value in literal.items()},
        "target": job.target.model_copy(update={"headers": headers, "repo": "", "python": ""}),
        "source_url": "",
        "prove": bool(job.prove),
        "workers": min(job.workers, len(suite.cases)),
        "test_time_limit_s": job.test_time_limit_s + longest * (job.step_timeout_ms // 1000 + job.pace),
    }
    return job.model_copy(update=changes), code


def _outcome(
    job: Job, suite: Suite, variables: dict[str, str], runs: list[CaseRun], ran: JobResult
) -> JobResult:
    fields: dict[str, bool] = {}
    for target, is_password in (field for run in runs for field in run.fields):
        fields[target] = fields.get(target) or is_password
    secrets = secrets_of(suite, variables, fields)
    shown = without_secrets(suite, secrets, fields)
    runs = [
        replace(run, case=case, secrets=secrets.hidden) for run, case in zip(runs, shown.cases, strict=True)
    ]
    after, before = ([run.walk(healed=healed) for run in runs] for healed in (True, False))
    code = code_to_keep(shown, job.target, job.step_timeout_ms, after)
    generated = code if before == after else code_to_keep(shown, job.target, job.step_timeout_ms, before)
    given = {name: value for name, value in secrets.given.items() if value not in secrets.public}
    mask = Secrets(job.model_copy(update={"variables": given})).mask_result
    tests = [mask(run.result(node_id)) for run, node_id in zip(runs, code.node_ids, strict=True)]
    reached = [step for run in runs for step in run.reached.values()]
    counts = {
        "selectors_resolved": len(reached),
        "selectors_remembered": sum(step.was_remembered for step in reached),
        "selectors_healed": sum(len(test.heals) for test in tests),
    }
    return JobResult(
        tests=tests,
        isolation=ran.isolation,
        metrics=ran.metrics | counts,
        heal_rounds=ran.heal_rounds,
        generated=generated.files,
        healed_files={path: text for path, text in code.files.items() if text != generated.files.get(path)},
        # Only now that the passwords are left out: a hash would let them be guessed.
        plan_sha256=plan_hash(shown, secrets.literal.keys() - secrets.given.keys()),
        suite_meta=shown.meta,
        variables=sorted(shown.variables),
        memory=ran.memory,
        traces=ran.traces,
        unfinished=ran.unfinished,
    )
