"""The GitHub Action's step: install QA-GPT from this folder, run one command, and tell the job of its end."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COMMANDS = ("run", "suite", "verify")
BAD_INPUT = 2


def arguments_of(command: str, out: Path) -> list[str]:
    # A line that ends in a backslash goes on in the next, as in a shell.
    name, *rest = shlex.split(command.replace("\\\n", " ").strip().removeprefix("qagpt ")) or [""]
    if name not in COMMANDS:
        raise ValueError(f"It must start with one of {', '.join(COMMANDS)}")
    if any(word.partition("=")[0] == "--out" for word in rest):
        raise ValueError("Give the folder as the input `out`, and not with --out")
    return [name, "--out", str(out), *rest]


def install(with_browser: bool) -> Path:
    """Once for a job, in an environment of its own. Returns the folder of its programs."""
    folder = Path(os.environ["RUNNER_TEMP"], "qagpt-environment")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", ROOT], check=True)
        (folder / "ready").touch()
    if with_browser:
        subprocess.run([programs / "playwright", "install", "--with-deps", "chromium"], check=True)
    return programs


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    out = Path(os.environ["ACTION_OUT"])
    try:
        arguments = arguments_of(os.environ["ACTION_COMMAND"], out)
    except ValueError as error:
        print(f"::error::The input `command` can't be used. {error}.")
        append("GITHUB_OUTPUT", f"exit-code={BAD_INPUT}\n")
        return BAD_INPUT
    programs = install(os.environ["ACTION_BROWSER"].lower() == "true")
    summary, report = out / "summary.md", out / "verdict.report.json"
    # An earlier step's must not pass for this one's.
    for earlier in (summary, report):
        earlier.unlink(missing_ok=True)
    code = subprocess.run([programs / "qagpt", *arguments], check=False).returncode
    outputs = {
        "exit-code": code,
        "verdict": json.loads(report.read_bytes())["verdict"] if report.exists() else "",
        "results": out.resolve() if summary.exists() else "",
    }
    append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    no_summary = f"# QA-GPT: no result\n\nIt ended with exit code {code}. The step's log says why.\n"
    append("GITHUB_STEP_SUMMARY", summary.read_text(encoding="utf-8") if summary.exists() else no_summary)
    return code


if __name__ == "__main__":
    sys.exit(main())
