"""Divides a ticket's sections into criteria and the rest."""

import re
from itertools import pairwise

from qagpt.limits import NESTING_LEVELS
from qagpt.notation.outline import Item, Node, Text
from qagpt.notation.roles import role_in
from qagpt.notation.sections import FIXTURES, Role, Section, by_heading, plain
from qagpt.notation.sign_in import SIGNED_OUT

_NEVER_CRITERIA = (*FIXTURES, Role.OUT_OF_SCOPE)
# An example under such a heading shows what the ticket is meant to change, or does not ask for.
_NOT_WANTED = re.compile(
    r"(?i)\W*((current(ly)?|actual|existing|old|previous|observed)( (behaviou?r|results?|state|response))?"
    r"|today|before|(the )?problem|motivation|alternatives( considered)?|future work"
    r"|(steps |how )?to reproduce|repro(duction)?( steps)?)\W*"
)
_LISTS_CASES = re.compile(r"(?i)\b(cases|scenarios|tests|examples)\b")
_GIVEN = re.compile(r"(?i)\W*given\b")
_THEN = re.compile(r"(?i)\W*then\b")
_NAMES_A_PART = re.compile(r"(?i)\W*(example|request|response|expected( response)?)\W*")


def divide(nodes: list[Node]) -> tuple[list[Section], list[Section]]:
    """The criteria, each as a section, and the other sections."""
    sections = by_heading(nodes)
    roles = {section.role for section in sections}
    if opener := next((role for role in (Role.CRITERIA, Role.REQUIREMENTS) if role in roles), None):
        criteria, others = _under_heading(sections, opener)
        criteria += [each for section in _asking_for_more(others) for each in _taken_from(section)]
        criteria.sort(key=lambda criterion: criterion.line)
    else:
        criteria = [section for section in sections[1:] if _stands_alone(section)]
        others = [sections[0], *(section for section in sections[1:] if not _stands_alone(section))]
        if not criteria or sections[0].has_example:
            criteria[:0] = _split(sections[0], paragraphs=False)
    return [each for criterion in criteria for each in _ungrouped(criterion)], others


def _stands_alone(section: Section) -> bool:
    if not section.has_example:
        return section.role is None
    return section.role not in _NEVER_CRITERIA and not _NOT_WANTED.fullmatch(section.heading)


def _under_heading(sections: list[Section], opener: Role) -> tuple[list[Section], list[Section]]:
    criteria: list[Section] = []
    others: list[Section] = []
    # The level of the heading whose sub-headings are criteria.
    parent: int | None = None
    for section, following in pairwise([*sections, Section("", 0, Role.PROSE)]):
        if section.role is opener:
            has_headings = following.role is None and (
                following.level > section.level > 0 or not section.nodes
            )
            if section.heading:
                parent = following.level - 1 if has_headings else section.level or None
            criteria += _split(section, paragraphs=not has_headings)
            others.append(section)
        elif parent is not None and section.level > parent and section.role not in _NEVER_CRITERIA:
            criteria.append(section)
        else:
            # A label such as "Notes:" must not swallow the list that goes on after it.
            if criteria and not section.level and section.role not in _NEVER_CRITERIA and section.has_example:
                criteria += _split(section, paragraphs=False)
            others.append(section)
            if parent is not None and 0 < section.level <= parent:
                parent = None
    return criteria, others


def _asking_for_more(others: list[Section]) -> list[Section]:
    """The sections outside the criteria whose examples are to be run, such as "Edge cases"."""
    found = []
    # The level of the heading whose sub-headings only illustrate too.
    aside = 0
    for section in others:
        if section.role is None and 0 < aside < section.level:
            continue
        illustrates = section.role in (Role.PROSE, *_NEVER_CRITERIA) or _NOT_WANTED.fullmatch(section.heading)
        aside = section.level if illustrates else 0
        if section.has_example and not illustrates:
            found.append(section)
    return found


def _taken_from(section: Section) -> list[Section]:
    """Its items if it is a list of cases, and itself for an example that none of them owns."""
    is_list = section.role or _LISTS_CASES.search(section.heading)
    has_items = any(isinstance(node, Item) for node in section.nodes)
    criteria = _split(section, paragraphs=not has_items) if is_list else []
    if section.has_example:
        criteria.append(Section(section.heading, section.line, None, nodes=section.nodes))
        section.nodes = []
    return criteria


def _ungrouped(section: Section, depth: int = 0) -> list[Section]:
    """A heading or a bullet is one criterion, unless it groups bullets that own their examples."""
    first = next((node for node in section.nodes if isinstance(node, Item)), None)
    if not first or first.numbered or not section.has_example or depth > NESTING_LEVELS:
        return [section]
    group = Section(section.heading, section.line, None, nodes=list(section.nodes))
    items = _split(group, paragraphs=False)
    if group.has_example or _are_one_scenario(items):
        return [section]
    items = [each for item in items for each in _ungrouped(item, depth + 1)]
    # An example after the last bullet may as well be for all of them.
    if not any(item.has_example for item in items[:-1]):
        return [section]
    words = [section.heading, *(node.source for node in group.nodes)]
    for item in items:
        item.context = "\n".join(filter(None, [*words, item.context]))
        if (signed_out := SIGNED_OUT.search(section.heading)) and not SIGNED_OUT.search(item.heading):
            item.heading += f" {signed_out[0]}"
        if (role := role_in(section.heading)) and not (
            role_in(item.heading) or SIGNED_OUT.search(item.heading)
        ):
            item.heading += f" (as {role})"
    return items


def _are_one_scenario(items: list[Section]) -> bool:
    texts = [item.heading for item in items]
    has_clauses = any(map(_THEN.match, texts)) and sum(bool(_GIVEN.match(text)) for text in texts) < 2
    return has_clauses or any(map(_NAMES_A_PART.fullmatch, texts))


def _split(section: Section, paragraphs: bool) -> list[Section]:
    """Takes the section's list items out as criteria, or failing those its paragraphs."""
    nodes, section.nodes = section.nodes, []
    starts = _labels(nodes) or _top_items(nodes) or (_paragraphs(nodes) if paragraphs else set())
    criteria: list[Section] = []
    for before, node in pairwise([Node(0, ""), *nodes]):
        wraps = node.line == before.line + 1 and type(node) is Text and not _is_label(node)
        if isinstance(node, Text) and node.line in starts:
            criteria.append(Section(plain(node.text), node.line, None))
        elif wraps and criteria and not criteria[-1].nodes:
            criteria[-1].heading += f" {node.source}"
        else:
            (criteria[-1] if criteria else section).nodes.append(node)
    return criteria


def _is_label(node: Text) -> bool:
    return len(node.text.split()) < 3 and node.text.strip("*_").endswith(":")


def _labels(nodes: list[Node]) -> set[int]:
    """Lines such as `**AC1: ...**` or `Scenario: ...`, which own the lists that follow them."""
    label = re.compile(r"(?i)[*_]*(ac\W?\d+|scenario( \d+)?[*_]*:)")
    return {node.line for node in nodes if type(node) is Text and not node.indent and label.match(node.text)}


def _top_items(nodes: list[Node]) -> set[int]:
    lines, margin = set(), None
    for node in nodes:
        if isinstance(node, Item) and (margin is None or node.indent <= margin + 1):
            margin = node.indent if margin is None else min(margin, node.indent)
            lines.add(node.line)
    return lines


def _paragraphs(nodes: list[Node]) -> set[int]:
    texts = {node.line: node for node in nodes if isinstance(node, Text) and not _is_label(node)}
    return {line for line in texts if line - 1 not in texts}
