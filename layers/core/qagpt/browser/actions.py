"""What each step does. codegen/pages.py writes the same as source.

Playwright acts only on an element that is visible, enabled and stable; discovery has seen to it that it is
unique and in scope.
"""

from collections.abc import Callable

from playwright.sync_api import Locator, Page, expect

from qagpt.runtime.support import by_name

ON_ELEMENT: dict[str, Callable[[Locator, str], object]] = {
    "click": lambda element, _: element.click(),
    "double_click": lambda element, _: element.dblclick(),
    "check": lambda element, _: element.check(),
    "uncheck": lambda element, _: element.uncheck(),
    "hover": lambda element, _: element.hover(),
    "focus": lambda element, _: element.focus(),
    "fill": lambda element, text: element.fill(text),
    "type": lambda element, text: element.press_sequentially(text),
    "press": lambda element, key: element.press(key),
    "select": by_name.choose,
    "expect_value": by_name.expect_value,
    "expect_populated": by_name.expect_populated,
    "expect_checked": lambda element, _: expect(element).to_be_checked(),
    "expect_unchecked": lambda element, _: expect(element).not_to_be_checked(),
}
ON_PAGE: dict[str, Callable[[Page, str, str], object]] = {
    "expect_url": lambda page, text, _: expect(page).to_have_url(by_name.containing(text)),
    "expect_text": lambda page, text, region: expect(by_name.text_on(page, text, region)).to_be_visible(),
    "expect_no_text": by_name.expect_no_text,
}
