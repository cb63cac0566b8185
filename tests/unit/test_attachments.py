from base64 import b64decode

import pytest

from qagpt.attachments import folder_source
from qagpt.errors import InputError
from qagpt.limits import ATTACHMENT_BYTES
from qagpt.runs.preflight import check_ticket
from qagpt.target import Target
from qagpt.ticket import Ticket
from qagpt_cli.submission import ticket_body


def ticket_naming(name):
    return f"- One\n```http\nPOST /a\n\n< {name}\n\nHTTP/1.1 201\n```\n"


@pytest.fixture
def folders(tmp_path):
    files = {"tickets/a.txt": "beside", "repo/a.txt": "hidden by it", "repo/data/b.txt": "in the repository"}
    files |= {"outside.txt": "private", "repo/.env": "KEY=1", "repo/big.bin": "x" * (ATTACHMENT_BYTES + 1)}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "repo" / "link.txt").symlink_to(tmp_path / "outside.txt")
    (tmp_path / "repo" / "alias.txt").symlink_to(tmp_path / "repo" / ".env")
    return tmp_path / "tickets", tmp_path / "repo"


def files_of(text, folders):
    ticket = Ticket(title="T", description=text, file="t.md")
    checked = check_ticket(ticket, Target(), [], False, [folder_source(folder) for folder in folders])
    return {name: b64decode(content).decode() for name, content in checked.files.items()}


def test_a_file_is_found_beside_the_ticket_and_else_in_the_repository(folders):
    steps = "- Two\n```steps\nLog | upload | {{log}}\nOK | expect_text\n```\n| log |\n|-|\n| data\\b.txt |"
    found = files_of(ticket_naming("./a.txt") + steps, folders)
    assert found == {"a.txt": "beside", "data/b.txt": "in the repository"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("./gone.txt", "there is no file ./gone.txt."),
        ("./data", "there is no file ./data."),
        ("link.txt", "there is no file link.txt."),
        ("alias.txt", "there is no file alias.txt."),
        ("../outside.txt", "../outside.txt is hidden, or outside"),
        ("C:\\a.txt", "C:\\a.txt is hidden, or outside"),
        ("./.env", "./.env is hidden, or outside"),
        ("./{{unique}}.txt", "a file's name can't wait for {{unique}}."),
        ("big.bin", "with big.bin, the ticket's files pass the limit of 2 MB."),
    ],
)
def test_any_other_is_refused_before_the_run(folders, name, message):
    with pytest.raises(InputError) as raised:
        files_of(ticket_naming(name), folders)
    assert str(raised.value).startswith(f"t.md:5: {message}")


def test_a_submitted_ticket_takes_along_the_files_that_lie_beside_it(folders):
    path = folders[0] / "t.md"
    path.write_text(ticket_naming("a.txt") + ticket_naming("data/b.txt"))
    assert ticket_body(str(path))["files"] == {"a.txt": "YmVzaWRl"}
