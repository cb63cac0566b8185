"""One set of secrets, planted wherever a test can meet one, is in nothing that a command writes."""

import base64
import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from qagpt.files import write_files
from tests.support.command import qagpt
from tests.support.faulty_shop import TOKEN, serve_shop
from tests.support.pictures import colour_at

GIVEN = {"QAGPT_VAR_CARD": "card&4471-0093", "QAGPT_VAR_NOTE": "note-5512-zk", "SHOP_NOTE": "env-note-8841"}
LITERAL, IN_URL = "Hunter-2291", "url-token-6120"
SECRETS = [*GIVEN.values(), "4471-0093", LITERAL, IN_URL, TOKEN]
ACCOUNT = """<style>input, select { position: absolute; left: 200px; width: 300px; height: 40px }</style>
    <label>Note <input id=note style=top:100px></label>
    <select aria-label=Card style=top:200px><option>card&amp;4471-0093</select>
    <label>Passcode <input id=code type=password style=top:300px></label>
    <button id=save>Save</button><p>Sum: 31.20</p>
    <script>document.querySelector("button").onclick = async () => {
        const login = await fetch("/login", {method: "POST", body: `pwd=${code.value}`});
        const {access_token} = await login.json();
        await fetch("/echo", {headers: {Authorization: `Bearer ${access_token}`}});
        console.error(access_token, note.value, code.value);
    }</script>"""
PROFILE = '''headers = {X-Visitor = "{{token}}"}
[sign_in]
http = """
POST /login

HTTP/1.1 200 OK

{"access_token": "{{token}}"}
"""
'''
TICKET = """# Account

## Acceptance criteria

- The account shows its sum.
```steps
/account | open
Note | fill | {{note}}
Passcode | fill | {{card}}
Save
Sum: 28.00 | expect_text
```
- Nothing is echoed.
```http
GET /echo

HTTP/1.1 200 OK

{"seen": []}
```
"""
STEPS = f"Note | fill | {{{{note}}}}\nPasscode | fill | {LITERAL}\nSave"
SUITE = f'''REQ_ID,URL,STEPS,EXPECTED
S-1,/account,"{STEPS}\nCard | select | {{{{card}}}}",Sum: 28.00
S-2,/account,"{STEPS}",Sum: 31.20
'''
TESTS = f"""import os
import httpx
from playwright.sync_api import expect

def test_saving(page):
    page.goto("/account")
    page.locator("#code").fill("{LITERAL}")
    page.locator("#save").click()
    expect(page.get_by_text("Sum: 31.20")).to_be_visible()

def test_account(page):
    page.goto("/account?access_token={IN_URL}")
    page.locator("#note").fill(os.environ["SHOP_NOTE"])
    page.locator("#code").fill("{LITERAL}")
    page.get_by_role("button").click()
    expect(page.get_by_text("Sum: 28.00")).to_be_visible(timeout=500)

def test_login(base_url):
    login = httpx.post(f"{{base_url}}/login")
    print(login.text)
    headers = {{"X-Visitor": login.json()["access_token"]}}
    assert httpx.get(f"{{base_url}}/echo", headers=headers).json() == {{}}
"""
COMMANDS = {
    "run": ["run", "ticket.md", "--approve", "all", "--no-prove"],
    "suite": ["suite", "suite.csv", "--timeout", "2", "--memory", "out/memory"],
    "verify": ["verify", "tests", "--env", "SHOP_NOTE", "--memory", "out/memory"],
}


def contents_of(folder):
    for path in folder.rglob("*"):
        if path.suffix == ".zip":
            with ZipFile(BytesIO(path.read_bytes())) as trace:
                yield from ((f"{path.name}/{name}", trace.read(name)) for name in trace.namelist())
        elif path.is_file() and ".qagpt" not in path.parts:
            yield path.name, path.read_bytes()


@pytest.mark.parametrize("command", COMMANDS)
def test_no_secret_is_in_a_report_a_patch_a_memory_a_trace_or_a_screenshot(command, tmp_path, page):
    files = {"qagpt.toml": PROFILE, "ticket.md": TICKET, "suite.csv": SUITE, "tests/test_account.py": TESTS}
    write_files(tmp_path, files)
    pages, out = {"/account": ACCOUNT}, tmp_path / "out"
    with serve_shop(pages) as url:
        arguments = [*COMMANDS[command], "--base-url", url, "--out", "out"]
        done = qagpt(*arguments, cwd=tmp_path, **GIVEN)
        if command == "verify":
            pages["/account"] = ACCOUNT.replace("id=save", "id=keep")
            done = qagpt(*arguments, cwd=tmp_path, **GIVEN)
            assert 'name="Save"' in (out / "heal.patch").read_text(encoding="utf-8")

    assert done.returncode == 1, done.stderr
    written = [*contents_of(out), ("the terminal", (done.stdout + done.stderr).encode())]
    spellings = [
        one for secret in SECRETS for one in (secret.encode(), base64.b64encode(secret.encode())[:12])
    ]
    assert [(name, one) for name, data in written for one in spellings if one in data] == []

    tests = json.loads((out / "verdict.report.json").read_bytes())["tests"]
    [failed] = [test for test in tests if test["traces"]]
    assert (out / failed["traces"][0]).is_file()
    assert failed["rca"]["evidence"]["actual"] == "Sum: 31.20"
    assert "***" in failed["rca"]["evidence"]["console_errors"][0]
    for top in (100, 200, 300):
        red, green, blue = colour_at(page, failed["rca"]["evidence"]["screenshot_jpeg_base64"], 350, top + 20)
        assert min(red, blue) > 200 > 60 > green
