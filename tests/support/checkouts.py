"""A team's git repository, to which tickets are applied through the real state machine."""

import ast
import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from qagpt.files import write_files
from qagpt.knowledge.profile import Project
from qagpt.knowledge.read import read_context
from qagpt.runs.start import new_run_id, start_run
from qagpt.store.objects import RunRequest
from qagpt.trackers.read import read_ticket
from qagpt_cli.pipeline.applying import apply_run
from tests.support.library import PASSWORD

IDENTITY = ["-c", "user.name=A test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]


@dataclass
class Checkout:
    path: Path

    @classmethod
    def of(cls, path, files):
        checkout = cls(path)
        write_files(path, {".gitignore": "__pycache__\n", **files})
        checkout.git("init", "-b", "main")
        checkout.commit()
        return checkout

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *IDENTITY, *map(str, arguments)], cwd=self.path, capture_output=True, text=True
        )
        assert not done.returncode, done.stdout + done.stderr
        return done.stdout

    def clone(self, path, *options):
        self.git("clone", *options, self.path, path)
        return Checkout(path)

    def commit(self):
        """The number of lines added to each file that changed."""
        self.git("add", "-A")
        rows = [
            line.split("\t")
            for line in self.git("diff", "--cached", "--numstat", "--no-renames").splitlines()
        ]
        self.git("commit", "--allow-empty", "-m", "A change")
        return {path: int(added) for added, _, path in rows}

    @property
    def files(self):
        return {name: (self.path / name).read_text("utf-8") for name in self.git("ls-files").splitlines()}

    def edit(self, name, old, new):
        file = self.path / name
        assert old in file.read_text("utf-8")
        file.write_text(file.read_text("utf-8").replace(old, new, 1), "utf-8")

    def start(self, pipeline, text, *, execute=True, apply=True, **project):
        """As a team of its own, so that nothing but the repository is remembered."""
        project = Project(repo=str(self.path), **project)
        request = RunRequest(
            ticket=read_ticket(text),
            project=project,
            environment=["QAGPT_VAR_PASSWORD"],
            prove=False,
            execute=execute,
            apply=apply,
        )
        run_id, context = new_run_id(), read_context(repo=self.path)
        pipeline.services.variables(f"team-{run_id}").set("PASSWORD", PASSWORD)
        start_run(pipeline.services, f"team-{run_id}", run_id, request, by="a test", context=context)
        return pipeline.driven(run_id)

    def apply(self, pipeline, text, **options):
        driven = self.start(pipeline, text, **options)
        driven.report = driven.finish()
        apply_run(pipeline.services, driven.run)
        return driven

    def run(self, *command, **environment):
        command = [sys.executable, "-m", *command]
        return subprocess.run(
            command, cwd=self.path, env=os.environ | environment, capture_output=True, text=True
        )


def findings_of(driven):
    """All that the judges found, in the versions that they scored."""
    objects = driven.services.objects(driven.run_id)
    evaluations = (objects.evaluation(each.kind, each.number).find() for each in driven.versions)
    return [str(finding) for each in evaluations if each for finding in each.findings]


def twice(files):
    """The files, and the functions and classes outside tests, whose text stands in more than one place."""
    python = {path: text for path, text in files.items() if path.endswith(".py")}
    nodes = (node for text in python.values() for node in ast.parse(text).body)
    definitions = [ast.unparse(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    counts = Counter([*filter(None, files.values()), *definitions])
    return [text[:200] for text, count in counts.items() if count > 1]
