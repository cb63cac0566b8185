"""JSON suites, written as step lines."""

from qagpt.execution.job import Job
from qagpt.execution.runner import run_job
from qagpt.notation.suites.load import load_suite_data


def case(tc_id, lines, **fields):
    rows = ([cell.strip().strip('"') for cell in line.split("|")] for line in lines.splitlines())
    steps = [dict(zip(("target", "action", "value"), row, strict=False)) for row in rows]
    return {"tc_id": tc_id, "steps": steps, **fields}


def suite(*cases):
    return {"req_id": "REQ-1", "testcases": list(cases)}


def planned(*cases):
    return load_suite_data(suite(*cases))


def run_suite(plan, target, progress=None, **fields):
    return run_job(Job(suite=plan.model_dump_json(), target=target, **fields), progress)
