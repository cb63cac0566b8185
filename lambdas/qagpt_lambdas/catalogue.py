"""The functions and the machine that calls them, for the stacks and the local runtime alike."""

from collections.abc import Callable
from pathlib import Path

STAGES = [
    "clarify",
    "write_spec",
    "judge_spec",
    "write_strategy",
    "judge_strategy",
    "write_test_cases",
    "judge_test_cases",
    "write_code_plan",
    "judge_code_plan",
    "write_code",
    "judge_code",
    "execute",
]

# Each function's module, by its name. The ASL has these names as ${placeholders}.
MODULES = {
    **{name: f"qagpt_lambdas.s{number:02}_{name}" for number, name in enumerate(STAGES, 1)},
    **{
        name: f"qagpt_lambdas.{name}"
        for name in ("rehearse", "gate", "report", "deliver", "finish", "night", "runner", "api")
    },
}


def definition_path(machine: str = "pipeline") -> Path:
    """The ASL of "pipeline" or "night": beside this module in a wheel, else under statemachine/."""
    packaged = Path(__file__).with_name(f"{machine}.asl.json")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "statemachine" / packaged.name


def definition(function_name: Callable[[str], str], machine: str = "pipeline") -> str:
    text = definition_path(machine).read_text(encoding="utf-8")
    for name in MODULES:
        text = text.replace(f"${{{name}}}", function_name(name))
    return text
