"""Messages are written for whoever has the command line. This says what the person on a page can do."""

import re

from qagpt.errors import InputError

SET_A_SECRET = re.compile(r"\b([Ss]et) QAGPT_VAR_(\w+)")
OUT_OF_REACH = re.compile(r"(?<![\w-])--[a-z]{2}|`qagpt |qagpt\.toml|allowed_urls|\b[A-Z]{3,}(_[A-Z]+)+\b")
PASS_IT_ON = "Whoever runs QA-GPT for your team can change that setting."


def on_a_page(error: Exception | str) -> str:
    # A problem may quote what its sender wrote, so only the remedy is reworded.
    remedy = error.remedy if isinstance(error, InputError) else str(error)
    reworded = SET_A_SECRET.sub(
        lambda found: f"{found[1]} the test secret {found[2].lower()} in Settings", remedy
    )
    reworded = reworded.replace("with --base-url", "under Base URL")
    text = str(error).removesuffix(remedy) + reworded
    return f"{text} {PASS_IT_ON}" if OUT_OF_REACH.search(reworded) else text
