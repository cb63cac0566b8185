import pytest

from qagpt.errors import InputError
from qagpt.files import write_files
from qagpt_cli.pipeline.tickets import given_tickets
from tests.support.ci import ticket

UPLOAD = ticket("Upload", "a").replace("GET /a\n", "POST /a\n\n< ./body.json\n")


def test_a_folder_gives_its_tickets_in_reading_order_and_none_of_its_other_files(tmp_path):
    others = [
        "README.md",
        "body.json",
        ".draft.md",
        "shot.png",
        "out/spec.md",
        "old/spec.md",
        "old/.qagpt/run.json",
    ]
    tickets = {name: ticket("Title", "a") for name in ("t10.md", "t2.TXT", "z/traces.md", "ü b.md")}
    write_files(tmp_path, dict.fromkeys(others, "{}") | tickets | {"upload.md": UPLOAD})

    given = given_tickets([str(tmp_path), str(tmp_path / "t10.md")], "", [tmp_path / "out"])

    assert [one.folder_name for one in given] == ["t2", "t10", "upload", "traces-ticket", "u-b"]
    assert all(one.ticket.title for one in given)


def test_the_second_ticket_with_a_key_is_refused(tmp_path):
    write_files(tmp_path, {"a.md": ticket("SHOP-1 One", "a"), "b.md": ticket("SHOP-1 Two", "b")})

    first, second = given_tickets([str(tmp_path)], "")

    assert first.ticket.title.endswith("One")
    assert "is also that of" in str(second.read)


def test_a_folder_without_tickets_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no ticket"):
        given_tickets([str(tmp_path)], "")
