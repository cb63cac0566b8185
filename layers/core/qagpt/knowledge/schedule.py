"""When a project's approved tests run again: a cron line, in a time zone."""

import re
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)")


def checked_schedule(written: object) -> str:
    """As a cron line. A time of day stands for that time on every day, and TOML lets it go without quotes."""
    text = f"{written:%H:%M}" if isinstance(written, time) else str(written)
    if daily := _TIME_OF_DAY.fullmatch(text.strip()):
        return f"{int(daily[2])} {int(daily[1])} * * *"
    if text and (len(text.split()) != 5 or next_time(text, "UTC", datetime.now(UTC)) is None):
        raise ValueError(f'"{text}" is neither a time such as "02:00" nor a cron line such as "0 2 * * 1-5"')
    return text


def checked_timezone(name: str) -> str:
    try:
        return name if name == "UTC" else ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone such as "Europe/Berlin"') from None


def next_time(schedule: str, timezone: str, after: datetime) -> datetime | None:
    """None for a line that is wrong, or that never comes."""
    # Most profiles have no schedule.
    from cronsim import CronSim, CronSimError

    try:
        return next(CronSim(schedule, after.astimezone(ZoneInfo(timezone))), None)
    except CronSimError:
        return None
