"""A rehearsal in words: for the model that leads it, for the code's author, and for the checks."""

from collections.abc import Iterator

from qagpt.documents.context import Rehearsed
from qagpt.rehearsal.walks import SIGN_IN, Rehearsal, Trodden, Walk

STANDINGS = {
    "reached": "reached",
    "contradicted": "reached, and the application contradicts it, so its test is expected to fail",
    "unreachable": "NOT reached, so only these first steps are verified",
    "withheld": "walked only until it would change something",
    "skipped": "not walked",
}


def progress_of(walk: Walk) -> str:
    """For the next turn."""
    if not walk.route:
        return "Not started."
    lines = [f"status: {walk.route.status}, signed_in: {str(walk.route.signed_in).lower()}", "steps:"]
    lines += _results(walk.route.steps, walk.play.steps if walk.play else [])
    if walk.route.cleanup:
        lines += ["cleanup:", *_results(walk.route.cleanup, walk.play.cleanup if walk.play else [])]
    lines += [f"REFUSED: {each}" for each in walk.refused]
    if walk.leftovers and walk.outcome == "open":
        lines.append(f"{len(walk.leftovers)} of its plays changed something that no clean-up has undone yet.")
    return "\n".join(lines)


def verified_walks(rehearsal: Rehearsal) -> str:
    """For the code's author. It holds nothing that a page showed, but the names of its controls."""
    parts = [[f"## {SIGN_IN}", *_located(rehearsal.sign_in)]] if rehearsal.sign_in else []
    for walk in rehearsal.walks:
        is_signed_in = rehearsal.sign_in and walk.route and walk.route.signed_in
        lines = [f"## {walk.case}: {STANDINGS.get(walk.outcome, '')}{'; signed in' if is_signed_in else ''}"]
        if walk.play:
            cleanup = list(_located(walk.play.cleanup))
            lines += [*_located(walk.play.steps), *(["### clean-up", *cleanup] if cleanup else [])]
        parts.append(lines)
    has_any = any(walk.play for walk in rehearsal.walks)
    return "\n\n".join("\n".join(lines) for lines in parts) if has_any else ""


def rehearsed(rehearsal: Rehearsal) -> tuple[Rehearsed, ...]:
    """For the checks."""
    walks = []
    for walk in rehearsal.walks:
        steps = [*walk.play.steps, *walk.play.cleanup] if walk.play else []
        walks.append(Rehearsed(walk.case, walk.outcome, walk.reason, _locators(steps)))
    return (*walks, Rehearsed(SIGN_IN, "reached", "", _locators(rehearsal.sign_in))) if walks else ()


def _locators(steps: list[Trodden]) -> tuple[str, ...]:
    return tuple(step.locator for step in steps if step.locator)


def _results(lines: list[str], played: list[Trodden]) -> Iterator[str]:
    for line, step in zip(lines, played, strict=False):
        yield f"  {line}" + (f"    <- FAILED: {step.problem}" if step.problem else "")
    yield from (f"  {line}    <- not played" for line in lines[len(played) :])


def _located(steps: list[Trodden]) -> Iterator[str]:
    for step in steps:
        if step.problem and not step.is_check:
            return
        yield step.line
        remarks = "; ".join(filter(None, [step.hint, step.problem and "the application contradicts this"]))
        parts = [step.locator and f"page.{step.locator}", remarks and f"({remarks})"]
        if found := "  ".join(filter(None, parts)):
            yield f"    {found}"
