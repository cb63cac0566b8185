"""Splitting tests into jobs that each fit a Lambda, with retries and proof."""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from qagpt.documents.code import CodeTest
from qagpt.documents.kinds import Files
from qagpt.execution.inventory import files_with_tests, tests_in
from qagpt.execution.job import JobResult
from qagpt.execution.patches import patched_files
from qagpt.execution.records import Records
from qagpt.runtime.adapters.playwright_verbs import BROWSER_FIXTURES
from qagpt.runtime.messages import ROW_SLICE

SHARD_SECONDS = 600
# Proof runs a test up to five more times. These allow 2 s for each run over HTTP, and 10 s in a browser.
ROW_SECONDS = 12
BROWSER_ROW_SECONDS = 60
COMPUTED_ROWS = re.compile(r"parametrize\(\s*\S+,\s*[\w.]+\(|fixture\(.*params=")

Sizes = Mapping[str, tuple[int, bool]]


def shard(files: Files, collected: Sizes | None = None) -> list[list[str]]:
    """The `node_ids` of each job, in the order in which the tests are written."""
    shards: list[list[str]] = []
    used = math.inf
    sizes = {name: (collected or {}).get(name, size) for name, size in sizes_written(files).items()}
    for selector, seconds in _pieces(sizes):
        if used + seconds > SHARD_SECONDS:
            shards.append([])
            used = 0
        shards[-1].append(selector)
        used += seconds
    return shards


def may_be_misjudged(files: Files) -> bool:
    """Whether the split would change if the tests had rows, or took a browser, that only pytest can see."""
    sizes = sizes_written(files).values()
    is_long = sum(rows for rows, _ in sizes) * BROWSER_ROW_SECONDS > SHARD_SECONDS
    has_computed_rows = any(COMPUTED_ROWS.search(text) for text in files.values())
    return has_computed_rows or (is_long and not all(in_browser for _, in_browser in sizes))


def sizes_of(records: Records) -> dict[str, tuple[int, bool]]:
    rows = Counter(node_id.partition("[")[0] for node_id in records.tests)
    in_browser = {node_id.partition("[")[0] for node_id in records.in_browser}
    return {function: (count, function in in_browser) for function, count in rows.items()}


def sizes_written(files: Files) -> dict[str, tuple[int, bool]]:
    sizes: dict[str, tuple[int, bool]] = {}
    for file in files_with_tests(files):
        if tests := tests_in(file, files[file]):
            constants = _constants(ast.parse(files[file].removeprefix("\ufeff")))
            sizes |= {test.node_id: (_rows(test, constants), _uses_browser(test)) for test in tests}
        else:
            sizes[file] = (1, False)
    return sizes


def _pieces(sizes: Sizes) -> Iterator[tuple[str, int]]:
    for node_id, (rows, in_browser) in sizes.items():
        row_seconds = BROWSER_ROW_SECONDS if in_browser else ROW_SECONDS
        slices = math.ceil(rows * row_seconds / SHARD_SECONDS)
        for first in range(slices):
            suffix = f"{ROW_SLICE}{first}/{slices}" if slices > 1 else ""
            yield node_id + suffix, len(range(first, rows, slices)) * row_seconds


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
