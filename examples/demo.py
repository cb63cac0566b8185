"""Start Kinto, and take two tickets through the pipeline into one suite: python -m examples.demo"""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from examples.applications import kinto

REPOSITORY = Path("out/demo-repository")
TICKETS = {"kinto.md": "out/demo", "kinto_sharing.md": "out/demo-second"}


def main() -> int:
    shutil.rmtree(REPOSITORY, ignore_errors=True)
    REPOSITORY.mkdir(parents=True)
    environment = os.environ | {"LLM_PROVIDER": "rules", "QAGPT_VAR_PASSWORD": secrets.token_urlsafe()}
    print("Starting Kinto, which is installed on first use", file=sys.stderr)
    with kinto() as url:
        for name, out in TICKETS.items():
            before = _code()
            arguments = ["run", os.path.relpath(Path(__file__).with_name(name)), "--out", out]
            arguments += ["--repo", str(REPOSITORY), "--apply", "--base-url", url, "--approve", "all"]
            print("\n$ qagpt", *arguments, *sys.argv[1:], file=sys.stderr)
            command = [sys.executable, "-m", "qagpt_cli", *arguments, *sys.argv[1:]]
            if code := subprocess.run(command, env=environment).returncode:
                return code
    print(f"\nThe second ticket shares the first one's fixtures and support code in {REPOSITORY}, and adds:")
    for path in sorted(_code() - before):
        print(f"  {path.relative_to(REPOSITORY).as_posix()} ({len(path.read_bytes().splitlines())} lines)")
    return 0


def _code() -> set[Path]:
    return set(REPOSITORY.rglob("*.py"))


if __name__ == "__main__":
    sys.exit(main())
