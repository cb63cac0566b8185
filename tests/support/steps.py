"""Follows step lines in a page, by the very statements that a generated test would hold."""

from playwright.sync_api import expect

from qagpt.notation.later_steps import answers_after, is_judged_next
from qagpt.notation.steps import parse_steps
from qagpt.notation.variables import fill
from qagpt.runtime.support import by_name


def follow(page, lines, folder=None):
    steps, values = parse_steps(lines.replace(" ; ", "\n")), {}
    for step in steps:
        if answers := answers_after(step, steps):
            by_name.answer_dialogs(page, *answers)
        target, region, value = (text if step.binds else fill(text, values) for text in step.texts)
        names = {**vars(by_name), "expect": expect, "page": page, "region": region}
        names |= {"target": target, "url": target, "value": value, "file": folder and folder / value}
        if step.names_element:
            names["element"] = by_name.element(page, target, step.verb.kind, region)
        if step.verb.value == "other":
            names["other"] = by_name.element(page, step.other.target, step.other.verb.kind, step.other.region)
        exec(step.verb.source(region and "region", is_judged_next(step, steps)), names)
        if step.binds:
            values[step.binds] = names["variable"]
