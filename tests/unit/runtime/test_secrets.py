import ast
import base64

import pytest

from qagpt.knowledge.code.redaction import hide_secrets
from qagpt.runtime.secrets import Masker, Placeholders, is_secret_field, is_secret_name, mask_named

SECRET_NAMES = ["passwd", "passcode", "pwd", "DB_PASS", "newPassword2", "X-Api-Key", "access_token", "PIN"]


@pytest.mark.parametrize("name", SECRET_NAMES)
def test_a_secret_s_name_is_one_in_code_in_a_label_and_in_a_selector(name):
    source = ast.parse(f"settings = {{{name!r}: 'x1y2'}}")
    hide_secrets(source)
    assert "x1y2" not in ast.unparse(source)
    assert is_secret_name(name)
    for field in (
        f"{name} (again)",
        f"#{name}-input",
        f'internal:label="{name}"i',
        f"[name={name}] >> nth=0",
    ):
        assert is_secret_field(field)


@pytest.mark.parametrize("name", ["token_type", "author", "Boarding pass", "Salt", "spin", "password_hint"])
def test_a_name_that_only_resembles_one_is_not(name):
    assert not is_secret_field(name)


@pytest.mark.parametrize("masker", [Masker(["Tom&Jerry'9"]), Placeholders({"pw": "Tom&Jerry'9"})])
def test_results_and_memory_are_masked_in_the_same_spellings(masker):
    basic = base64.b64encode(b"ann:Tom&Jerry'9").decode()
    for spelling in ("Tom&amp;Jerry&#x27;9", "Tom&amp;Jerry&#39;9", r"Tom\u0026Jerry'9", basic):
        assert masker.mask(f"<{spelling}>") in ("<***>", "<{{pw}}>")


def test_each_variable_gets_its_own_placeholder():
    assert Placeholders({"a": "ann", "b": "ann-marie"}).mask("ann-marie, ann, Ann") == "{{b}}, {{a}}, Ann"


@pytest.mark.parametrize("secret", ["Tom&Jerry9", "two words;7", "x(1)#tail"])
def test_masking_by_name_leaves_no_end_of_a_known_secret(secret):
    assert Masker([secret]).mask(mask_named(f"pwd={secret}&page=2")) == "pwd=***&page=2"
