"""The tests that files hold, and the variables that they name, read without running them."""

import re
import threading
from contextlib import suppress

from qagpt.documents.code import CodeTest, is_test_file, parse_code
from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.runtime.secrets import VARIABLE_PREFIX

# Workers are threads, and Python 3.11 raises SystemError if two of them build a syntax tree at once.
_PARSING = threading.Lock()


def tests_in(file: str, text: str) -> list[CodeTest]:
    """Empty for a file that doesn't parse: pytest says what is wrong with it."""
    with _PARSING, suppress(InputError):
        return parse_code({file: text}).tests
    return []


def variables_named(files: Files) -> set[str]:
    """Each NAME for which the files mention QAGPT_VAR_<NAME>."""
    return {name for text in files.values() for name in re.findall(rf"\b{VARIABLE_PREFIX}(\w+)", text)}


def files_with_tests(files: Files) -> list[str]:
    return [
        file
        for file, text in files.items()
        if is_test_file(file) or (file.endswith(".py") and any(test.tc_id for test in tests_in(file, text)))
    ]
