"""Finding and starting Chromium."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from qagpt.errors import QaGptError
from qagpt.runtime.executables import COMMANDS, HEADLESS_SHELL

if TYPE_CHECKING:
    from playwright.sync_api import Browser

ARGUMENTS = ("--disable-background-networking", "--disable-gpu", "--disable-dev-shm-usage")
# Lambda forbids the system calls that Chromium's zygote makes.
LAMBDA_ARGUMENTS = ("--no-zygote",)
REMEDY = "Install Chromium, run `playwright install chromium`, or set QAGPT_CHROMIUM to its path."


class BrowserError(QaGptError):
    """Chromium can't be started."""


def find_chromium(configured: str = "", *, headed: bool = False) -> str | None:
    """The configured browser, else QAGPT_CHROMIUM, else one on PATH. None stands for Playwright's own."""
    named = configured or os.environ.get("QAGPT_CHROMIUM")
    if named:
        return shutil.which(named) or named
    commands = COMMANDS if headed else (HEADLESS_SHELL, *COMMANDS)
    return next(filter(None, map(shutil.which, commands)), None)


def launch_arguments() -> list[str]:
    return [*ARGUMENTS, *(LAMBDA_ARGUMENTS if "AWS_LAMBDA_RUNTIME_API" in os.environ else ())]


@contextmanager
def chromium(configured: str = "", *, arguments: Sequence[str] = ()) -> Iterator["Browser"]:
    """A running browser, whose pages can find elements by name."""
    from playwright.sync_api import Error, sync_playwright

    from qagpt.runtime.discovery.sightings import register_discovery

    with sync_playwright() as playwright:
        register_discovery(playwright)
        try:
            browser = playwright.chromium.launch(
                executable_path=find_chromium(configured), args=[*launch_arguments(), *arguments]
            )
        except Error as error:
            raise BrowserError(f"Chromium did not start: {error.message.splitlines()[0]} {REMEDY}") from None
        with browser:
            yield browser
