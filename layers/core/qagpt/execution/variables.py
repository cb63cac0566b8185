"""The test variables that code reads."""

import re

from qagpt.documents.kinds import Files
from qagpt.runtime.secrets import VARIABLE_PREFIX

PREFIX = VARIABLE_PREFIX


def variables_named(files: Files) -> set[str]:
    """Each NAME for which the files mention QAGPT_VAR_<NAME>."""
    return {name for text in files.values() for name in re.findall(rf"\b{PREFIX}(\w+)", text)}
