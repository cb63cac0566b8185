"""What a person does on a page."""

from playwright.sync_api import expect

from tests.support.identity import PASSWORD
from tests.support.pipeline import PATIENCE_S


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def sees(page, text):
    expect(page.locator("main")).to_contain_text(text, timeout=PATIENCE_S * 1000)


def use_key(page, key):
    page.get_by_label("Team key").fill(key)
    page.get_by_label("Team key").press("Enter")
    page.get_by_role("navigation", name="Dashboard").wait_for()


def log_in(page, account):
    """From a page that asks to sign in, through the provider's own."""
    follow(page, "single sign-on")
    page.get_by_label("Username").fill(account.name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.locator("main").wait_for()


def choose_file(page, label, name, content):
    page.get_by_label(label, exact=False).and_(page.locator("input")).set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
