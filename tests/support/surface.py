"""The public names that this version offers. Run as a script, it prints them for tests/stored."""

import json

import typer

from qagpt.api.app import api
from qagpt.results import Report
from qagpt.settings import Settings
from qagpt_cli.main import app


def commands(command, name):
    yield name
    for parameter in command.params:
        options = [*parameter.opts, *parameter.secondary_opts]
        yield from (f"{name} {option}" for option in options if option.startswith("-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def fields(schema, path, definitions):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    yield path
    yield from (f"{path} = {value}" for value in schema.get("enum", []))
    for inner in [*schema.get("anyOf", []), *filter(None, [schema.get("items")])]:
        yield from fields(inner, path, definitions)
    for name, inner in schema.get("properties", {}).items():
        yield from fields(inner, f"{path}.{name}", definitions)


def surface():
    paths, report = api().get_openapi_schema().paths, Report.model_json_schema()
    return {
        *commands(typer.main.get_command(app), "qagpt"),
        *(f"{method.upper()} {path}" for path in paths for method in paths[path].model_fields_set),
        *map(str.upper, Settings.model_fields),
        *fields(report, "report", report["$defs"]),
    }


if __name__ == "__main__":
    print(json.dumps(sorted(surface()), indent=0))
