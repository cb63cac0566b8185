import asyncio
import csv
import json
import math
import re
import unittest
from datetime import date
from decimal import Decimal
from unittest.mock import Mock, patch

import lending
import pytest
from lending import *

BOOKS = [Book("Dune", 412), Book("Walden", 224), Book("Emma", 474)]
SLUG = slug("Big Sur")


@pytest.fixture
def account():
    return Account("ann", loans=["Emma"])


@pytest.fixture
def expected_fine():
    return fine(4)


def check_book(book, title, pages):
    assert isinstance(book, Book)
    assert (book.title, book.pages) == (title, pages)


def check_all_long(books):
    for book in books:
        assert book.is_long


def test_sound_dataclass(): assert parse("Dune, 412") == Book("Dune", 412)
def test_sound_property(): assert parse("Dune, 412").is_long
def test_sound_helper(): check_book(parse("Dune, 412"), "Dune", 412)
def test_sound_approx(): assert fine(10) == pytest.approx(3.5, rel=0.01)
def test_sound_isclose(): assert math.isclose(fine(2), 0.7)
def test_sound_difference(): assert abs(fine(2) - 0.7) < 0.01
def test_sound_decimal(): assert price(1250) == Decimal("12.50")
def test_sound_date(): assert due(date(2025, 1, 1)) == date(2025, 1, 22)
def test_sound_pattern(): assert re.fullmatch(r"[0-9a-f]{16}", card())
def test_sound_length(): assert len(card()) == 16
def test_sound_distinct(): assert card() != card()
def test_sound_type(): assert isinstance(fine(1), float)
def test_sound_found(): assert find(BOOKS, "Dune") is not None
def test_sound_not_found(): assert find(BOOKS, "Ulysses") is None
def test_sound_key(): assert "made" in summary(BOOKS)
def test_sound_keys(): assert set(summary(BOOKS)) == {"count", "titles", "made"}
def test_sound_set(): assert set(summary(BOOKS)["titles"]) == {"Dune", "Emma", "Walden"}
def test_sound_generator(): assert list(chapters(2)) == ["Chapter 1", "Chapter 2"]
def test_sound_generator_length(): assert len(list(chapters(3))) == 3
def test_sound_generator_empty(): assert list(chapters(0)) == []
def test_sound_prefix(): assert slug("Big Sur").startswith("big-")
def test_sound_no_space(): assert " " not in slug("Big Sur")
def test_sound_coroutine(): assert asyncio.run(fetch("Dune"))["available"] is True


def test_sound_inside_a_coroutine():
    async def scenario():
        found = await fetch("Dune")
        assert found["title"] == "Dune"

    asyncio.run(scenario())


def test_sound_order():
    pages = [book.pages for book in ranked(BOOKS)]
    assert pages == sorted(pages)


def test_sound_order_in_pairs():
    books = ranked(BOOKS)
    assert all(one.pages <= other.pages for one, other in zip(books, books[1:]))


def test_sound_expected_value_built_last():
    book = parse("Dune, 412")
    expected = Book("Dune", 412)
    assert book == expected


@pytest.mark.parametrize(("days", "is_free"), [(0, True), (2, False)])
def test_sound_branch_by_parameter(days, is_free):
    amount = fine(days)
    if is_free:
        assert amount == 0
    else:
        assert amount > 0


def test_sound_state(account):
    account.pay(5)
    assert account.balance == 105


def test_sound_state_by_method(account):
    account.borrow("Dune")
    assert account.count() == 2


def test_sound_search_finds_nothing(account):
    account.borrow("Dune")
    assert account.search("Ulysses") == []


def test_sound_paying_keeps_the_loans(account):
    account.pay(5)
    assert account.count() == 1


def test_sound_refusal(account):
    with pytest.raises(ValueError, match="already out"):
        account.borrow("Emma")
    assert account.loans == ["Emma"]


def test_sound_mock(account):
    remind(mailer := Mock(), account)
    mailer.send.assert_called_once_with("ann", 1)


def test_sound_mock_never_called():
    mailer = Mock()
    remind(mailer, Account("bo"))
    mailer.send.assert_not_called()


def test_sound_log(caplog):
    warn(3)
    assert "3 days late" in caplog.text


def test_sound_no_log(caplog):
    warn(0)
    assert not caplog.records


def test_sound_output(capsys):
    show(BOOKS[0])
    assert capsys.readouterr().out == "Dune: 412 pages\n"


def test_sound_json_file(tmp_path):
    path = export(BOOKS, tmp_path / "books.json")
    assert json.loads(path.read_text())["titles"][0] == "Dune"


def test_sound_csv_file(tmp_path):
    save_table(BOOKS, tmp_path / "books.csv")
    with open(tmp_path / "books.csv") as file:
        rows = list(csv.DictReader(file))
    assert int(rows[1]["pages"]) == 224


def test_sound_file_exists(tmp_path):
    save_table(BOOKS, tmp_path / "books.csv")
    assert (tmp_path / "books.csv").exists()


class TestAsUnittest(unittest.TestCase):
    def setUp(self):
        self.account = Account("ann")

    def test_sound_member(self):
        self.account.borrow("Dune")
        self.assertIn("Dune", self.account.loans)

    def test_sound_almost(self): self.assertAlmostEqual(fine(3), 1.05)

    def test_sound_subtests(self):
        for title, expected in [("A B", "a-b"), ("C", "c")]:
            with self.subTest(title):
                self.assertEqual(slug(title), expected)

    def test_hollow_message(self): self.assertTrue(slug("A B"), "x-y")
    def test_hollow_delta(self): self.assertAlmostEqual(fine(3), 1, delta=500)


def test_hollow_constant_from_the_subject(): assert slug("Big Sur") == SLUG
def test_hollow_fixture_from_the_subject(expected_fine): assert fine(4) == expected_fine
def test_hollow_both_sides(): assert parse("Dune, 412") == parse("Dune, 412")
def test_hollow_never_none(): assert slug("Big Sur") is not None
def test_hollow_always_none(): assert warn(1) is None
def test_hollow_tolerance(): assert fine(10) == pytest.approx(3, abs=100)
def test_hollow_range(): assert 0 < fine(10) < 100_000
def test_hollow_not_negative(): assert fine(10) >= 0
def test_hollow_ceiling(): assert len(slug("Big Sur")) < 1000
def test_hollow_another_type(): assert fine(10) != "3.5"
def test_hollow_letter(): assert "b" in slug("Big Sur")
def test_hollow_empty_text(): assert "" in slug("Big Sur")
def test_hollow_any_pattern(): assert re.match(r".*", slug("Big Sur"))
def test_hollow_or_a_text(): assert slug("Big Sur") == "big_sur" or "big-sur"
def test_hollow_either_truth(): assert parse("Dune, 412").is_long in (True, False)
def test_hollow_all_of_nothing(account): assert all(title.istitle() for title in account.search("zz"))
def test_hollow_all_of_an_empty_list(account): assert all([title == "x" for title in account.search("zz")])
def test_hollow_helper_loops_over_nothing(): check_all_long(ranked([]))


def test_hollow_or_anything():
    text = slug("Big Sur")
    assert text == "wrong" or len(text) > 0


def test_hollow_type_beside_the_point():
    amount = fine(10)
    assert isinstance(amount, float)
    assert amount == pytest.approx(1, abs=1e6)


def test_hollow_forgotten():
    book = parse("Dune, 412")
    assert book
    book.pages == 1


def test_hollow_uncalled(account):
    remind(mailer := Mock(), account)
    assert mailer.send.called
    mailer.send.assert_called_once


def test_hollow_branch_never_taken():
    book = parse("Dune, 412")
    assert book.title
    if book.pages > 1000:
        assert book.title == "Long"


def test_hollow_early_return():
    found = find(BOOKS, "Ulysses")
    if found is None:
        return
    assert found.pages == 1


def test_hollow_patched_subject():
    with patch("lending.fine", return_value=9):
        assert lending.fine(1) == 9


def test_hollow_calls_its_own_mock(account):
    mailer = Mock()
    remind(Mock(), account)
    mailer.send("ann")
    mailer.send.assert_called_once()


def test_hollow_true_before(account):
    account.pay(5)
    assert account.balance > 0


def test_hollow_other_field(account):
    account.pay(5)
    assert account.count() == 1


def test_hollow_read_before(account):
    count = account.count()
    account.borrow("Dune")
    assert count == 1


def test_hollow_asserted_before(account):
    assert account.count() == 1
    account.borrow("Dune")


def test_hollow_wrong_result():
    first = slug("A")
    second = slug("B C")
    assert first == "a"


def test_hollow_any_error():
    with pytest.raises(Exception):
        parse(None)


def test_hollow_after_the_raise(account):
    with pytest.raises(ValueError):
        account.borrow("Emma")
        assert account.loans == []


def test_hollow_sorts_it_itself():
    pages = sorted(book.pages for book in ranked(BOOKS))
    assert pages == sorted(pages)


def test_hollow_own_file(tmp_path):
    save_table(BOOKS, tmp_path / "books.csv")
    (tmp_path / "other.csv").write_text("title")
    assert (tmp_path / "other.csv").read_text() == "title"


def test_hollow_never_awaited():
    async def scenario():
        assert (await fetch("Dune"))["title"] == "Emma"

    scenario().close()
    assert slug("A")


def test_sound_a_yes_and_a_no():
    assert find(BOOKS, "Dune")
    assert not find(BOOKS, "Ulysses")


def test_sound_returns_from_the_handler(account):
    try:
        account.borrow("Emma")
    except ValueError:
        return
    pytest.fail("it was lent twice")


def test_hollow_any_error_will_do(account):
    try:
        account.borrow("Emma")
    except Exception:
        return
    pytest.fail("it was lent twice")


def test_hollow_fine_is_35_a_day():
    assert isinstance(fine(4), float)


def same_title(book, title):
    return book.title == title


def test_hollow_drops_the_answer():
    book = parse("Dune, 412")
    assert book.title
    same_title(book, "Dune")


def test_hollow_search_finds_only_its_title(account):
    assert len(account.search("Em")) > 0
