"""The qagpt command."""

import gc
import io
import sys

import typer

from qagpt.errors import InputError, QaGptError
from qagpt_cli.commands import check, doctor, run, runs, serve, suite, team, testrail, verify
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.interpreter import tune_interpreter

app = typer.Typer(
    help="Turn a ticket into reviewed, executed tests that prove they can fail.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for local in (run.run, serve.serve, suite.suite, verify.verify, check.check, doctor.doctor, serve.mcp):
    app.command()(local)
for remote in (runs.submit, runs.runs, runs.show, runs.download, runs.resume, runs.rerun, runs.cancel):
    app.command()(remote)
app.command()(runs.resend)
app.command()(runs.retire)
app.add_typer(testrail.testrail, name="testrail")
app.add_typer(team.context, name="context")
app.add_typer(team.keys, name="keys")
app.add_typer(team.variables, name="vars")


def main() -> None:
    tune_interpreter()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A legacy Windows code page can't print every ticket.
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except QaGptError as error:
        print(error, file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT if isinstance(error, InputError) else ExitCode.PIPELINE_FAILED)
    except OSError as error:
        if not error.filename:
            raise
        print(f"{error.filename}: {error.strerror}. Make it usable, or name another.", file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT)
    finally:
        # Otherwise Python searches every object for cycles on its way out.
        gc.freeze()
