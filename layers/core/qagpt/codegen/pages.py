"""Page objects, and the statements that use them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import indent

from qagpt.codegen.carried import support_import
from qagpt.codegen.cases import VERDICTS
from qagpt.codegen.function import docstring, step_comment
from qagpt.codegen.naming import short_name
from qagpt.documents.kinds import Files
from qagpt.notation.later_steps import is_answer
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import VARIABLE, names_in, unused
from qagpt.runtime.carried import import_line, support_files
from qagpt.runtime.discovery.found import Found, route_of

SUFFIXES = {
    "field": "field",
    "value": "value",
    "list": "list",
    "box": "box",
    "ticked": "state",
    "file": "upload",
}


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
        body = [docstring(f"Found by {how}. Last verdict: {self.verdict}."), f"return {self.locator}"]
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
        kind = step.verb.kind
        key = (step.target.lower(), step.region.lower(), kind, found.code)
        if key not in self.members:
            taken = {"page", "property", *(member.name for member in self.members.values())}
            parameters = [name for name, text in _named_texts(step).items() if names_in(text)]
            locator = f"self.page.{found.code}" if found.code else _by_name(step, parameters)
            self.members[key] = _Member(unused(_member_name(step), taken), parameters, locator, found)
        return self.members[key]

    @property
    def source(self) -> str:
        imports = "from playwright.sync_api import Locator, Page\n"
        if not all(member.found.code for member in self.members.values()):
            imports += import_line("element", "")
        methods = ["def __init__(self, page: Page) -> None:\n    self.page = page"]
        methods += [member.source for member in self.members.values()]
        body = indent("\n\n".join([docstring(f"The page at {self.route}"), *methods]), "    ")
        return f"{imports}\n\n\nclass {self.name}:\n{body}\n"

    @property
    def signatures(self) -> str:
        methods = ["def __init__(self, page: Page) -> None:", *(m.signature for m in self.members.values())]
        return f"class {self.name}:\n" + indent("".join(f"{method} ...\n" for method in methods), "    ")


class PageObjects:
    """The page objects of a folder of tests. They grow as the cases' steps are compiled."""

    def __init__(self, folder: str, package: str, uploads: str = "") -> None:
        self.folder, self.package, self.uploads = folder, package, uploads
        self._pages: dict[str, _PageObject] = {}

    def case(
        self, expression: Callable[[str], str], verdict: str = VERDICTS[0], bind: Callable[[str], str] = str
    ) -> "CaseCode":
        """`expression` gives the code for a text, and `bind` the code that a variable is assigned to."""
        return CaseCode(self, expression, verdict, bind)

    def at(self, route: str) -> _PageObject:
        words = " ".join(part for part in route.split("/") if part != "*")
        name = short_name(re.sub(r"\.(html?|php|aspx?|jsp)$", "", words), "home")
        module = f"{name}_page"
        return self._pages.setdefault(module, _PageObject(module, route))

    def files(self) -> Files:
        files = support_files() | {"__init__.py": '"""Page objects."""\n'}
        files |= {f"{page.module}.py": page.source for page in self._pages.values()}
        return {f"{self.folder}/{name}": text for name, text in files.items()}

    def signatures(self) -> str:
        return "\n\n".join(page.signatures for page in self._pages.values())

    def purposes(self) -> dict[str, str]:
        own = {f"{page.module}.py": f"the page object {page.name}" for page in self._pages.values()}
        own["__init__.py"] = "the package of page objects"
        names = {path: path.removeprefix(f"{self.folder}/") for path in self.files()}
        return {
            path: own.get(name, "finds elements by name, and acts on them") for path, name in names.items()
        }


class CaseCode:
    """The statements of one test or fixture."""

    def __init__(
        self, pages: PageObjects, expression: Callable[[str], str], verdict: str, bind: Callable[[str], str]
    ) -> None:
        self.imports: set[str] = set()
        self.fixtures: set[str] = set()
        self._pages, self._expression, self._verdict, self._bind = pages, expression, verdict, bind
        self._route = "/"
        self._built: set[str] = set()

    def lines(
        self, step: StepLine, route: str = "", found: Found | None = None, is_lenient: bool = False
    ) -> list[str]:
        """A step that has run says on which route, and how its element was found."""
        verb, before = step.verb, list[str]()
        self._route = route_of(step.target) if verb.target == "url" else route or self._route
        for name in verb.needs:
            line = import_line(name, self._pages.package)
            (self.imports if line else self.fixtures).add(line or name)
        code = {}
        if step.names_element:
            code["element"] = self._element(step, Found() if not found or is_answer(step) else found, before)
        else:
            code[verb.target] = self._expression(step.target)
            code["region"] = step.region and self._expression(step.region)
        if found and not step.is_assertion:
            before += [f"page.{opener}.click()" for opener in found.revealed_by]
        if verb.value == "other":
            code["other"] = self._element(step.other, Found(), before)
        elif verb.takes_number and step.value.isdecimal():
            code[verb.value] = str(int(step.value))
        elif verb.value:
            code[verb.value] = self._bind(step.binds) if step.binds else self._expression(step.value)
        if verb.value == "file" and self._pages.uploads:
            self.imports.add("from pathlib import Path")
            code["file"] = f"Path(__file__).parent / {self._pages.uploads!r} / {code['file']}"
        elif verb.value == "file":
            self.imports.add(support_import("attachment"))
            code["file"] = f"attachment({code['file']})"
        if verb.moves_page:
            self._built.clear()
        return [*before, step_comment(str(step)), verb.source(code.pop("region", ""), is_lenient, **code)]

    def turning_to(self, step: StepLine, page: str, is_blank: bool) -> list[str]:
        """The `as` step. `page` is the code for the role's page."""
        self._built.clear()
        if is_blank:
            self._route = "/"
            self.imports.add(f"from {self._pages.package}.sessions import at_home")
        return [step_comment(str(step)), step.verb.source(role=f"at_home({page})" if is_blank else page)]

    def answering(self, answers: list[bool | str]) -> list[str]:
        """What goes before a step that may raise native dialogs, which later steps answer so."""
        names = {True: "OK", False: "CANCEL"}
        given = [self._expression(one) if isinstance(one, str) else names[one] for one in answers]
        needed = {"answer_dialogs", *(names[one] for one in answers if isinstance(one, bool))}
        self.imports |= {import_line(name, self._pages.package) for name in needed if answers}
        return [f"answer_dialogs(page, {', '.join(given)})"] if answers else []

    def _element(self, step: StepLine, found: Found, before: list[str]) -> str:
        """Its expression. The statement that builds its page object, if that is new, is added to `before`."""
        page = self._pages.at(self._route)
        member = page.member(step, found)
        member.verdict = max(member.verdict, self._verdict, key=VERDICTS.index)
        arguments = ", ".join(self._expression(_named_texts(step)[name]) for name in member.parameters)
        if page.module not in self._built:
            self._built.add(page.module)
            self.imports.add(f"from {self._pages.package}.{page.module} import {page.name}")
            before.append(f"{page.module} = {page.name}(page)")
        return f"{page.module}.{member.name}" + (arguments and f"({arguments})")


def _named_texts(step: StepLine) -> dict[str, str]:
    return {"name": step.target, "region": step.region}


def _by_name(step: StepLine, parameters: list[str]) -> str:
    name, region = (key if key in parameters else repr(text) for key, text in _named_texts(step).items())
    within = f", region={region}" if step.region else ""
    return f"element(self.page, {name}, {step.verb.kind!r}{within})"


def _member_name(step: StepLine) -> str:
    target, region = (VARIABLE.sub(r" \1 ", text) for text in (step.target, step.region))
    name = short_name(target, "control")
    suffix = SUFFIXES.get(step.verb.kind, "")
    if suffix and not name.endswith((suffix, "input")):
        name = f"{name}_{suffix}"
    return f"{name}_in_{short_name(region, 'row')}" if region else name
