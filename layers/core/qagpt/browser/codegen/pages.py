"""Page objects, and the statements that use them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from urllib.parse import urlsplit

from qagpt.browser.codegen.source import docstring, identifier, import_block, literal, returning, unused
from qagpt.browser.kinds import KINDS
from qagpt.documents.kinds import Files
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import VARIABLE, names_in
from qagpt.runtime import support

SUPPORT = Path(support.__file__).parent
SUFFIXES = {"field": "field", "value": "value", "list": "list", "box": "box", "file": "upload"}
# Each action's statement, and the names that it imports.
STATEMENTS = {
    "open": ("page.goto({target})", []),
    "click": ("{element}.click()", []),
    "double_click": ("{element}.dblclick()", []),
    "check": ("{element}.check()", []),
    "uncheck": ("{element}.uncheck()", []),
    "hover": ("{element}.hover()", []),
    "focus": ("{element}.focus()", []),
    "fill": ("{element}.fill({value})", []),
    "type": ("{element}.press_sequentially({value})", []),
    "press": ("{element}.press({value})", []),
    "upload": ("{element}.set_input_files({value})", []),
    "select": ("choose({element}, {value})", ["choose"]),
    "expect_value": ("expect_value({element}, {value})", ["expect_value"]),
    "expect_populated": ("expect_populated({element}, {value})", ["expect_populated"]),
    "expect_checked": ("expect({element}).to_be_checked()", ["expect"]),
    "expect_unchecked": ("expect({element}).not_to_be_checked()", ["expect"]),
    "expect_url": ("expect(page).to_have_url(containing({target}))", ["expect", "containing"]),
    "expect_text": ("expect(text_on(page, {target}{region})).to_be_visible()", ["expect", "text_on"]),
    "expect_no_text": ("expect_no_text(page, {target}{region})", ["expect_no_text"]),
}
VERDICTS = ("not run", "pass", "healed", "flaky", "fail", "error")


@dataclass(frozen=True)
class Found:
    """How a step's element was found when it ran."""

    # Source to follow "self.page.", or "" for an element that only its name can find. Where the step's
    # target or region holds a variable, the source calls it `name` or `region`.
    code: str = ""
    how: str = ""
    confidence: float = 0.0
    # The source of tabs and disclosures to click first.
    revealed_by: tuple[str, ...] = ()


@dataclass
class _Member:
    name: str
    parameters: list[str]
    locator: str
    found: Found
    verdict: str = VERDICTS[0]

    @property
    def signature(self) -> str:
        parameters = "".join(f", {parameter}: str" for parameter in self.parameters)
        return ("" if parameters else "@property\n") + f"def {self.name}(self{parameters}) -> Locator:"

    @property
    def source(self) -> str:
        how = f"{self.found.how} ({self.found.confidence:.2f})" if self.found.how else "name as its step runs"
        body = [
            docstring(f"Found by {how}. Last verdict: {self.verdict}."),
            returning(self.locator, indentation=8),
        ]
        return f"{self.signature}\n" + indent("\n".join(body), "    ")


@dataclass
class _PageObject:
    module: str
    route: str
    members: dict[tuple[str, ...], _Member] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.module.title().replace("_", "")

    def member(self, step: StepLine, found: Found) -> _Member:
        kind = KINDS[step.action]
        key = (step.target.lower(), step.region.lower(), kind, found.code)
        if key not in self.members:
            taken = {"page", "property", *(member.name for member in self.members.values())}
            parameters = [name for name, text in _named_texts(step).items() if names_in(text)]
            locator = f"self.page.{found.code}" if found.code else _by_name(step, parameters)
            self.members[key] = _Member(unused(_member_name(step), taken), parameters, locator, found)
        return self.members[key]

    @property
    def source(self) -> str:
        imports = {"from playwright.sync_api import Locator", "from playwright.sync_api import Page"}
        if not all(member.found.code for member in self.members.values()):
            imports.add("from .by_name import element")
        methods = ["def __init__(self, page: Page) -> None:\n    self.page = page"]
        methods += [member.source for member in self.members.values()]
        body = indent("\n\n".join([docstring(f"The page at {self.route}"), *methods]), "    ")
        return f"{import_block(imports)}\n\n\nclass {self.name}:\n{body}\n"

    @property
    def signatures(self) -> str:
        methods = ["def __init__(self, page: Page) -> None:", *(m.signature for m in self.members.values())]
        return f"class {self.name}:\n" + indent("".join(f"{method} ...\n" for method in methods), "    ")


class PageObjects:
    """The page objects of a folder of tests. They grow as the cases' steps are compiled."""

    def __init__(self, folder: str, package: str) -> None:
        self.folder, self.package = folder, package
        self._pages: dict[str, _PageObject] = {}

    def case(self, expression: Callable[[str], str], verdict: str = VERDICTS[0]) -> "CaseCode":
        return CaseCode(self, expression, verdict)

    def at(self, route: str) -> _PageObject:
        words = " ".join(part for part in route.split("/") if part != "*")
        name = identifier(re.sub(r"\.(html?|php|aspx?|jsp)$", "", words), "home")
        module = f"{name}_page"
        return self._pages.setdefault(module, _PageObject(module, route))

    def files(self) -> Files:
        support = [SUPPORT / "by_name.py", *sorted(SUPPORT.glob("scripts/*.js"))]
        files = {path.relative_to(SUPPORT).as_posix(): path.read_text(encoding="utf-8") for path in support}
        files["__init__.py"] = '"""Page objects."""\n'
        files |= {f"{page.module}.py": page.source for page in self._pages.values()}
        return {f"{self.folder}/{name}": text for name, text in files.items()}

    def signatures(self) -> str:
        return "\n\n".join(page.signatures for page in self._pages.values())

    def purposes(self) -> dict[str, str]:
        own = {f"{page.module}.py": f"the page object {page.name}" for page in self._pages.values()}
        own |= {"__init__.py": "the package of page objects", "by_name.py": "locators by name"}
        names = {path: path.removeprefix(f"{self.folder}/") for path in self.files()}
        return {path: own.get(name, "matches names inside the browser") for path, name in names.items()}


class CaseCode:
    """The statements of one test or fixture."""

    def __init__(self, pages: PageObjects, expression: Callable[[str], str], verdict: str) -> None:
        self.imports: set[str] = set()
        self._pages, self._expression, self._verdict = pages, expression, verdict
        self._route = "/"
        self._built: set[str] = set()

    def lines(self, step: StepLine, found: Found | None = None, route: str = "") -> list[str]:
        """A step that has run says how its element was found, and on which route."""
        self._route = route_of(step.target) if step.action == "open" else route or self._route
        statement, names = STATEMENTS[step.action]
        for name in names:
            module = "playwright.sync_api" if name == "expect" else f"{self._pages.package}.by_name"
            self.imports.add(f"from {module} import {name}")
        if step.names_element:
            *before, element = self._element(step, found or Found())
            if found and not step.is_assertion:
                before += [f"page.{opener}.click()" for opener in found.revealed_by]
            value = self._expression(step.value) if "{value}" in statement else ""
            return [*before, statement.format(element=element, value=value)]
        region = f", region={self._expression(step.region)}" if step.region else ""
        return [statement.format(target=self._expression(step.target), region=region)]

    def _element(self, step: StepLine, found: Found) -> list[str]:
        """The statement that builds its page object if that is new, then the element's expression."""
        page = self._pages.at(self._route)
        member = page.member(step, found)
        member.verdict = max(member.verdict, self._verdict, key=VERDICTS.index)
        arguments = ", ".join(self._expression(_named_texts(step)[name]) for name in member.parameters)
        element = f"{page.module}.{member.name}" + (arguments and f"({arguments})")
        if page.module in self._built:
            return [element]
        self._built.add(page.module)
        self.imports.add(f"from {self._pages.package}.{page.module} import {page.name}")
        return [f"{page.module} = {page.name}(page)", element]


def route_of(url: str) -> str:
    """A page's path, or a single-page application's, with `*` for each part that names a record."""
    path, _, fragment = re.sub(r"^(\w+:)?//[^/?#]*", "", url).partition("#")
    route = urlsplit("/" + path.lstrip("./")).path
    if fragment.startswith(("/", "!/")):
        route = route.rstrip("/") + fragment.lstrip("!").partition("?")[0]
    is_record = re.compile(r"^\d+$|\d.*\d.*\d|\{\{|=")
    return "/".join("*" if is_record.search(part) else part for part in route.split("/"))


def _named_texts(step: StepLine) -> dict[str, str]:
    return {"name": step.target, "region": step.region}


def _by_name(step: StepLine, parameters: list[str]) -> str:
    name, region = (key if key in parameters else literal(text) for key, text in _named_texts(step).items())
    within = f", region={region}" if step.region else ""
    return f"element(self.page, {name}, {literal(KINDS[step.action])}{within})"


def _member_name(step: StepLine) -> str:
    target, region = (VARIABLE.sub(r" \1 ", text) for text in (step.target, step.region))
    name = identifier(target, "control")
    suffix = SUFFIXES.get(KINDS[step.action], "")
    if suffix and not name.endswith((suffix, "input")):
        name = f"{name}_{suffix}"
    return f"{name}_in_{identifier(region, 'row')}" if region else name
