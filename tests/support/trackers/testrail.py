"""TestRail's API, as its reference describes it: one project with one suite."""

from base64 import b64encode

from tests.support.trackers.server import PAGE_SIZE, TOKEN, Reply, Tracker

CASE_FIELDS = [{"system_name": "custom_automation_id", "is_active": True, "configs": []}]


class TestRail(Tracker):
    __test__ = False
    name, email = "testrail", "qa@example.test"

    def __init__(self):
        super().__init__()
        self.cases, self.sections, self.runs, self.results = [], [], [], []

    @property
    def settings(self):
        return {"TESTRAIL_API_URL": self.url, "TESTRAIL_EMAIL": self.email, "TESTRAIL_TOKEN": TOKEN}

    def add_case(self, title, **fields):
        case = {"id": 101 + len(self.cases), "title": title, "section_id": 1, "suite_id": 1, "is_deleted": 0}
        self.cases.append(case | fields)
        return self.cases[-1]

    def _route(self, call):
        credentials = b64encode(f"{self.email}:{TOKEN}".encode()).decode()
        if call.headers.get("authorization") != f"Basic {credentials}":
            return Reply(401, {"error": "Authentication failed: invalid or missing user/password."})
        method, _, number = next(iter(call.query), "").removeprefix("/api/v2/").partition("/")
        is_api = call.path == "/index.php" and (call.method == "GET") == method.startswith("get_")
        if not is_api or not hasattr(self, f"_{method}"):
            return Reply(404, {"error": f"Unknown method '{method}'"})
        reply = getattr(self, f"_{method}")(call, int(number or 0))
        return reply if isinstance(reply, Reply) else Reply(200, reply)

    def _paged(self, call, name, items):
        offset, method = int(call.query.get("offset", 0)), next(iter(call.query))
        page, following = items[offset : offset + PAGE_SIZE], offset + PAGE_SIZE
        link = f"{method}&limit={PAGE_SIZE}&offset={following}" if following < len(items) else None
        links = {"next": link, "prev": None}
        return {"offset": offset, "limit": PAGE_SIZE, "size": len(page), "_links": links, name: page}

    def _get_projects(self, call, _):
        return self._paged(call, "projects", [self._get_project(call, 1)])

    def _get_project(self, _call, _):
        return {"id": 1, "name": "Shop", "suite_mode": 1}

    def _get_suites(self, _call, _):
        return [{"id": 1, "name": "Master", "project_id": 1}]

    def _get_case_fields(self, _call, _):
        return CASE_FIELDS

    def _get_sections(self, call, _):
        return self._paged(call, "sections", self.sections)

    def _add_section(self, call, _):
        self.sections.append({"id": len(self.sections) + 1, "suite_id": 1, "parent_id": None, **call.body})
        return self.sections[-1]

    def _get_cases(self, call, project_id):
        if project_id != 1:
            return Reply(400, {"error": "Field :project_id is not a valid or accessible project."})
        return self._paged(call, "cases", self.cases)

    def _get_case(self, _call, case_id):
        unknown = Reply(400, {"error": "Field :case_id is not a valid test case."})
        return next((case for case in self.cases if case["id"] == case_id), unknown)

    def _add_case(self, call, section_id):
        return self.add_case(**call.body | {"section_id": section_id})

    def _add_run(self, call, _):
        if set(call.body["case_ids"]) - {case["id"] for case in self.cases}:
            return Reply(400, {"error": "Field :case_ids contains one or more invalid case IDs."})
        number = len(self.runs) + 1
        self.runs.append({"id": number, "url": f"{self.url}/index.php?/runs/view/{number}", **call.body})
        return self.runs[-1]

    def _add_results_for_cases(self, call, run_id):
        results = call.body["results"]
        in_run = self.runs[run_id - 1]["case_ids"]
        if any(each["case_id"] not in in_run or each["status_id"] == 3 for each in results):
            return Reply(400, {"error": "Field :results cannot be used."})
        if any(each.get("elapsed") == "0s" for each in results):
            return Reply(400, {"error": "Field :elapsed is not in a valid time span format."})
        self.results += results
        return [{"id": number, "test_id": each["case_id"], **each} for number, each in enumerate(results, 1)]
