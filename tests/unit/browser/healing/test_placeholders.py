import pytest

from qagpt.runtime.healing.fingerprint import masked

SECRET = 'Zq9"x é&Kw7'


@pytest.mark.parametrize(
    "spelling",
    [SECRET, r"Zq9\"x é&Kw7", r"Zq9\"x \u00e9&Kw7", "Zq9%22x%20%C3%A9%26Kw7", "Zq9%22x+%C3%A9%26Kw7"],
)
def test_a_secret_becomes_its_placeholder_however_a_selector_or_a_url_spells_it(spelling):
    assert masked({"name": [f"Saved {spelling}."]}, {"pw": SECRET}) == {"name": ["Saved {{pw}}."]}
