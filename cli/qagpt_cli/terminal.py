"""Writing to the terminal."""

import sys


def say(text: str, about: str = "") -> None:
    """Progress and advice go to stderr, which leaves stdout to the result."""
    lines = (plain(f"{about}: {line}" if about and line else line) for line in text.split("\n"))
    # One write, so that the lines of several tickets don't run into each other.
    print("".join(f"{line}\n" for line in lines), end="", file=sys.stderr, flush=True)


def plain(text: str) -> str:
    """What a ticket says, or an application answered, must not be able to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
