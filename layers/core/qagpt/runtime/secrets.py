"""What is a secret, and keeping secrets out of what is written down."""

from __future__ import annotations

import base64
import html
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote_plus, unquote

MASK = "***"
VARIABLE_PREFIX = "QAGPT_VAR_"

SECRET_WORDS = (
    r"pass(?:word|wd|wort|code|phrase)|pwd|secret|token|credential|creds|authorization|(?<![a-z])pin"
    r"|(?:api|secret|private|access|signing|encryption|license).?key"
    r"|kennwort|mot de passe|contraseña|senha|wachtwoord|lösenord|hasło|пароль|密码|パスワード|비밀번호"
    # In a label, as in "Boarding pass" or "Salt", these are ordinary words.
    r"|(?<![a-z ])(?-i:pass|pw|auth|salt|PASS|PW|AUTH|SALT)"
)
_NAME = re.compile(rf"(?:{SECRET_WORDS})s?(?:[\W_]*(?:confirm\w*|again))?[\d\W_]*$", re.IGNORECASE)
_ASIDE = re.compile(r"[(\[\],–—]| - | >> ")
_FIELD = re.compile(r"""[\W_]*(?:input|field)\W*$|["'][is]$""", re.IGNORECASE)
# A value that is given a secret's name: in JSON or Python, or in a query, a form or a fragment.
_NAMED = re.compile(
    rf"""(?P<name>(?:{SECRET_WORDS})s?(?:_?confirm[a-z]*)?\d?)(?:"""
    r"""(?P<quoted>["']? ?[:=] ?b?(?P<quote>["']))"""
    r"""(?P<text>(?:(?!(?P=quote))[^\\\n]|\\.){1,8000})(?=(?P=quote))"""
    r"""|(?P<bare>(?:\]|%5D)?=)(?P<word>[^\s&;,"'<>#(){}]+))""",
    re.IGNORECASE,
)
_ENDS_A_VALUE = " \t\n&;,\"'<>#(){}"
_PARAMETER = re.compile(r"(?:^|[?&#\n])[\w.%\[\]-]*$")
_COOKIE = re.compile(r"(?:^|;) ?(?!(?i:path|domain|expires|max-age|samesite)=)[^=;\s]+=(?![=;]|$)([^;]+)")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{6,}={0,2}")


def given_variables() -> dict[str, str]:
    names = [name for name in os.environ if name.startswith(VARIABLE_PREFIX)]
    return {name.removeprefix(VARIABLE_PREFIX): os.environ[name] for name in names}


def is_secret_name(name: str) -> bool:
    """Of a variable, a key, a header or a parameter."""
    return bool(_NAME.search(name[-100:]))


def is_secret_field(label: str) -> bool:
    """By a field's label or its selector, which may say more after the name."""
    return any(is_secret_name(_FIELD.sub("", part.strip())) for part in _ASIDE.split(label[:1000]))


def is_secret_header(name: str) -> bool:
    return name.lower().endswith("cookie") or is_secret_name(name.lower())


def is_distinctive(value: str) -> bool:
    """Whether it can be masked wherever it stands, without taking ordinary words with it."""
    return len(value) >= (16 if value.isalpha() else 6) and not re.search(r"\s|^\{\{|\*\*\*", value)


def secrets_in(text: str) -> Iterator[str]:
    """The distinctive values that it gives a secret's name."""
    for found in filter(_names_a_secret, _NAMED.finditer(text)):
        value = unquote(found["word"] or "") or found["text"]
        with suppress(ValueError):
            value = json.loads(f'"{value}"') if found["text"] else value
        if is_distinctive(value):
            yield value


def secrets_in_header(value: str) -> list[str]:
    """Of a header that is secret: its token without the scheme, or its cookies' values."""
    values = [one.strip('"') for one in _COOKIE.findall(value)] or value.split()[-1:]
    return list(filter(is_distinctive, values))


def mask_header(value: str) -> str:
    masked = _COOKIE.sub(lambda found: found[0].removesuffix(found[1]) + MASK, value)
    return masked if masked != value else re.sub(r"\S+$", MASK, value)


def mask_named(text: str) -> str:
    """Masks each value where it is given a secret's name, even if it is an ordinary word."""

    def mask(found: re.Match[str]) -> str:
        return (
            found["name"] + (found["quoted"] or found["bare"]) + MASK if _names_a_secret(found) else found[0]
        )

    return _NAMED.sub(mask, text)


def _names_a_secret(found: re.Match[str]) -> bool:
    """Neither the sentence in `"password": "is too short"`, nor the source `token=token`."""
    if found["text"]:
        return " " not in found["text"] and not found["text"].startswith("{{")
    return bool(_PARAMETER.search(found.string[max(found.start() - 60, 0) : found.start()]))


class Masker:
    """Puts `***` for each value, in every spelling that a page, a URL or an error gives it."""

    # A shorter value is masked only as a whole word, or it would be found everywhere.
    shortest_embedded = 4
    flags = re.IGNORECASE.value

    def __init__(self, values: Iterable[str]) -> None:
        self.values = sorted(filter(None, dict.fromkeys(values)), key=len, reverse=True)
        self._pattern = _any_of((*self.values, *self._remains()), self.shortest_embedded, self.flags)

    def mask(self, text: str) -> str:
        if not self.values:
            return text
        text = self._pattern.sub(self._replacement, _BASE64.sub(self._mask_encoded, text))
        return self._mask_shortened(text)

    def mask_data(self, data: Any, spared: Collection[str] = ()) -> Any:
        """JSON data, but for the values of the spared keys."""
        if isinstance(data, dict):
            return {key: one if key in spared else self.mask_data(one, spared) for key, one in data.items()}
        if isinstance(data, list):
            return [self.mask_data(one, spared) for one in data]
        return self.mask(data) if isinstance(data, str) else data

    def _remains(self) -> list[str]:
        """What `mask_named` leaves of a value that it takes to end early, as in `pwd=Tom&Jerry9`."""
        return [
            MASK + one[one.index(end, 1) :] for one in self.values for end in _ENDS_A_VALUE if end in one[1:]
        ]

    def _replacement(self, found: re.Match[str]) -> str:
        return MASK

    def _mask_encoded(self, found: re.Match[str]) -> str:
        """Basic authentication hides a password in base64, behind a user's name of any length."""
        with suppress(ValueError):
            if self._pattern.search(base64.b64decode(found[0]).decode()):
                return MASK
        return found[0]

    def _mask_shortened(self, text: str) -> str:
        """pytest shortens long values with "...", which may leave the start or the end of a secret."""
        return "...".join(map(self._mask_ends, text.split("..."))) if "..." in text else text

    def _mask_ends(self, piece: str) -> str:
        for value in self.values:
            for length in range(min(len(value) - 1, len(piece)), self.shortest_embedded - 1, -1):
                if piece.endswith(value[:length]):
                    piece = piece[:-length] + MASK
                if piece.startswith(value[-length:]):
                    piece = MASK + piece[length:]
        return piece


class Placeholders(Masker):
    """Puts `{{name}}` for each variable's value, which may be secret or differ on the next run.

    What it gives is stored and compared with later runs, and most such values are ordinary words.
    So it takes only a whole value, in its own case.
    """

    shortest_embedded = 6
    flags = 0
    shortest = 3

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._names = {value: name for name, value in variables.items() if len(value) >= self.shortest}
        super().__init__(self._names)

    def _remains(self) -> list[str]:
        return []

    def _replacement(self, found: re.Match[str]) -> str:
        return "{{" + self._names[self.values[(found.lastindex or 1) - 1]] + "}}"

    def _mask_shortened(self, text: str) -> str:
        return text


@lru_cache(maxsize=64)
def _any_of(values: tuple[str, ...], shortest_embedded: int, flags: int) -> re.Pattern[str]:
    patterns = []
    for value in values:
        pattern = "".join(map(_any_spelling, value))
        # The empty group says which value it was. One around the pattern would slow the search severalfold.
        patterns.append(f"{pattern}()" if len(value) >= shortest_embedded else rf"(?<!\w){pattern}(?!\w)()")
    return re.compile("|".join(patterns), flags)


@cache
def _any_spelling(char: str) -> str:
    """URLs, JSON, HTML and Python's repr each escape other characters, and may be nested in one another."""
    if char.isascii() and char.isalnum():
        return char
    escapes = {json.dumps(char)[1:-1], repr(char)[1:-1], repr(char.encode())[2:-1], f"\\{char}"}
    escapes.add(f"\\u{ord(char):04x}")
    plain = {char, quote_plus(char), html.escape(char), "".join(f"%{byte:02X}" for byte in char.encode())}
    plain.add(f"&#{ord(char)};")
    nested = (re.escape(escape).replace("\\\\", "\\\\{1,8}") for escape in sorted(escapes))
    return f"(?:{'|'.join([*nested, *map(re.escape, sorted(plain, key=len, reverse=True))])})"
