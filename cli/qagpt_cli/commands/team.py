"""qagpt keys, vars and context: a team's standing set-up."""

import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from qagpt_cli.commands.options import Url, instance

keys = typer.Typer(help="Make, list and revoke a team's keys.", no_args_is_help=True)
variables = typer.Typer(help="Set the secrets that tests use as {{name}}.", no_args_is_help=True)
context = typer.Typer(help="Write or push the profile and the context files.", no_args_is_help=True)

TeamName = Annotated[str, typer.Option("--team", help="Another team. Needs the instance's own key.")]


@keys.command("create")
def create_key(name: str, team: TeamName = "", url: Url = "") -> None:
    """Make a key, and print it this once."""
    print(instance(url).json("POST", "/team/keys", {"name": name, "team": team})["key"])


@keys.command("list")
def list_keys(team: TeamName = "", url: Url = "") -> None:
    """List the keys' ids and names."""
    for key in instance(url).json("GET", "/team/keys", team=team)["keys"]:
        print(key["key_id"], key["created_at"][:10], key["name"], "(revoked)" * key["revoked"], sep="  ")


@keys.command("revoke")
def revoke_key(key_id: str, team: TeamName = "", url: Url = "") -> None:
    """Revoke a key by its id."""
    instance(url).send("DELETE", f"/team/keys/{quote(key_id, safe='')}", team=team)
    print(f"Revoked {key_id}")


@keys.command("webhook")
def webhook_secret(url: Url = "") -> None:
    """Print the secret that the team's trackers sign with."""
    print(instance(url).json("GET", "/team")["webhook_secret"])


@variables.command("set")
def set_variable(name: str, url: Url = "") -> None:
    """Set a secret. Its value is asked for, or read from standard input, to keep it out of shell history."""
    remote = instance(url)
    value = typer.prompt("Value", hide_input=True) if sys.stdin.isatty() else sys.stdin.read().rstrip("\r\n")
    print("Set", *remote.json("PUT", _variable_path(name), {"value": value})["names"])


@variables.command("list")
def list_variables(url: Url = "") -> None:
    """List the secrets' names."""
    print(*instance(url).json("GET", "/team/vars")["names"], sep="\n")


@variables.command("delete")
def delete_variable(name: str, url: Url = "") -> None:
    """Delete a secret."""
    print("Deleted", *instance(url).json("DELETE", _variable_path(name))["names"])


@context.command("init")
def init_context() -> None:
    """Write commented templates of qagpt.toml and the context files, where there are none."""
    from qagpt.knowledge.templates import write_templates

    print(*(f"Wrote {path}" for path in write_templates(Path())), "Fill in what applies.", sep="\n")


@context.command("push")
def push_context(
    repo: Annotated[Path | None, typer.Option(help="The repository, if not the profile's.")] = None,
    requirements: Annotated[
        Path | None, typer.Option(help="Pinned dependencies that the tests need, to ship with the source.")
    ] = None,
    url: Url = "",
) -> None:
    """Send the profile, the context files, the codebase map and the source to an instance."""
    from qagpt_cli.push import push

    push(instance(url), repo, requirements)


def _variable_path(name: str) -> str:
    from qagpt.notation.variables import name_of
    from qagpt.runtime.secrets import VARIABLE_PREFIX

    return f"/team/vars/{quote(name_of(name.removeprefix(VARIABLE_PREFIX)).upper())}"
