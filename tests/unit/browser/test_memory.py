from dataclasses import fields, replace
from datetime import date, timedelta

import pytest

from qagpt.browser.memory import Intent, Memory, Remembered
from qagpt.codegen.pages import Found
from qagpt.runtime.healing.fingerprint import Fingerprint, Traits

TODAY = date(2026, 1, 1)
SAVE = Intent("/profile", "clickable save@", "arrival/1")


@pytest.fixture
def files():
    empty = {"str": "", "bool": False, "dict[str, str]": {}}
    traits = Traits(**{field.name: empty.get(field.type, []) for field in fields(Traits)})
    memory = Memory({}, TODAY)
    fingerprint = Fingerprint("/profile", "", traits, [], [])
    memory.learn(SAVE, Remembered(found=Found("code", "label", 0.9), fingerprint=fingerprint, on=TODAY))
    assert memory.recall(SAVE) is None
    return memory.changed_files()


def test_a_locator_is_kept_by_route_and_intent(files):
    memory = Memory(files, TODAY)
    assert memory.recall(SAVE).found.code == "code"
    assert memory.recall(replace(SAVE, route="/billing")) is None
    assert memory.recall(replace(SAVE, wanted="clickable delete@")) is None
    memory.learn(SAVE, memory.recall(SAVE))
    assert memory.changed_files() == {}


def test_confidence_fades_until_the_locator_is_forgotten(files):
    later = TODAY + timedelta(90)
    assert Memory(files, later).recall(SAVE).confidence(later) == pytest.approx(0.45)
    assert Memory(files, TODAY + timedelta(180)).recall(SAVE) is None


def test_a_damaged_file_is_no_memory(files):
    assert Memory({name: text[:40] for name, text in files.items()}, TODAY).recall(SAVE) is None
