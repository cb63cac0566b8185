"""Roles and flows from a profile on disk, through the command, the gates and the runner."""

import json

from qagpt.knowledge.profile_file import read_profile
from tests.support.command import qagpt
from tests.support.forge import VARIABLES, serve_forge, target_in

TICKET = """# {key} Members

## Acceptance criteria

- A member sees who else is in (as reader)

  Given a repository with two members

  ```http
  GET /api/repos/{{{{repo}}}}

  HTTP/1.1 200 OK

  {{"members": ["rob", "eve"]}}
  ```
"""
SECRETS = {f"QAGPT_VAR_{name}": value for name, value in VARIABLES.items()}


def test_two_tickets_in_a_repository_share_a_flows_fixture(tmp_path):
    (repo := tmp_path / "repo").mkdir()
    (repo / "README.md").write_text("A forge.\n")
    with serve_forge() as forge:
        target_in(tmp_path, forge.url)
        for key in ("FORGE-1", "FORGE-2"):
            (tmp_path / f"{key}.md").write_text(TICKET.format(key=key))
            options = ["--out", key, "--repo", repo, "--apply", "--approve", "all", "--json"]
            done = qagpt("run", f"{key}.md", *options, cwd=tmp_path, **SECRETS)

            assert done.returncode == 0, done.stderr
            (test,) = json.loads(done.stdout)["tests"]
            assert (test["verdict"], test["proof"]) == ("pass", "proven")

    code = "".join(path.read_text(encoding="utf-8") for path in repo.rglob("*.py"))
    assert [code.count(f"def {name}(") for name in ("given_a_repository", "api_as_reader")] == [1, 1]
    assert (forge.sign_ins, forge.repositories) == ({"ann": 2, "rob": 2}, {})
    written = b"".join(path.read_bytes() for path in tmp_path.glob("FORGE-?/**/*") if path.is_file())
    assert [
        each for each in (*VARIABLES.values(), *list(forge.sessions)[1:]) if each.encode() in written
    ] == []


def test_an_edit_may_change_the_role_and_the_flow_but_only_to_the_teams(pipeline, tmp_path, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    with serve_forge() as forge:
        target_in(tmp_path, forge.url)
        project = read_profile(tmp_path / "qagpt.toml").defaults
        driven = pipeline.start(TICKET.format(key="FORGE-3"), **dict(project))
        spec = driven.draft["spec.md"]

        for old, new, said in [
            ("(as reader)", "(as boss)", "Its roles are reader, team_lead, bot"),
            ("with two members", "with a wiki", "has no flow named"),
        ]:
            refused = driven.post("edit", **{"file:spec.md": spec.replace(old, new)})
            assert (refused.status_code >= 400, said in refused.text) == (True, True)

        (test,) = driven.edit("spec.md", lambda text: text.replace("(as reader)", "(as bot)")).finish().tests

    assert "The status is 404, not 200" in test.rca.notes
