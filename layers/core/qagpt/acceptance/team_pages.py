"""The team's own page objects, as far as a step can use them."""

import re
from dataclasses import dataclass

from qagpt.documents.checks.existing import essence

# By a verb's kind of element: the roles that it acts on, and how an attribute's name may end.
_FITS = {
    "field": ({"textbox", "searchbox", "spinbutton", "label"}, "input|field|box|textbox"),
    "clickable": ({"button", "link", "tab", "menuitem"}, "button|btn|link|tab"),
    "box": ({"checkbox", "radio", "label"}, "checkbox|box|radio"),
    "list": ({"combobox", "listbox", "label"}, "select|dropdown|list"),
}
_FITS |= {"value": _FITS["field"], "ticked": _FITS["box"]}


@dataclass(frozen=True)
class TeamElement:
    attribute: str
    # What its locator asks for. Both are empty for a selector, and the role is "label" for a field's label.
    role: str = ""
    name: str = ""


@dataclass(frozen=True)
class TeamPage:
    """A class that is made from a page alone, and holds locators."""

    name: str
    module: str
    path: str
    routes: tuple[str, ...]
    elements: tuple[TeamElement, ...]

    def is_at(self, route: str) -> bool:
        if self.routes:
            return route.strip("/") in (each.strip("/") for each in self.routes)
        parts = [part.partition(".")[0] for part in route.split("/") if part not in ("", "*")] or ["home"]
        return essence(self.name) in (essence(_letters("".join(parts))), essence(_letters(parts[-1])))

    def attribute_for(self, name: str, kind: str, is_surely_here: bool) -> str:
        """A selector says nothing of its element, so it is trusted only while this page is surely the one."""
        roles, endings = _FITS.get(kind, (set(), ""))
        wanted = _letters(name)
        found = [each for each in self.elements if each.role in roles and _letters(each.name) == wanted]
        if not found and is_surely_here and roles:
            spelled = re.compile(f"{re.escape(wanted)}({endings})?")
            by_selector = (each for each in self.elements if not each.role)
            found = [each for each in by_selector if spelled.fullmatch(_letters(each.attribute))]
        return found[0].attribute if wanted and len(found) == 1 else ""


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
