import json
from xml.etree import ElementTree

from qagpt.files import write_files
from tests.support.ci import application, report_in, summary_in, ticket
from tests.support.command import qagpt


def test_a_folder_of_tickets_gets_one_report_and_a_bad_ticket_loses_no_other(tmp_path):
    write_files(
        tmp_path / "tickets",
        {
            "a.md": ticket("SHOP-1 Prices", "prices"),
            "b.md": ticket("Unfinished", "cart").replace("HTTP/1.1 200 OK", ""),
            "more/stock.md": ticket("Stock", "broken"),
        },
    )
    out = tmp_path / "out"
    write_files(out, {"stock/summary.md": "My notes"})

    with application() as app:
        options = ["--out", "out", "--base-url", app.url, "--approve", "all", "--no-prove", "--json"]
        done = qagpt("run", "tickets", *options, cwd=tmp_path)

    assert done.returncode == 2, done.stderr
    report = report_in(out)
    assert json.loads(done.stdout) == report
    assert [(one["key"], one["status"], one["verdict"]) for one in report["tickets"]] == [
        ("SHOP-1", "COMPLETED", "pass"),
        ("b", "REFUSED", None),
        ("stock", "COMPLETED", "fail"),
    ]
    assert "b.md:" in report["tickets"][1]["problem"]
    assert [(test["ticket"], test["verdict"]) for test in report["tests"]] == [
        ("SHOP-1", "pass"),
        ("b", "error"),
        ("stock", "fail"),
    ]
    assert [one["id"].partition("/")[0] for one in report["requirements"]] == ["SHOP-1", "stock"]
    junit = ElementTree.parse(out / "junit.xml").getroot()
    assert [junit.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert len(junit.findall("testsuite")) == 3
    assert (report_in(out / "SHOP-1")["verdict"], report_in(out / "stock")["verdict"]) == ("pass", "fail")
    assert (out / "SHOP-1/spec.md").exists()
    assert "assertion_mismatch" in summary_in(out / "stock")
    assert next(out.glob("stock/.qagpt/replaced/*/summary.md")).read_text(encoding="utf-8") == "My notes"
    assert "status line" in summary_in(out)
    assert 'href="SHOP-1/report.html"' in (out / "report.html").read_text(encoding="utf-8")
