from dataclasses import dataclass, field
from itertools import count

import pytest

from qagpt.authors.base import Assessment
from qagpt.authors.rules import author as rules
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import RUBRICS, Kind


def points_for(kind, score):
    points = {}
    for criterion, most in RUBRICS[kind].items():
        points[criterion] = min(most, score - sum(points.values()))
    return points


@dataclass
class Script:
    """What a scripted author does, on top of the rules author's documents."""

    score: int = 100
    severity: str = ""
    drafts_differ: bool = True
    # Each takes the author's own result and the brief, and returns what is to be used.
    clarify: object = None
    write: object = None
    write_code_file: object = None
    briefs: list = field(default_factory=list)


@pytest.fixture
def script(monkeypatch):
    script, drafts = Script(), count()

    def marked(path, text):
        mark = "<!-- draft {} -->" if path.endswith(".md") else "# draft {}"
        return f"{text}\n{mark.format(next(drafts))}\n" if script.drafts_differ else text

    class ScriptedAuthor(rules.RulesAuthor):
        def clarify(self, brief):
            analysis = super().clarify(brief)
            return script.clarify(analysis, brief) if script.clarify else analysis

        def write(self, kind, brief):
            script.briefs.append((kind, brief))
            files = {path: marked(path, text) for path, text in super().write(kind, brief).items()}
            return script.write(kind, files) if script.write else files

        def write_code_file(self, path, written, brief):
            script.briefs.append((Kind.CODE, brief))
            text = marked(path, super().write_code_file(path, written, brief))
            return script.write_code_file(path, text, brief) if script.write_code_file else text

        def assess(self, kind, files, findings, brief):
            found = [Finding(script.severity, "judge", "A fault.", "Mend it.")] if script.severity else []
            return Assessment(points=points_for(kind, script.score), findings=found, feedback="Be exact.")

    monkeypatch.setattr(rules, "RulesAuthor", ScriptedAuthor)
    return script
