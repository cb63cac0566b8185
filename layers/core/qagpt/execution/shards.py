"""Splitting tests into jobs that each fit a Lambda, with retries and proof."""

import ast
import math
from collections.abc import Iterator

from qagpt.documents.code import CodeTest
from qagpt.documents.kinds import Files
from qagpt.execution.inventory import files_with_tests, tests_in
from qagpt.execution.job import JobResult
from qagpt.execution.patches import patched_files
from qagpt.runtime.messages import ROW_SLICE

SHARD_SECONDS = 600
# Proof runs a test up to five more times. These allow 2 s for each run over HTTP, and 10 s in a browser.
ROW_SECONDS = 12
BROWSER_ROW_SECONDS = 60
BROWSER_FIXTURES = {"page", "context", "browser"}


def shard(files: Files) -> list[list[str]]:
    """The `node_ids` of each job, in the order in which the tests are written."""
    shards: list[list[str]] = []
    used = math.inf
    for selector, seconds in _pieces(files):
        if used + seconds > SHARD_SECONDS:
            shards.append([])
            used = 0
        shards[-1].append(selector)
        used += seconds
    return shards


def _pieces(files: Files) -> Iterator[tuple[str, int]]:
    for file in files_with_tests(files):
        tests = tests_in(file, files[file])
        if not tests:
            yield file, ROW_SECONDS
            continue
        constants = _constants(ast.parse(files[file].removeprefix("\ufeff")))
        for test in tests:
            row_seconds = BROWSER_ROW_SECONDS if _uses_browser(test) else ROW_SECONDS
            rows = _rows(test, constants)
            slices = math.ceil(rows * row_seconds / SHARD_SECONDS)
            for first in range(slices):
                suffix = f"{ROW_SLICE}{first}/{slices}" if slices > 1 else ""
                yield test.node_id + suffix, len(range(first, rows, slices)) * row_seconds


def _uses_browser(test: CodeTest) -> bool:
    return any(name.arg in BROWSER_FIXTURES or name.arg.endswith("_page") for name in test.function.args.args)


def _constants(module: ast.Module) -> dict[str, ast.expr]:
    return {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}


def _rows(test: CodeTest, constants: dict[str, ast.expr]) -> int:
    rows = 1
    for mark in [*test.function.decorator_list, *(test.owner.decorator_list if test.owner else [])]:
        if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("parametrize") and mark.args[1:]:
            table = constants.get(ast.unparse(mark.args[1]), mark.args[1])
            rows *= max(len(table.elts), 1) if isinstance(table, ast.List | ast.Tuple) else 1
    return rows


def merged_heals(tested: Files, results: list[JobResult]) -> Files:
    """The healed files of all shards, which may each have healed other locators of the same file."""
    before = tested | {name: text for result in results for name, text in result.repository_files.items()}
    # A suite's healed files are generated whole, and come without edits.
    whole = {name: text for result in results for name, text in result.healed_files.items()}
    return whole | patched_files(before, [edit for result in results for edit in result.heal_edits])
