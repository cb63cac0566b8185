"""A report with one of everything, for the tests of report.html."""

from qagpt.documents.trace import TraceRow
from qagpt.results import CaseResult, Evidence, Fault, Heal, Report, RootCause, Step

PATCH = """\
diff --git a/tests/pages/cart.py b/tests/pages/cart.py
--- a/tests/pages/cart.py
+++ b/tests/pages/cart.py
@@ -11,2 +11,2 @@
     def pay(self):
-        self.page.get_by_role("button", name="Pay").click()
+        self.page.get_by_role("button", name="Pay now").click()
"""
TRACE = [
    TraceRow("FR-001", "The cart MUST show its `total`.", "TC_CART_001", "Total", "The total is shown", ()),
    TraceRow("FR-002", "A shopper MUST be able to pay.", "TC_CART_002", "Pay", "Paying ends the order", ()),
    TraceRow("FR-002", "A shopper MUST be able to pay.", "TC_CART_003", "Declined", "A card is declined", ()),
    TraceRow("FR-003", "An empty cart MUST say so.", "TC_CART_004", "Empty", "The cart is empty", ()),
    TraceRow("NFR-001", "Paying SHOULD take under 2 s.", "", "", "", ()),
]


def case(number, verdict, **fields):
    row = TRACE[number - 1]
    node_id = f"tests/test_cart.py::test_{row.title.lower()}"
    known = {"title": row.scenario, "requirements": [row.requirement], "node_id": node_id, "duration_ms": 840}
    return CaseResult(tc_id=row.case, verdict=verdict, **known | fields)


def mixed_report(screenshot=""):
    evidence = Evidence(
        step="Card declined | expect_text",
        log="AssertionError: Locator expected to be visible",
        screenshot_jpeg_base64=screenshot,
        console_errors=["TypeError: card is undefined"],
        network_errors=["POST /pay 500"],
        sent='POST /pay\nContent-Type: application/json\n\n{"card": "***"}',
        received='HTTP/1.1 500 Internal Server Error\n\n{"error": "no card"}',
        actual="Oops",
    )
    cause = RootCause(
        cause="assertion_mismatch", confidence=0.9, notes='The page says "Oops".', evidence=evidence
    )
    steps = [
        Step(description="Pay now | click", outcome="passed", locator="role=button", duration_ms=52),
        Step(description=evidence.step, outcome="failed", duration_ms=5003),
    ]
    heal = Heal(
        old_locator='get_by_role("button", name="Pay")',
        new_locator='get_by_role("button", name="Pay now")',
        confidence=0.96,
        file="tests/pages/cart.py",
        line=12,
    )
    caught = [Fault(description="the total was altered", outcome="caught")]
    survived = [Fault(description="the last click was left out", outcome="survived")]
    tests = [
        case(1, "pass", proof="proven", faults=caught),
        case(2, "healed", proof="unproven", faults=survived, heals=[heal]),
        case(3, "fail", rca=cause, steps=steps, traces=["traces/declined.zip"]),
        case(4, "not_automated", reason="The ticket gives no example.", node_id="", duration_ms=0),
    ]
    metrics = {"t_exec_ms": 7400, "t_proof_ms": 2100}
    return Report(req_id="SHOP-12", title="Checkout", verdict="fail", tests=tests, metrics=metrics)
