"""Writes the Gherkin, from the approved spec and strategy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qagpt.authors.rules import phrases
from qagpt.authors.rules.approved_spec import ApprovedSpec
from qagpt.authors.rules.phrases import Sentence
from qagpt.codegen.naming import slug
from qagpt.documents.kinds import STRATEGY_FILE
from qagpt.documents.strategy import Case, Strategy
from qagpt.errors import InputError
from qagpt.notation.examples import Action, Example
from qagpt.notation.given import sentence_for
from qagpt.notation.http import Exchange, Header, Response
from qagpt.notation.matchers import in_words, sole_matcher
from qagpt.notation.pycon import Statement
from qagpt.notation.roles import is_switch
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import environment_name, fill, sole_variable


def write_features(spec: ApprovedSpec, strategy: Strategy) -> tuple[str, str]:
    """The feature file's path and text."""
    examples = _examples_by_case(spec, strategy.cases)
    lines = [f"Feature: {spec.title}", "", "  Background:", *_background(spec)]
    for case in strategy.cases:
        signed_out = any(requirement in spec.signed_out for requirement in case.requirements)
        lines += ["", *_scenario(case, examples.get(case.id, Example()), signed_out)]
    return f"features/{slug(spec.title)}.feature", "\n".join(lines) + "\n"


def _examples_by_case(spec: ApprovedSpec, cases: Sequence[Case]) -> dict[str, Example]:
    """An example goes to one case only: under a second title it would claim to check something else."""
    free = {name: example for name, example in spec.examples.items() if example}
    given = {}
    for case in sorted(cases, key=lambda each: (len(each.requirements), not _has_own_number(each))):
        if case.requirements and all(name in free for name in case.requirements):
            given[case.id] = _in_turn([free.pop(name) for name in case.requirements], case)
    return given


def _has_own_number(case: Case) -> bool:
    return any(case.id[-3:] == requirement[-3:] for requirement in case.requirements)


def _in_turn(examples: list[Example], case: Case) -> Example:
    if len(examples) > 1 and any(example.table for example in examples):
        problem = f"{case.id} joins several examples, and one of them has a data table."
        remedy = "Give that requirement a case of its own."
        raise InputError(problem, remedy, file=STRATEGY_FILE, line=case.line)
    if any(example.role != examples[0].role for example in examples) or any(
        is_switch(action) for example in examples[:-1] for action in example.actions
    ):
        problem = f"{case.id} joins examples that run as different roles."
        raise InputError(problem, "Give each a case of its own.", file=STRATEGY_FILE, line=case.line)
    actions = tuple(action for example in examples for action in example.actions)
    given = dict.fromkeys(each for example in examples for each in example.given)
    return replace(examples[0], actions=actions, given=tuple(given))


def _background(spec: ApprovedSpec) -> list[str]:
    actions = [action for example in spec.examples.values() for action in example.actions]
    is_unit = bool(actions) and all(isinstance(action, Statement) for action in actions)
    sentences = [Sentence(phrases.CODE if is_unit else phrases.APPLICATION)]
    sentences += [Sentence(phrases.SECRET.format(environment_name(name))) for name in spec.environment]
    sentences += [Sentence(phrases.FROM_SIGN_IN.format(f"{{{{{name}}}}}")) for name in spec.from_sign_in]
    for phrase, example in ((phrases.SETUP, spec.setup), (phrases.CLEANUP, spec.cleanup)):
        if example:
            sentences += [Sentence(phrase), *_circumstances(example), *_sentences(example.actions)]
    return _steps(sentences, ["Given"] * len(sentences))


def _scenario(case: Case, example: Example, signed_out: bool) -> list[str]:
    tags = [case.id, case.type, case.priority, *case.requirements, *([] if example else ["not_automated"])]
    keyword = "Scenario Outline" if example.table else "Scenario"
    head = ["  " + " ".join(f"@{'_'.join(tag.split())}" for tag in tags if tag), f"  {keyword}: {case.title}"]
    if not example:
        return [*head, "    No example was given for this case, so nothing is checked."]
    sentences = list(_sentences(example.actions))
    if not any(sentence.is_outcome for sentence in sentences):
        sentences.append(Sentence(phrases.NO_ERROR, is_outcome=True))
    headers = _headers(example, " ".join([case.title, *(f"{s.text} {s.doc_string}" for s in sentences)]))
    sentences = [_with_placeholders(sentence, headers) for sentence in sentences]
    given = [_with_placeholders(sentence, headers) for sentence in _circumstances(example)]
    given += [Sentence(phrases.SIGNED_OUT)] if signed_out and not example.role else []
    keywords = ["Given"] * len(given) + _keywords(sentences)
    return head + _steps(given + sentences, keywords) + _examples(example, headers)


def _circumstances(example: Example) -> list[Sentence]:
    role = [phrases.AS_ROLE.format(example.role)] if example.role else []
    return [Sentence(text) for text in (*map(sentence_for, example.given), *role)]


def _keywords(sentences: list[Sentence]) -> list[str]:
    """Statements that only prepare for the one whose result is checked are a Given."""
    first = next(index for index, sentence in enumerate(sentences) if sentence.is_outcome)
    prepares = all(sentence.text.startswith(phrases.RUNS) for sentence in sentences[:first])
    given = max(first - 1, 0) if prepares else 0
    return ["Given"] * given + ["Then" if sentence.is_outcome else "When" for sentence in sentences[given:]]


def _sentences(actions: Sequence[Action]) -> Iterator[Sentence]:
    for action in actions:
        if isinstance(action, Exchange):
            yield from _exchange(action)
        elif isinstance(action, StepLine):
            yield _browser_step(action)
        else:
            yield _code(phrases.RUNS, action.source, is_outcome=False)
            if action.expected:
                phrase = phrases.RAISES if action.raises else phrases.RESULT
                yield _code(phrase, action.expected, is_outcome=True)


def _exchange(exchange: Exchange) -> Iterator[Sentence]:
    request, response = exchange.request, exchange.response
    method = f"{{{{{name}}}}}" if (name := sole_variable(request.method)) else request.method
    yield Sentence(phrases.SENDS.format(method, request.target))
    yield from (Sentence(phrases.REQUEST_HEADER.format(each.name, each.value)) for each in request.headers)
    if request.body:
        yield Sentence(phrases.REQUEST_BODY, False, request.body, "" if request.json is None else "json")
    if request.role:
        yield Sentence(phrases.SENT_AS.format(request.role))
    if seconds := request.within:
        yield Sentence(phrases.REPEATED.format(f"{seconds:g} second{'s' * (seconds != 1)}"))
    if response:
        yield Sentence(phrases.STATUS.format(response.status), True)
        yield from map(_header, response.headers)
        yield from map(_body, response.parts)


def _header(header: Header) -> Sentence:
    if words := in_words(header.value):
        return Sentence(phrases.RESPONSE_HEADER_IS.format(header.name, words), True)
    return Sentence(phrases.RESPONSE_HEADER.format(header.name, header.value), True)


def _body(part: Response) -> Sentence:
    if part.json is not None:
        return Sentence(phrases.RESPONSE_JSON, True, part.body, "json")
    if part.files:
        return Sentence(phrases.RESPONSE_FILE.format(part.files[0][1]), True)
    if (found := sole_matcher(part.body)) and found["matcher"] == "not":
        return Sentence(phrases.RESPONSE_LACKS.format(found["argument"].strip()), True)
    if words := in_words(part.body):
        return Sentence(phrases.RESPONSE_BODY_IS.format(words), True)
    return Sentence(phrases.RESPONSE_TEXT, True, part.body)


def _code(phrase: str, text: str, is_outcome: bool) -> Sentence:
    if "\n" in text:
        return Sentence(f"{phrase}:", is_outcome, text, "" if is_outcome else "python")
    return Sentence(f"{phrase} `{text}`", is_outcome)


def _browser_step(step: StepLine) -> Sentence:
    text = phrases.step_sentence(step)
    if phrases.step_in(text, step.line) == step:
        return Sentence(text, step.is_assertion)
    return Sentence(phrases.VERBATIM_STEP, step.is_assertion, str(step))


def _headers(example: Example, text: str) -> dict[str, str]:
    """Gherkin has no escape for a literal <title>, so a column of that name becomes title_."""
    headers = {}
    for name in example.columns:
        headers[name] = name
        while f"<{headers[name]}>" in text:
            headers[name] += "_"
    return headers


def _with_placeholders(sentence: Sentence, headers: dict[str, str]) -> Sentence:
    placeholders = {name: f"<{header}>" for name, header in headers.items()}
    doc_string = sentence.doc_string and fill(sentence.doc_string, placeholders)
    return replace(sentence, text=fill(sentence.text, placeholders), doc_string=doc_string)


def _steps(sentences: list[Sentence], keywords: list[str]) -> list[str]:
    lines = []
    for sentence, keyword, before in zip(sentences, keywords, ["", *keywords], strict=False):
        lines.append(f"    {'And' if keyword == before else keyword} {sentence.text}")
        if sentence.doc_string is not None:
            lines += _doc_string(sentence.doc_string, sentence.media_type)
    return lines


def _doc_string(text: str, media_type: str) -> list[str]:
    marks = "```" if '"""' in text or r"\"\"\"" in text else '"""'
    content = text.replace(marks, f"\\{marks[0]}" * 3).split("\n")
    return [f"      {line}" if line else "" for line in (marks + media_type, *content, marks)]


def _examples(example: Example, headers: dict[str, str]) -> list[str]:
    if not example.table:
        return []
    rows = [list(headers.values())]
    rows += [[re.sub(r"([\\|])", r"\\\1", cell) for cell in row.cells] for row in example.table.rows]
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    cells = (" | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows)
    return ["", "    Examples:", *(f"      | {line} |" for line in cells)]
