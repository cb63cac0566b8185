"""How pages spell numbers, times and the pipeline's own names."""

from datetime import UTC, datetime

NAMES = {
    "WAITING_APPROVAL": "Waiting",
    "PASS": "Passed",
    "FAIL": "Sent back by the judge",
    "NEEDS_HUMAN": "Needs your judgement",
    "env_fault": "Environment fault",
    "ui_e2e": "Browser",
    "api": "API",
    "down": "Application down",
    "blocked": "Could not run",
    "partial": "Partly checked",
    "none": "Not checked",
    "start": "Started",
    "answer": "Answered",
    "approve": "Approved",
    "edit": "Edited",
    "reject": "Rejected",
    "defer": "Deferred",
    "cancel": "Cancelled",
    "expire": "Expired",
    "resume": "Resumed",
    "resend": "Links sent again",
}
TONES = {
    "good": "pass proven caught passed PASS COMPLETED completed approve edit",
    "bad": "fail error critical failed survived FAILED REFUSED reject",
    "warn": "none partial incomplete flaky unproven warning NEEDS_HUMAN WAITING_APPROVAL defer down blocked",
    "info": "not_proven healed RUNNING answer",
}
UNITS_S = {"day": 86_400, "hour": 3600, "minute": 60}


def name(code: str) -> str:
    return NAMES.get(code) or code.replace("_", " ").capitalize()


def tone(code: str) -> str:
    return next((each for each, codes in TONES.items() if code in codes.split()), "plain")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def money(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


def percent(share: float) -> str:
    return f"{share:.0%}"


def duration(milliseconds: int) -> str:
    if milliseconds < 1000:
        return f"{milliseconds} ms"
    return f"{milliseconds / 1000:.1f} s" if milliseconds < 120_000 else f"{milliseconds / 60_000:.0f} min"


def instant(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def relative(at: datetime) -> str:
    seconds = (at - datetime.now(UTC)).total_seconds()
    for unit, length in UNITS_S.items():
        if abs(seconds) >= 0.95 * length:
            amount = counted(round(abs(seconds) / length), unit)
            return f"in {amount}" if seconds > 0 else f"{amount} ago"
    return "in a moment" if seconds > 0 else "just now"
