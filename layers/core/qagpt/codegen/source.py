"""Users' text as pieces of Python source, in which it stays text."""

import keyword
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import count

from qagpt.runtime.verbs import STEP_COMMENT

LINE_LENGTH = 88
NAME_WORDS = 6
LINK_OR_STRING = re.compile(r"""\)\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


def literal(text: str) -> str:
    written = repr(text)
    return f'"{written[1:-1]}"' if '"' not in text else written


def docstring(text: str) -> str:
    line = literal(" ".join(text.replace('"', "'").split()))
    return f'""{line}""'


def step_comment(words: str) -> str:
    return STEP_COMMENT + "".join(char if char.isprintable() else repr(char)[1:-1] for char in words)


def identifier(text: str, fallback: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("['’]", "", text))
    plain = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    name = "_".join(re.findall(r"[a-z0-9]+", plain)[:NAME_WORDS])[:60].rstrip("_")
    if not name or name[0].isdigit():
        return f"{fallback}_{name}".rstrip("_")
    # Ruff takes "l" for a digit.
    return f"{name}_{fallback}" if keyword.iskeyword(name) or len(name) == 1 else name


def returning(chain: str, indentation: int) -> str:
    """A return statement, with one call to a line if it is too long for one."""
    if indentation + len(f"return {chain}") <= LINE_LENGTH:
        return f"return {chain}"
    broken = LINK_OR_STRING.sub(lambda found: ")\n    ." if found[0] == ")." else found[0], chain)
    return f"return (\n    {broken}\n)"


def with_parameter(code: str, text: str, parameter: str) -> str:
    """The code with a parameter wherever it had that text as a whole string."""
    return LINK_OR_STRING.sub(lambda found: parameter if found[0] == literal(text) else found[0], code)


def unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}_{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def import_block(lines: Iterable[str]) -> str:
    """Lines of one name each, merged and ordered as isort would."""
    sections: list[list[str]] = [[], [], []]
    names = defaultdict(list)
    for line in sorted(set(lines)):
        word, module, *rest = line.split()
        if word == "import":
            sections[_section(module)].append(line)
        else:
            names[module].append(rest[-1])
    for module in sorted(names, key=_naturally):
        sections[_section(module)].append(_from_import(module, names[module]))
    return "\n\n".join("\n".join(section) for section in sections if section)


def _section(module: str) -> int:
    return 2 if module.startswith(".") else 0 if module.split(".")[0] in sys.stdlib_module_names else 1


def _naturally(module: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), module)


def _from_import(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    if len(line) <= LINE_LENGTH:
        return line
    return f"from {module} import (\n" + "".join(f"    {name},\n" for name in names) + ")"
