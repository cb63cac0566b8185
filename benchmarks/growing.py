"""What the 300th ticket of a suite costs, against the 30th: python -m benchmarks.growing

The measured tickets go through `qagpt run --apply`, with a browser. Those before them are copies of two that
did, one for the API and one for pages, each with its own key, words, page object and record.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from qagpt.acceptance.records import RECORDS, read_record, record_text
from qagpt.files import write_files
from qagpt.hashing import hashed
from tests.support.library import PASSWORD, TEAMS_FILES, api_ticket, library, ui_ticket

PLACES = (30, 300)
REPEATS = 3
SEEDS = {"LIB-1": ("loans", ui_ticket), "LIB-2": ("books", api_ticket)}
MEASURED = {
    "an API ticket": api_ticket("NEW-1", "fines"),
    "a UI ticket with a page of its own": ui_ticket("NEW-1", "wishes"),
    "a UI ticket that extends the page all others use": ui_ticket(
        "NEW-1", "wishes", "Stay signed in | check"
    ),
}


def apply(text: str, repo: Path, url: str) -> float:
    with tempfile.TemporaryDirectory() as work:
        Path(work, "ticket.md").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "qagpt_cli", "run", "ticket.md", "--out", "out", "--repo", str(repo)]
        command += ["--apply", "--base-url", url, "--approve", "passing", "--no-prove"]
        environment = os.environ | {"LLM_PROVIDER": "rules", "QAGPT_VAR_PASSWORD": PASSWORD}
        started = time.monotonic()
        subprocess.run(command, cwd=work, env=environment, check=True, capture_output=True)
        return time.monotonic() - started


def copy_ticket(repo: Path, number: int) -> None:
    key = list(SEEDS)[number % len(SEEDS)]
    noun = SEEDS[key][0]
    other = noun + "".join(chr(ord("a") + int(digit)) for digit in str(number))

    def renamed(text: str) -> str:
        for old, new in ((key, f"LIB-{number}"), (noun, other), (noun.title(), other.title())):
            text = text.replace(old, new).replace(
                old.lower().replace("-", "_") + "/", new.lower().replace("-", "_") + "/"
            )
        return text

    path = f"{RECORDS}/{key.lower()}.json"
    record = read_record((repo / path).read_text("utf-8"), path)
    files = {renamed(name): (repo / name).read_text("utf-8") for name in record}
    own = {name: renamed(text) for name, text in files.items() if name not in record}
    digests = {name: hashed(text) for name, text in (files | own).items()}
    write_files(repo, own | {f"{RECORDS}/lib-{number}.json": record_text(digests)})


def cost(text: str, repo: Path, url: str) -> float:
    with tempfile.TemporaryDirectory() as work:
        return apply(text, Path(shutil.copytree(repo, Path(work, "repo"))), url)


def main() -> None:
    repeats = int(sys.argv[1]) if sys.argv[1:] else REPEATS
    with tempfile.TemporaryDirectory() as work, library() as app:
        seed = Path(work, "seed")
        write_files(seed, TEAMS_FILES)
        for key, (noun, ticket) in SEEDS.items():
            apply(ticket(key, noun), seed, app.url)
        repos = [Path(shutil.copytree(seed, Path(work, str(place)))) for place in PLACES]
        for place, repo in zip(PLACES, repos, strict=True):
            for number in range(len(SEEDS) + 1, place):
                copy_ticket(repo, number)
        print("| ticket | as the 30th | as the 300th | ratio |\n|---|---|---|---|")
        for name, text in MEASURED.items():
            rounds = [[cost(text, repo, app.url) for repo in repos] for _ in range(repeats)]
            early, late = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {early:.1f} s | {late:.1f} s | {late / early:.2f} |", flush=True)


if __name__ == "__main__":
    main()
