"""Page objects, and the statements that use them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from textwrap import indent

from qagpt.acceptance.team_pages import TeamPage
from qagpt.codegen.carried import support_import
from qagpt.codegen.cases import VERDICTS, InSuite, element_key
from qagpt.codegen.function import docstring, step_comment
from qagpt.codegen.naming import short_name
from qagpt.documents.kinds import Files
from qagpt.notation.steps import StepLine, is_answer
from qagpt.notation.variables import VARIABLE, names_in, unused
from qagpt.runtime.carried import import_line, support_files
from qagpt.runtime.discovery.found import Found, route_of

_NAME = attrgetter("name")
_ROLE = " Its role is "
_NAMED = "Named "
# The steps that don't lead to another page.
_STAYING = ("open", "reload", "fill", "type", "check", "uncheck", "select", "upload", "hover", "focus")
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
    # In a repository's suite: which element it is, in place of how one run found it.
    identity: str = ""

    @property
    def signature(self) -> str:
        parameters = "".join(f", {parameter}: str" for parameter in self.parameters)
        return ("" if parameters else "@property\n") + f"def {self.name}(self{parameters}) -> Locator:"

    @property
    def source(self) -> str:
        how = f"{self.found.how} ({self.found.confidence:.2f})" if self.found.how else "name as its step runs"
        note = docstring(self.identity or f"Found by {how}. Last verdict: {self.verdict}.")
        return f"{self.signature}\n" + indent(f"{note}\nreturn {self.locator}", "    ")


@dataclass
class _PageObject:
    module: str
    route: str
    members: dict[tuple[str, ...], _Member] = field(default_factory=dict)
    # In a repository's suite: the docstring of each member that the page has there.
    kept: dict[str, str] | None = None

    @property
    def name(self) -> str:
        return self.module.title().replace("_", "")

    def member(self, step: StepLine, found: Found) -> _Member:
        key = (*element_key(step), found.code)
        if key not in self.members:
            taken = {"page", "property", *(member.name for member in self.members.values())}
            parameters = [name for name, text in _named_texts(step).items() if names_in(text)]
            locator = f"self.page.{found.code}" if found.code else _by_name(step, parameters)
            identity = "" if self.kept is None else _identity(step, found)
            taken |= {name for name, said in (self.kept or {}).items() if _is_another(said, identity)}
            name = unused(_member_name(step), taken)
            self.members[key] = _Member(name, parameters, locator, found, identity=identity)
        return self.members[key]

    @property
    def source(self) -> str:
        imports = "from playwright.sync_api import Locator, Page\n"
        if not all(member.found.code for member in self.members.values()):
            imports += import_line("element", "")
        methods = ["def __init__(self, page: Page) -> None:\n    self.page = page"]
        members = list(self.members.values())
        methods += [each.source for each in (members if self.kept is None else sorted(members, key=_NAME))]
        body = indent("\n\n".join([docstring(f"The page at {self.route}"), *methods]), "    ")
        return f"{imports}\n\n\nclass {self.name}:\n{body}\n"

    @property
    def signatures(self) -> str:
        methods = ["def __init__(self, page: Page) -> None:", *(m.signature for m in self.members.values())]
        return f"class {self.name}:\n" + indent("".join(f"{method} ...\n" for method in methods), "    ")


@dataclass
class PageObjects:
    """The page objects of a folder of tests. They grow as the cases' steps are compiled."""

    folder: str
    package: str
    uploads: str = ""
    suite: InSuite | None = None
    plain: dict[tuple[str, str, str], Found] = field(default_factory=dict)
    # The team's own page objects that steps have used.
    borrowed: dict[TeamPage, None] = field(default_factory=dict)
    # By module.
    written: dict[str, _PageObject] = field(default_factory=dict)

    def at(self, route: str) -> _PageObject:
        words = " ".join(part for part in route.split("/") if part != "*")
        name = short_name(re.sub(r"\.(html?|php|aspx?|jsp)$", "", words), "home")
        module = f"{name}_page"
        if self.suite and any(_variable_for(page) == module for page in self.suite.team_pages):
            module = f"more_{module}"
        if module not in self.written:
            page = self.written[module] = _PageObject(module, route)
            if self.suite:
                page.kept = {name: said for of, name, said in self.suite.members if of == module}
        return self.written[module]

    def of_team(self, route: str, step: StepLine, is_surely_there: bool) -> tuple[TeamPage, str] | None:
        """The team's page object and its attribute, if it has the step's element."""
        pages = self.suite.team_pages if self.suite and not (step.region or names_in(step.target)) else ()
        for page in (page for page in pages if page.is_at(route)):
            if attribute := page.attribute_for(step.target, step.verb.kind, is_surely_there):
                self.borrowed[page] = None
                return page, attribute
        return None

    def files(self) -> Files:
        files = support_files() | {"__init__.py": '"""Page objects."""\n'}
        files |= {f"{page.module}.py": page.source for page in self.written.values()}
        return {f"{self.folder}/{name}": text for name, text in files.items()}

    def signatures(self) -> str:
        return "\n\n".join(page.signatures for page in self.written.values())

    def purposes(self) -> dict[str, str]:
        own = {f"{page.module}.py": f"the page object {page.name}" for page in self.written.values()}
        own["__init__.py"] = "the package of page objects"
        support = dict.fromkeys(support_files(), "finds elements by name, and acts on them")
        return {f"{self.folder}/{name}": purpose for name, purpose in (support | own).items()}


class CaseCode:
    """The statements of one test or fixture."""

    def __init__(
        self, pages: PageObjects, expression: Callable[[str], str], verdict: str, bind: Callable[[str], str]
    ) -> None:
        """`expression` gives the code for a text, and `bind` the code that a variable is assigned to."""
        self.imports: set[str] = set()
        self.fixtures: set[str] = set()
        self._pages, self._expression, self._verdict, self._bind = pages, expression, verdict, bind
        self._route, self._is_surely_there = "/", False
        self._built: set[str] = set()

    def lines(
        self, step: StepLine, route: str = "", found: Found | None = None, is_lenient: bool = False
    ) -> list[str]:
        """A step that has run says on which route, and how its element was found."""
        verb, before = step.verb, list[str]()
        self._route = route_of(step.target) if verb.target == "url" else route or self._route
        self._is_surely_there |= bool(route) or verb.target == "url"
        if self._pages.suite and step.action == "expect_url" and step.target.startswith("/"):
            self._route, self._is_surely_there = route_of(step.target), True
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
        self._is_surely_there &= step.is_assertion or step.action in _STAYING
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
        if teams_own := self._pages.of_team(self._route, step, self._is_surely_there):
            owner, attribute = teams_own
            self._build(_variable_for(owner), owner.name, owner.module, before)
            return f"{_variable_for(owner)}.{attribute}"
        page = self._pages.at(self._route)
        member = page.member(step, self._pages.plain.get(element_key(step), found))
        member.verdict = max(member.verdict, self._verdict, key=VERDICTS.index)
        arguments = ", ".join(self._expression(_named_texts(step)[name]) for name in member.parameters)
        self._build(page.module, page.name, f"{self._pages.package}.{page.module}", before)
        return f"{page.module}.{member.name}" + (arguments and f"({arguments})")

    def _build(self, variable: str, name: str, module: str, before: list[str]) -> None:
        if variable not in self._built:
            self._built.add(variable)
            self.imports.add(f"from {module} import {name}")
            before.append(f"{variable} = {name}(page)")


def _variable_for(page: TeamPage) -> str:
    return short_name(page.name, "team").removesuffix("_page") + "_page"


def _identity(step: StepLine, found: Found) -> str:
    target, region = (" ".join(VARIABLE.sub("*", text).split()) for text in (step.target, step.region))
    named = f'{_NAMED}"{target}"' + (region and f' in "{region}"') + f", as a {step.verb.kind}."
    roles = re.findall(r'get_by_role\("(\w+)"', found.code)
    return named + (f"{_ROLE}{roles[-1]}." if roles else "")


def _is_another(said: str, identity: str) -> bool:
    """A member whose docstring a person wrote is taken at its name."""
    (name, _, role), (other_name, _, other_role) = (text.partition(_ROLE) for text in (said, identity))
    # A plain locator for the link "Delete" would not find the button "Delete".
    is_other_role = bool(role and other_role) and role != other_role
    return said.startswith(_NAMED) and (name.lower() != other_name.lower() or is_other_role)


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
