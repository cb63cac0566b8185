import json
from dataclasses import fields
from datetime import date, timedelta

import pytest

from qagpt.runtime.discovery.found import Found
from qagpt.runtime.healing.fingerprint import Fingerprint, Traits
from qagpt.runtime.healing.memory import Memory, Remembered

EMPTY = {"str": "", "bool": False, "dict[str, str]": {}}
TRAITS = Traits(**{field.name: EMPTY.get(field.type, []) for field in fields(Traits)})
SAVE = Remembered(Fingerprint("/profile", "", TRAITS, [], []), Found("code", "label", 0.9))


@pytest.fixture
def file(tmp_path):
    memory = Memory(str(tmp_path), "profile")
    memory.note("save", SAVE)
    assert memory.next_for("save") is None
    memory.save()
    return tmp_path / memory.name


def recalled(file, test="profile", selector="save"):
    return Memory(str(file.parents[1]), test).next_for(selector)


def test_a_locator_is_kept_by_test_and_selector(file):
    assert recalled(file) == SAVE
    assert recalled(file, test="billing") is None
    assert recalled(file, selector="delete") is None
    before, again = file.read_bytes(), Memory(str(file.parents[1]), "profile")
    again.note("save", recalled(file))
    again.save()
    assert file.read_bytes() == before


@pytest.mark.parametrize(("days", "left"), [(90, SAVE), (165, SAVE), (168, None), (180, None)])
def test_confidence_halves_every_90_days_until_the_locator_is_forgotten(file, days, left):
    file.write_text(json.dumps(json.loads(file.read_text()) | {"on": str(date.today() - timedelta(days))}))
    assert recalled(file) == left


def test_a_damaged_file_is_no_memory(file):
    file.write_text(file.read_text()[:40])
    assert recalled(file) is None
