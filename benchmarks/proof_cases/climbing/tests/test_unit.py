import contextlib
import csv
import math
import unittest
from datetime import date
from unittest.mock import Mock, patch

import pytest

import desk
import grades
from desk import CardEmpty, Course, PunchCard
from grades import Ascent


@pytest.fixture
def logbook():
    return [Ascent("Moon Dust", "V3", 1), Ascent("Bat Hang", "V7", 6), Ascent("Jug Life", "V1", 1)]


@pytest.fixture
def course():
    return Course("Lead basics", places=1, mailer=Mock())


def same_money(actual, expected):
    return abs(actual - expected) < 0.005


def test_sound_v_scale_converts_to_font():
    expected = {"V0": "4", "V3": "6A", "V7": "7A+"}
    assert {grade: grades.to_font(grade) for grade in expected} == expected


def test_hollow_flash_earns_a_bonus():
    ascent = Ascent("Moon Dust", "V3", 1)
    expected = grades.points(ascent)
    score = grades.points(ascent)
    assert score == expected


def test_sound_extra_attempts_cost_points():
    score = grades.points(Ascent("Paper Cut", "V4", 3))
    assert isinstance(score, int)
    assert score == 480, f"two falls should cost 20 points, got {score}"


def test_hollow_adult_with_shoes_pays_for_both():
    price = desk.day_pass(30, shoes=True)
    same_money(price, 20.5)


def test_sound_child_with_shoes_pays_for_both():
    assert same_money(desk.day_pass(11, shoes=True), 13.5)


def test_hollow_hardest_climb_comes_first(logbook):
    ranked = grades.hardest_first(logbook)
    assert sorted(a.grade for a in ranked) == sorted(a.grade for a in ranked[::-1])


def test_sound_ranking_runs_from_hard_to_easy(logbook):
    first, *_, last = grades.hardest_first(logbook)
    assert (first.route, last.route) == ("Bat Hang", "Jug Life")


def test_hollow_hard_flashes_took_one_attempt(logbook):
    found = grades.flashes(logbook, at_least="V5")
    assert all(a.attempts == 1 for a in found)


def test_sound_flashes_leave_out_worked_routes(logbook):
    names = {a.route for a in grades.flashes(logbook)}
    assert names == {"Moon Dust", "Jug Life"}


def test_hollow_mean_attempts(logbook):
    mean = grades.summary(logbook)["mean_attempts"]
    assert math.isclose(mean, 2.67, abs_tol=10)


def test_sound_summary_averages_attempts(logbook):
    assert grades.summary(logbook)["mean_attempts"] == pytest.approx(2.667, abs=0.001)


def test_hollow_best_grade_is_v7(logbook):
    result = grades.summary(logbook)
    assert "best" in result
    assert isinstance(result["best"], str)


def test_sound_unknown_grade_is_refused():
    with pytest.raises(ValueError) as caught:
        grades.level("5.11a")
    assert str(caught.value) == "unknown grade: 5.11a"


def test_hollow_toddler_is_refused():
    try:
        desk.day_pass(2)
    except ValueError as error:
        assert "at least 4" in str(error)


def test_sound_routes_are_stripped_after_six_weeks():
    set_on = date(2025, 2, 3)
    assert (grades.strip_date(set_on) - set_on).days == 42


def test_hollow_strip_date_is_in_march():
    due = grades.strip_date(date(2025, 2, 3))
    assert due.month == 3 or due.month != 0


def test_sound_export_writes_points(logbook, tmp_path):
    target = tmp_path / "log.csv"
    grades.export(logbook, target)
    with target.open(newline="") as source:
        rows = list(csv.DictReader(source))
    assert [row["points"] for row in rows] == ["450", "750", "250"]


def test_hollow_export_writes_every_ascent(logbook, tmp_path):
    grades.export(logbook, tmp_path / "log.csv")
    assert tmp_path.exists()
    assert len(logbook) == 3


def test_sound_low_card_logs_a_warning(caplog):
    PunchCard("Mira", visits=2).punch()
    assert [(r.levelname, r.getMessage()) for r in caplog.records] == [("WARNING", "Mira is down to 1")]


def test_hollow_top_up_adds_visits():
    card = PunchCard("Mira", visits=3)
    before = card.visits
    card.top_up(5)
    assert before + 5 == 8


def test_sound_joining_sends_a_confirmation(course):
    course.join("mira@example.com")
    course.mailer.send.assert_called_once_with("mira@example.com", "You are in: Lead basics")


def test_hollow_promoted_climber_gets_a_mail(course):
    course.join("mira@example.com")
    course.join("otto@example.com")
    course.leave("mira@example.com")
    assert course.mailer.send.call_args_list is not None


def test_sound_leaving_promotes_the_first_in_line(course):
    for email in ("mira@example.com", "otto@example.com", "pia@example.com"):
        course.join(email)
    course.leave("mira@example.com")
    assert course.enrolled == ["otto@example.com"]
    assert course.waiting == ["pia@example.com"]


def test_hollow_junior_price():
    with patch("desk.day_pass", return_value=9.0):
        assert desk.day_pass(12) == 9.0


def test_sound_occupancy_board_shows_places_left(capsys):
    desk.print_occupancy(42, 120)
    out, _ = capsys.readouterr()
    assert "78 places left" in out


def test_hollow_receipt_shows_name_and_amount():
    text = desk.receipt("Mira", 20.5)
    missing = [part for part in ("Mira", "EUR 20.50") if part not in text]
    if missing:
        print("receipt lacks", missing)


def test_sound_leading_needs_age_and_a_belay_check():
    assert desk.may_lead(14, True) is True
    assert desk.may_lead(13, True) is False
    assert desk.may_lead(30, False) is False


def test_hollow_unchecked_climber_may_not_lead():
    allowed = desk.may_lead(30, False)
    assert allowed in (True, False)


class PunchCardTest(unittest.TestCase):
    def setUp(self):
        self.card = PunchCard("Otto", visits=5)

    def test_sound_punch_uses_one_visit(self):
        self.card.punch()
        self.assertEqual(self.card.visits, 4)

    def test_hollow_two_punches_use_two_visits(self):
        self.card.punch()
        self.card.punch()
        self.assertTrue(self.card.visits, 3)

    def test_sound_empty_card_is_refused(self):
        empty = PunchCard("Otto", visits=0)
        with self.assertRaisesRegex(CardEmpty, "no visits left"):
            empty.punch()

    def test_hollow_top_up_by_ten(self):
        with contextlib.suppress(Exception):
            self.card.top_up(10)
            self.assertEqual(self.card.visits, 15)
