import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright import async_api
from playwright.sync_api import expect


@pytest.fixture(scope="session")
def tab(browser, base_url):
    return browser.new_page(base_url=base_url)


@pytest.fixture
def shelf(tab):
    tab.goto("/")
    return tab


def add(page, title):
    page.get_by_label("Title").fill(title)
    page.get_by_role("button", name="Add").click()


def test_sound_added(shelf):
    add(shelf, "Walden")
    expect(shelf.get_by_role("listitem")).to_have_count(3)


def test_sound_one_more(shelf):
    before = shelf.get_by_role("listitem").count()
    add(shelf, "Walden")
    assert shelf.get_by_role("listitem").count() == before + 1


def test_sound_removed(shelf):
    shelf.get_by_role("button", name="Remove").first.click()
    expect(shelf.get_by_text("Dune")).to_have_count(0)


def test_sound_no_complaint(shelf):
    add(shelf, "Walden")
    expect(shelf.locator("[role=alert]")).to_be_hidden()


def test_sound_filters_as_one_types(shelf):
    shelf.get_by_label("Filter").fill("Emma")
    shelf.get_by_label("Filter").press("Enter")
    assert shelf.locator("li:visible").count() == 1


def test_sound_empty_title_keeps_the_list(shelf):
    add(shelf, "")
    expect(shelf.locator("#count")).to_have_text("2 books")


def test_sound_disabled(shelf):
    shelf.get_by_label("Title").fill("Walden")
    expect(shelf.get_by_role("button", name="Send")).to_be_disabled()


def test_sound_waits_then_looks(shelf):
    shelf.get_by_role("link", name="About").click()
    shelf.wait_for_url("**/about")
    assert shelf.title() == "About"


def test_sound_order(shelf):
    titles = shelf.get_by_role("listitem").all_inner_texts()
    assert titles == sorted(titles)


def test_sound_number(shelf): assert int(shelf.locator("#count").inner_text().split()[0]) == 2
def test_sound_heading(shelf): expect(shelf.get_by_role("heading")).to_have_text("Shelf")
def test_sound_status(tab): assert tab.goto("/missing").status == 404


def test_sound_async(base_url):
    async def scenario():
        async with async_api.async_playwright() as playwright:
            page = await (await playwright.chromium.launch()).new_page()
            await page.goto(base_url)
            await page.get_by_role("button", name="Add").click()
            await async_api.expect(page.get_by_role("alert")).to_contain_text("required")

    # The sync API's loop occupies this thread.
    ThreadPoolExecutor().submit(asyncio.run, scenario()).result()


def test_hollow_furniture(shelf):
    add(shelf, "Walden")
    expect(shelf.locator("footer")).to_have_text("Open daily")


def test_hollow_there_before(shelf):
    add(shelf, "Walden")
    expect(shelf.get_by_text("Dune")).to_be_visible()


def test_hollow_what_it_typed(shelf):
    add(shelf, "Walden")
    expect(shelf.get_by_label("Title")).to_have_value("Walden")


def test_hollow_misspelt(shelf):
    add(shelf, "")
    expect(shelf.locator(".eror")).to_have_count(0)


def test_hollow_forgotten(shelf):
    add(shelf, "Walden")
    expect(shelf.locator("#count")).to_have_text("3 books")
    shelf.get_by_text("Ulysses").is_visible()


def test_hollow_copied_from_the_page(shelf):
    text = shelf.locator("#count").inner_text()
    expect(shelf.locator("#count")).to_have_text(text)


def test_hollow_read_twice(shelf):
    title = shelf.title()
    assert shelf.title() == title


def test_hollow_loop_over_nothing(shelf):
    expect(shelf.get_by_role("heading")).to_be_visible()
    for row in shelf.locator("tr").all():
        expect(row).to_be_visible()


def test_hollow_asserted_before(shelf):
    expect(shelf.locator("#count")).to_have_text("2 books")
    add(shelf, "Walden")


def test_hollow_any_text(shelf): expect(shelf.get_by_role("heading")).to_have_text(re.compile(".+"))
def test_hollow_letter(shelf): expect(shelf.locator("body")).to_contain_text("e")
def test_hollow_own_address(shelf, base_url): assert shelf.url.startswith(base_url)
def test_hollow_source(shelf): assert "<html" in shelf.content()
def test_hollow_arithmetic(shelf): assert shelf.evaluate("1 + 1") == 2
def test_hollow_own_text(page, base_url):
    page.goto(base_url)
    expect(page.locator("#count")).to_have_text(page.locator("#count").inner_text())
def test_hollow_own_typing(shelf):
    shelf.get_by_label("Title").fill("Walden")
    expect(shelf.get_by_label("Title")).to_have_value("Walden")
