"""Keys as people write them, such as "Ctrl+S" or "Esc", by the names that a browser knows."""

import re

_MODIFIERS = {
    **dict.fromkeys(("ctrl", "control"), "Control"),
    **dict.fromkeys(("cmd", "command", "accel", "mod", "controlormeta"), "ControlOrMeta"),
    **dict.fromkeys(("alt", "option"), "Alt"),
    "shift": "Shift",
    "meta": "Meta",
}
_NAMES = "Enter Escape Tab Space Backspace Delete Insert Home End PageUp PageDown ContextMenu"
_WAYS = {"↑": "Up", "↓": "Down", "←": "Left", "→": "Right"}
_KEYS = {
    **{name.lower(): name for name in [*_NAMES.split(), *(f"F{number}" for number in range(1, 13))]},
    **{
        written.lower(): f"Arrow{way}"
        for sign, way in _WAYS.items()
        for written in (sign, way, f"Arrow{way}", f"{way}Arrow")
    },
    **{"esc": "Escape", "return": "Enter", "del": "Delete", "ins": "Insert", "spacebar": "Space"},
    **{"pgup": "PageUp", "pgdn": "PageDown", "plus": "+", "minus": "-"},
}
_HELD = re.compile(rf"({'|'.join(_MODIFIERS)})(?:\s*[+-]\s*|\s+)(?=\S)", re.IGNORECASE)


def browser_keys(written: str) -> str:
    """What it doesn't know stays as it is."""
    held, key = [], written
    while found := _HELD.match(key):
        held.append(_MODIFIERS[found[1].lower()])
        key = key[found.end() :]
    if held and re.fullmatch("[A-Za-z]", key):
        # A page takes a capital for another key than the one that "Ctrl+S" means.
        key = key.upper() if "Shift" in held else key.lower()
    return "+".join([*held, _KEYS.get(key.lower().replace(" ", ""), key)])
