"""Prices, punch cards and classes at the front desk."""
import logging

log = logging.getLogger("desk")


class CardEmpty(Exception):
    pass


def day_pass(age, shoes=False):
    if age < 4:
        raise ValueError("climbers must be at least 4")
    price = 9.0 if age < 18 else 16.0
    return price + 4.5 if shoes else price


def may_lead(age, belay_checked):
    return age >= 14 and belay_checked


def receipt(name, amount):
    return f"Crux Hall receipt: {name} paid EUR {amount:.2f}"


def print_occupancy(inside, capacity):
    print(f"{inside} inside, {capacity - inside} places left")


class PunchCard:
    def __init__(self, owner, visits=10):
        self.owner = owner
        self.visits = visits

    def punch(self):
        if self.visits == 0:
            raise CardEmpty(f"{self.owner} has no visits left")
        self.visits -= 1
        if self.visits < 2:
            log.warning("%s is down to %d", self.owner, self.visits)

    def top_up(self, visits):
        self.visits += visits


class Course:
    def __init__(self, title, places, mailer):
        self.title = title
        self.places = places
        self.mailer = mailer
        self.enrolled = []
        self.waiting = []

    def join(self, email):
        if len(self.enrolled) < self.places:
            self.enrolled.append(email)
            self.mailer.send(email, f"You are in: {self.title}")
        else:
            self.waiting.append(email)

    def leave(self, email):
        self.enrolled.remove(email)
        if self.waiting:
            self.join(self.waiting.pop(0))
