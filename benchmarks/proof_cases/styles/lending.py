"""The code that the unit tests are about."""

import json
import logging
import secrets
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

log = logging.getLogger("lending")


@dataclass(frozen=True)
class Book:
    title: str
    pages: int

    @property
    def is_long(self):
        return self.pages > 300


@dataclass
class Account:
    owner: str
    balance: int = 100
    loans: list = field(default_factory=list)

    def borrow(self, title):
        if title in self.loans:
            raise ValueError(f"{title} is already out")
        self.loans.append(title)

    def pay(self, amount):
        self.balance += amount

    def count(self):
        return len(self.loans)

    def search(self, text):
        return [title for title in self.loans if text in title]


def parse(line):
    title, pages = line.split(",")
    return Book(title.strip(), int(pages))


def fine(days):
    return days * 0.35


def price(cents):
    return Decimal(cents) / 100


def slug(title):
    return title.lower().replace(" ", "-")


def due(start):
    return start + timedelta(days=21)


def find(books, title):
    for book in books:
        if book.title == title:
            return book


def ranked(books):
    return sorted(books, key=lambda book: book.pages)


def summary(books):
    return {"count": len(books), "titles": [book.title for book in books], "made": date(2025, 1, 2).isoformat()}


def chapters(count):
    for number in range(count):
        yield f"Chapter {number + 1}"


def card():
    return secrets.token_hex(8)


def remind(mailer, account):
    if account.loans:
        mailer.send(account.owner, len(account.loans))


def warn(days):
    if days > 0:
        log.warning("%s days late", days)


def show(book):
    print(f"{book.title}: {book.pages} pages")


def export(books, path):
    path.write_text(json.dumps({"titles": [book.title for book in books]}))
    return path


def save_table(books, path):
    with open(path, "w") as file:
        file.writelines(["title,pages\n", *(f"{book.title},{book.pages}\n" for book in books)])


async def fetch(title):
    return {"title": title, "available": True}
