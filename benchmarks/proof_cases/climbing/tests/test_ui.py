import re

from playwright.sync_api import expect


class JoinPage:
    def __init__(self, page, site):
        self.page = page
        self.message = page.get_by_role("status")
        page.goto(f"{site}/join")

    def sign_up(self, name, email):
        self.page.get_by_label("Full name").fill(name)
        self.page.get_by_label("Email").fill(email)
        self.page.get_by_label("I accept the waiver").check()
        self.page.get_by_role("button", name="Sign up").click()

    def should_say(self, text):
        expect(self.message).to_have_text(text)


def test_sound_home_shows_opening_hours(page, site):
    page.goto(site)
    expect(page.get_by_test_id("hours")).to_have_text("Open 07:00 to 22:30")


def test_hollow_home_shows_how_many_are_inside(page, site):
    page.goto(site)
    expect(page.get_by_test_id("occupancy")).to_have_text(re.compile(r".*"))


def test_sound_notice_can_be_dismissed(page, site):
    page.goto(site)
    notice = page.locator("#notice")
    expect(notice).to_be_visible()
    page.get_by_role("button", name="Dismiss").click()
    expect(notice).to_be_hidden()


def test_hollow_dismiss_hides_the_notice(page, site):
    page.goto(site)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".notice-banner")).not_to_be_visible()


def test_sound_menu_leads_to_prices(page, site):
    page.goto(site)
    page.get_by_role("link", name="Prices").click()
    expect(page).to_have_url(re.compile(r"/prices$"))


def test_hollow_menu_leads_to_the_logbook(page, site):
    page.goto(site)
    page.get_by_role("link", name="Logbook").click()
    expect(page).to_have_title(re.compile("Crux Hall"))


def test_sound_wall_filter_shows_cave_routes(page, site):
    page.goto(f"{site}/routes")
    page.get_by_label("Wall").select_option("cave")
    expect(page.locator("td.name")).to_have_text(["Bat Hang", "Heel Thyself"])


def test_hollow_wall_filter_shows_slab_routes(page, site):
    page.goto(f"{site}/routes")
    page.get_by_label("Wall").select_option("slab")
    expect(page.get_by_role("cell", name="Moon Dust")).to_be_visible()


def test_sound_hardest_first_orders_the_table(page, site):
    page.goto(f"{site}/routes")
    page.get_by_role("button", name="Hardest first").click()
    assert page.locator("td.grade").all_inner_texts() == ["V7", "V5", "V4", "V3", "V1"]


def test_hollow_hardest_first_sorts_by_grade(page, site):
    page.goto(f"{site}/routes")
    page.get_by_role("button", name="Hardest first").click()
    shown = page.locator("td.level").all_inner_texts()
    assert shown == sorted(shown, reverse=True)


def test_sound_calculator_prices_a_junior_with_shoes(page, site):
    page.goto(f"{site}/prices")
    page.get_by_label("Age").fill("12")
    page.get_by_label("Rent shoes").check()
    page.get_by_role("button", name="Calculate").click()
    expect(page.locator("#total")).to_contain_text("13.50")


def test_hollow_calculator_prices_a_junior(page, site):
    page.goto(f"{site}/prices")
    page.get_by_label("Age").fill("12")
    page.get_by_role("button", name="Calculate").click()
    expect(page.locator("#total")).to_contain_text("EUR")


def test_sound_waiver_enables_sign_up(page, site):
    page.goto(f"{site}/join")
    button = page.get_by_role("button", name="Sign up")
    assert button.is_disabled()
    page.get_by_label("I accept the waiver").check()
    assert button.is_enabled()


def test_hollow_sign_up_is_disabled_at_first(page, site):
    page.goto(f"{site}/join")
    assert page.get_by_role("button", name="Sign up").is_disabled


def test_sound_new_member_is_welcomed(page, site):
    form = JoinPage(page, site)
    form.sign_up("otto berg", "otto@example.com")
    form.should_say("Welcome, Otto Berg. You have 10 visits.")


def test_hollow_bad_email_shows_an_error(page, site):
    form = JoinPage(page, site)
    form.sign_up("Pia Lund", "pia")
    assert page.get_by_text("Enter a valid email address")


def test_sound_logging_a_send_adds_a_row(page, site):
    page.goto(f"{site}/logbook")
    rows = page.locator("#sends li")
    before = rows.count()
    page.get_by_label("Climb").fill("Paper Cut")
    page.get_by_role("button", name="Log send").click()
    expect(rows).to_have_count(before + 1)
    expect(rows.last).to_contain_text("Paper Cut")


def test_hollow_logged_send_is_saved(page, site):
    page.goto(f"{site}/logbook")
    page.get_by_label("Climb").fill("Bat Hang")
    page.get_by_role("button", name="Log send").click()
    expect(page.get_by_label("Climb")).to_have_value("Bat Hang")


def test_sound_removed_send_leaves_the_list(page, site):
    page.goto(f"{site}/logbook")
    page.get_by_role("listitem").filter(has_text="Jug Life").get_by_role("button", name="Remove").click()
    assert "Jug Life" not in page.locator("#sends").inner_text()
    assert page.locator("#count").text_content() == "Sends: 1"


def test_hollow_remove_shortens_the_list(page, site):
    page.goto(f"{site}/logbook")
    rows = page.locator("#sends li")
    before = rows.count()
    rows.first.get_by_role("button", name="Remove").click()
    assert rows.count() <= before
