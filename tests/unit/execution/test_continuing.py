from qagpt.execution.continuing import continued, next_tests
from qagpt.execution.job import Job, JobResult
from qagpt.results import CaseResult


def without_proof(names):
    tests = [CaseResult(tc_id=name, node_id=name, verdict="pass", proof="unproven") for name in names]
    return JobResult(tests=tests, unfinished=names)


def test_jobs_that_finish_nothing_get_smaller_until_each_test_has_had_one_to_itself():
    so_far, taken = continued(None, Job(), without_proof(list("abcd"))), []
    while so_far.unfinished:
        taken.append("".join(next_tests(so_far)))
        so_far = continued(so_far, Job(), without_proof(next_tests(so_far)))
    assert taken == ["ab", "a", "b", "c", "d"]
    assert [test.node_id for test in so_far.tests] == list("abcd")
