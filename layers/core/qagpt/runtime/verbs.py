"""The one table of step verbs. Parsing, Gherkin, generated code, the player and proof all read it.

A verb's statement is the line of Python that a generated test holds, and that the player runs. Its slots say
what the step's cells are:

    the target   {element} an element's name   {target} text   {url} an address   {role} a role's page
    the value    {value} text   {file} a file's path   {variable} a name to bind   {other} a second element
    {region}     ", region=..." or nothing: the value cell after a text, else what follows the target's @
    {lenient}    ", read_back=False" where the next step checks the field's value, or nothing

Beside `page` it may name Playwright's `expect` and what support/by_name.py offers. Another name is a
fixture. A statement that assigns `page` moves the steps after it to that page.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property
from string import Formatter

TARGET_SLOTS = ("element", "target", "url", "role")
VALUE_SLOTS = ("value", "file", "variable", "other")
# In generated code, this comment gives the next statement's step in the ticket's own words.
STEP_COMMENT = "# step: "


@dataclass(frozen=True)
class Verb:
    name: str
    # In Gherkin, with a slot for the target and then one for the value.
    sentence: str
    statement: str
    # The kind of element that it works on, as support/scripts/find.js knows them.
    kind: str = ""
    may_be_empty: bool = False
    takes_number: bool = False
    # What the sentence gains with a value. Only a verb whose value is optional has it.
    optionally: str = ""
    # False for one that only a JSON suite's `outcome` leads to.
    is_written: bool = True

    @property
    def is_assertion(self) -> bool:
        return self.name.startswith("expect_")

    @cached_property
    def slots(self) -> frozenset[str]:
        return frozenset(slot for _, slot, _, _ in Formatter().parse(self.statement) if slot)

    @cached_property
    def target(self) -> str:
        """The target's slot, or "" for a verb that has none."""
        return next((slot for slot in TARGET_SLOTS if slot in self.slots), "")

    @cached_property
    def value(self) -> str:
        return next((slot for slot in VALUE_SLOTS if slot in self.slots), "")

    @property
    def value_is_region(self) -> bool:
        return "region" in self.slots and not (self.value or self.kind)

    @property
    def target_has_region(self) -> bool:
        return self.target == "element" or ("region" in self.slots and not self.value_is_region)

    def source(self, region: str = "", is_lenient: bool = False, **code: str) -> str:
        """The statement with this code in its slots. A slot that is given none stands as its own name."""
        own = {slot: slot for slot in self.slots} | {"lenient": ", read_back=False" * is_lenient}
        return self.statement.format(**{**own, **code, "region": region and f", region={region}"})

    @cached_property
    def needs(self) -> frozenset[str]:
        """The functions and fixtures that its statement names."""
        return frozenset(node.id for node in self._names) - self.slots

    @property
    def moves_page(self) -> bool:
        return any(node.id == "page" and isinstance(node.ctx, ast.Store) for node in self._names)

    @cached_property
    def _names(self) -> list[ast.Name]:
        return [node for node in ast.walk(ast.parse(self.source())) if isinstance(node, ast.Name)]


_TABLE = (
    Verb("open", 'the user opens "{}"', "tab(page).goto({url})"),
    Verb("reload", "the user reloads the page", "tab(page).reload()"),
    Verb("back", "the user goes back", "go_back(page)"),
    Verb("switch_tab", 'the user switches to the tab "{}"', "switch_tab(page, {target})"),
    Verb("as", 'the user is now signed in as "{}"', "page = {role}"),
    Verb("click", 'the user clicks "{}"', "{element}.click()", "clickable"),
    Verb("double_click", 'the user double-clicks "{}"', "{element}.dblclick()", "anything"),
    Verb("right_click", 'the user right-clicks "{}"', '{element}.click(button="right")', "anything"),
    Verb("check", 'the user ticks "{}"', "{element}.check()", "box"),
    Verb("uncheck", 'the user unticks "{}"', "{element}.uncheck()", "box"),
    Verb("hover", 'the user hovers over "{}"', "{element}.hover()", "anything"),
    Verb("focus", 'the user focuses "{}"', "{element}.focus()", "focusable"),
    Verb("drag", 'the user drags "{}" onto "{}"', "drag({element}, {other})", "anything"),
    Verb(
        "fill",
        'the user fills "{}" with "{}"',
        "fill({element}, {value}{lenient})",
        "field",
        may_be_empty=True,
    ),
    Verb("type", 'the user types into "{}" the text "{}"', "type_into({element}, {value}{lenient})", "field"),
    Verb("press", 'the user presses, on "{}", the key "{}"', "{element}.press({value})", "focusable"),
    Verb("select", 'the user selects from "{}" the option "{}"', "choose({element}, {value})", "list"),
    Verb("upload", 'the user uploads to "{}" the file "{}"', "upload({element}, {file})", "file"),
    Verb("remember", 'the user remembers "{}" as "{}"', "{variable} = text_of(page, {target}{region})"),
    Verb("expect_text", 'the page shows "{}"', "expect_text(page, {target}{region})"),
    Verb(
        "expect_text_within",
        'the page shows "{}" in at most "{}" seconds',
        "expect_text_within(page, {target}, {value}{region})",
        takes_number=True,
    ),
    Verb("expect_exact_text", 'the page shows exactly "{}"', "expect_exact_text(page, {target}{region})"),
    Verb("expect_no_text", 'the page does not show "{}"', "expect_no_text(page, {target}{region})"),
    Verb("expect_url", 'the address contains "{}"', "expect_url(page, {target})"),
    Verb("expect_visible", 'the element "{}" is visible', "expect_visible(page, {target}{region})", "shown"),
    Verb("expect_hidden", 'the element "{}" is hidden', "expect_hidden(page, {target}{region})", "shown"),
    Verb("expect_enabled", 'the element "{}" is enabled', "expect_enabled({element})", "state"),
    Verb("expect_disabled", 'the element "{}" is disabled', "expect_disabled({element})", "state"),
    Verb(
        "expect_count",
        'the count of "{}" is "{}"',
        "expect_count(page, {target}, {value}{region})",
        takes_number=True,
    ),
    Verb(
        "expect_download",
        'the browser downloads "{}"',
        "expect_download(page, {target}, {value})",
        optionally=' holding "{}"',
    ),
    Verb(
        "expect_value",
        'the field "{}" holds "{}"',
        "expect_value({element}, {value})",
        "value",
        may_be_empty=True,
    ),
    Verb(
        "expect_populated",
        'the field "{}" took "{}"',
        "expect_populated({element}, {value})",
        "field",
        is_written=False,
    ),
    Verb("expect_checked", 'the box "{}" is ticked', "expect({element}).to_be_checked()", "ticked"),
    Verb("expect_unchecked", 'the box "{}" is not ticked', "expect({element}).not_to_be_checked()", "ticked"),
)
VERBS = {verb.name: verb for verb in _TABLE}
