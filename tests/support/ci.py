"""Small tickets, and an application for them, for the tests of what a CI job runs."""

import json
import subprocess

from qagpt.files import write_files
from tests.support.loopback import json_server

CRITERION = '- Page {0} says its name.\n\n```http\nGET /{0}\n\nHTTP/1.1 200 OK\n\n{{"name": "{0}"}}\n```\n'
# A library with one sound test and one hollow one.
PROJECT = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "prices.py": "def doubled(price):\n    return price * 2\n",
    "tests/test_old.py": (
        "from prices import doubled\n\n\n"
        "def test_sound():\n    assert doubled(2) == 4\n\n\n"
        "def test_hollow():\n    doubled(2)\n"
    ),
}
HOLLOW = "from prices import doubled\n\n\ndef test_new():\n    doubled(3)\n"


def ticket(title, *pages):
    """Each criterion expects a page that names itself."""
    return f"# {title}\n\n## Acceptance criteria\n\n" + "\n".join(map(CRITERION.format, pages))


def page_of(received):
    """The page `broken` gives a wrong name."""
    return 200, {"name": received.path[1:].replace("broken", "wrong")}


def application():
    return json_server(page_of)


def git(repo, *arguments):
    identity = ["-c", "user.name=A test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=repo, text=True).strip()


def commit(repo, files):
    """Returns the commit's hash."""
    write_files(repo, files)
    if not (repo / ".git").exists():
        git(repo, "init", "--quiet", "--initial-branch", "main")
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", "Change")
    return git(repo, "rev-parse", "HEAD")


def report_in(out):
    return json.loads((out / "verdict.report.json").read_text(encoding="utf-8"))


def summary_in(out):
    return (out / "summary.md").read_text(encoding="utf-8")
