"""A reviewer's phone, with JavaScript off."""

import pytest
from playwright.sync_api import expect

from tests.support.pipeline import PATIENCE_S

ON_SCREEN = """() => {
    const bottom = document.querySelector(".thumb-bar")?.getBoundingClientRect().top ?? innerHeight;
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), seen = [];
    while (walker.nextNode()) {
        const range = new Range(), text = walker.currentNode;
        range.selectNode(text);
        const box = range.getBoundingClientRect();
        const isInView = box.top >= 0 && box.bottom <= bottom;
        if (isInView && text.parentElement.checkVisibility()) seen.push(text.data);
    }
    return seen.join(" ");
}"""


@pytest.fixture
def phone(browser, pipeline):
    size = {"width": 375, "height": 667}
    with browser.new_context(java_script_enabled=False, viewport=size, base_url=pipeline.url) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        yield context.new_page()


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def sees(page, text):
    expect(page.locator("main")).to_contain_text(text, timeout=PATIENCE_S * 1000)


def first_screen(page):
    """The text that can be read without scrolling: above the bar that holds the main button."""
    return " ".join(page.evaluate(ON_SCREEN).split())
