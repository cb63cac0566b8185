"""Draw the state machine into architecture.md: python -m docs.diagram"""

import json
import re
from pathlib import Path
from typing import Any

from qagpt_lambdas.catalogue import definition_path

PAGE = Path(__file__).with_name("architecture.md")
HIDDEN = {"ResumeAt", "UnknownStage", "NotApproved", "Cancelled", "Expired", "RecordFailure", "Failed"}

State = dict[str, Any]


def diagram() -> str:
    states: dict[str, State] = json.loads(definition_path().read_text(encoding="utf-8"))["States"]
    lines = ["flowchart TD"]
    for name, state in states.items():
        if name not in HIDDEN and state["Type"] != "Pass":
            targets = dict.fromkeys(_past_pass(states, target) for target in _targets(state))
            following = " & ".join(target for target in targets if target not in HIDDEN)
            lines.append(f"  {_node(name, state)}" + (f" --> {following}" if following else ""))
    return "\n".join(lines)


def _targets(state: State) -> list[str]:
    return [
        branch[key]
        for branch in [*state.get("Choices", []), state]
        for key in ("Next", "Default")
        if key in branch
    ]


def _past_pass(states: dict[str, State], name: str) -> str:
    return str(states[name]["Next"]) if states[name]["Type"] == "Pass" else name


def _node(name: str, state: State) -> str:
    if state["Type"] == "Choice":
        return f"{name}{{{name}}}"
    return f"{name}([{name}])" if state.get("Resource", "").endswith("waitForTaskToken") else name


if __name__ == "__main__":
    page = re.sub(r"(?s)flowchart TD\n.*?(?=```)", f"{diagram()}\n", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8", newline="\n")
