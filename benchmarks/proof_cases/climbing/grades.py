"""Boulder grades, scores and logbooks."""
import csv
import re
from dataclasses import dataclass
from datetime import timedelta

FONT = ["4", "5", "5+", "6A", "6B", "6C", "7A", "7A+", "7B", "7C"]


@dataclass
class Ascent:
    route: str
    grade: str
    attempts: int


def level(grade):
    match = re.fullmatch(r"V(\d)", grade.strip().upper())
    if not match:
        raise ValueError(f"unknown grade: {grade}")
    return int(match.group(1))


def to_font(grade):
    return FONT[level(grade)]


def points(ascent):
    base = 100 * (level(ascent.grade) + 1)
    return base + 50 if ascent.attempts == 1 else base - 10 * (ascent.attempts - 1)


def hardest_first(ascents):
    return sorted(ascents, key=lambda a: level(a.grade), reverse=True)


def flashes(ascents, at_least="V0"):
    return [a for a in ascents if a.attempts == 1 and level(a.grade) >= level(at_least)]


def summary(ascents):
    return {
        "sends": len(ascents),
        "best": hardest_first(ascents)[0].grade,
        "mean_attempts": sum(a.attempts for a in ascents) / len(ascents),
    }


def strip_date(set_on):
    return set_on + timedelta(weeks=6)


def export(ascents, path):
    with open(path, "w", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["route", "grade", "points"])
        for ascent in ascents:
            writer.writerow([ascent.route, ascent.grade, points(ascent)])
