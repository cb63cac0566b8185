"""Scraps of what applications do that draw everything by script, with steps that hold or must fail."""
# ruff: noqa: E501, F811

import threading
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.steps import failing, play, scraps  # noqa: F401

SPLASH = """<main id=m></main><div id=splash style="position:absolute;inset:0;background:#fff"><svg width=50 height=50></svg></div>
<script>const began = Date.now(); setInterval(() => { if (Date.now() - began > 2500 && window.splash) { splash.remove(); m.textContent = 'alice'; onkeydown = () => m.append(' pressed') } }, 50)</script>"""
STUCK = '<h1>Files</h1><div class=splash style="position:fixed;inset:0;background:#fff"></div>'
LATE_SCRIPTS = """<svg width=50 height=50></svg><script>const next = n => n ? fetch(`/slow-report?${n}`).then(() => next(n - 1)) : document.body.append('alice'); next(4)</script>"""
MENUS = """<ul role=menubar><li role=menuitem onclick="f.hidden = false"><div></div><div>File</div></ul><button onclick="say('toolbar')">Rename</button>
<div id=f hidden style="position:absolute;background:#fff" onclick="if (!event.target.closest('[aria-haspopup]')) f.hidden = s.hidden = true"><ul role=menu>
<li role=menuitem aria-haspopup=true onmousemove="s.hidden = false"><div>New</div><li role=menuitem onclick="say('renaming')"><div>Rename…</div><div class=item-shortcut>F2</div>
<li role=menuitem aria-disabled=true><div>Paste</div><div class=item-shortcut>Ctrl+V</div></ul></div>
<div id=s hidden style="position:absolute;left:200px"><ul role=menu><li role=menuitem onclick="say('made')">Text File</ul></div><p id=out></p><script>const say = text => out.textContent = text</script>"""
FILES = """<div role=region aria-label="File Browser Section"><ul id=u style=user-select:none></ul></div><div>notes.txt</div><button onclick="ask.style.display = 'flex'">Delete</button><p id=out></p>
<dialog id=ask style="position:absolute;inset:0;width:100%;height:100%;padding:0;border:0;background:#0005"><button title=Delete onclick="ask.style.display = ''; fetch('/slow-report').then(() => fetch('/slow-report?2')).then(() => u.firstChild.remove())">🗑</button></dialog>
<script>for (const name of ['notes.txt', 'old-data.csv', 'a-1.txt']) { const item = u.appendChild(document.createElement('li')); item.tabIndex = -1; item.innerHTML = `<span>${name}</span> <span>now</span>`;
item.ondblclick = () => out.textContent = 'opened';
item.onkeydown = ({key, target}) => { if (key == 'F2') { item.innerHTML = `<input value=${name}>`; item.firstChild.select(); item.firstChild.focus() } if (key == 'Enter') item.textContent = target.value } }</script>"""
COMPONENTS = """<x-button title="Insert a row (B)" onclick="out.textContent = 'inserted'"><svg width=9 height=9></svg></x-button><x-button title="Stop (Ctrl+.)" disabled><svg width=9 height=9></svg></x-button>
<x-button title=Upload onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { out.textContent = this.files[0].name }}).click()"><svg width=9 height=9></svg></x-button>
<div title=Undo aria-disabled=true style="width:20px;height:20px"></div><label for=q>Filter</label><x-field id=q></x-field><p id=out></p>
<button onclick="t.shadowRoot.innerHTML = '<div role=alert>Stored</div>'">Store</button><button>Idle</button><x-toasts id=t></x-toasts>
<button onclick="t.shadowRoot.innerHTML = '<div role=alert>Refused</div>'; setTimeout(() => t.shadowRoot.innerHTML = '', 250)">Send</button>
<script>const define = (name, html) => customElements.define(name, class extends HTMLElement { connectedCallback() { this.attachShadow({mode: 'open'}).innerHTML = html(this) } });
define('x-button', host => `<button ${host.hasAttribute('disabled') ? 'disabled' : ''}><slot></slot></button>`); define('x-field', () => '<div><input></div>'); define('x-toasts', () => '')</script>"""
TABS = """<ul role=tablist><li role=tab title="Path: /a.txt"><div>a.txt</div><div title="Close a.txt" style="width:9px;height:9px" onclick="setTimeout(() => parentNode.remove(), 400)"></div><li role=tab>Home</ul>"""
EDITOR = """<h1>Sheet</h1><div class=cm-editor><div class=cm-gutters aria-hidden=true>1</div><div class=cm-content contenteditable role=textbox><div class=cm-line>old</div></div></div>
<p id=out></p><script>onkeydown = e => { if (e.ctrlKey && e.key == 's') { out.textContent = 'Written'; return false } }</script>"""
LONG_EDITOR = """<div class=cm-editor><div id=v style="height:150px;overflow:auto"><div class=cm-content contenteditable style="height:1800px;position:relative"></div></div></div>
<script>(v.onscroll = () => v.firstChild.innerHTML = [0, 1, 2, 3, 4, 5].map(i => i + Math.floor(v.scrollTop / 30)).filter(i => i < 60).map(i => `<div class=cm-line style="position:absolute;top:${i * 30}px">line ${i}</div>`).join(''))()</script>"""
TERMINAL = """<h1>Shell</h1><div class=xterm><textarea aria-label="Terminal input" style="position:absolute;opacity:0;width:0;height:0;padding:0;border:0" oninput="out.textContent = 'got ' + value"></textarea><canvas></canvas></div><div id=log><h2>Log</h2><p id=out></p></div>"""
SOCKET = """<p id=out>Idle</p><button onclick="socket.send('run')">Run</button>
<script>const socket = new WebSocket('SOCKET_URL'); socket.onmessage = ({data}) => out.textContent = data</script>"""
NEVER_IDLE = """<p id=a>alice</p><p id=clock></p><button onclick=a.remove()>Delete</button>
<script>fetch('/poll-forever'); setInterval(() => fetch('/report?' + (clock.textContent = Date.now())), 400)</script>"""
FILTER = """<input aria-label=Filter oninput="setTimeout(() => u.innerHTML = '<li>bob', 500)"><ul id=u><li>alice<li>bob</ul>"""
FORM = """<label>Name <input id=n value=Ann></label><button id=p>Pay</button><button id=q disabled>Quit</button>
<button onclick="fetch('/slow-report').then(() => { n.value = ''; p.disabled = true; q.disabled = false; history.pushState(null, '', '/done') })">Save</button>
<button onclick="disabled = true; setTimeout(() => disabled = false, 1900)">Send</button>"""
JOB = "<button onclick=\"setTimeout(() => this.after('Finished'), 2500)\">Start</button>"
SPINNER = """<style>@keyframes turn { to { rotate: 1turn } }</style><h1>Files</h1><div class=spinner id=s style="width:9px;height:9px;animation:turn 1s infinite"></div>
<script>const began = Date.now(); setInterval(() => Date.now() - began > 2500 && window.s?.replaceWith('alice'), 50)</script>"""
BLOB = """<button onclick="Object.assign(document.createElement('a'), {download: 'a.json', target: '_blank', href: window.URL.createObjectURL(new Blob(['[17]']))}).click()">Export</button>"""
FRAME = """<h1>Preview</h1><iframe title=Page srcdoc="<button ondblclick=&quot;this.after(' twice')&quot;>Go</button>"></iframe>"""
# What the server sent is only a placeholder, which a script replaces soon after the page has loaded.
PLACEHOLDER = """<p id=n>No notes</p><script src=/empty.js></script><script>const fill = () => n.textContent = 'Two';
const chain = (step, end = Date.now() + 100) => step(() => Date.now() < end ? chain(step, end) : fill()); onload = () => {}</script>"""
FILLED_BY = [
    "fetch('/slow-report').then(fill)",
    "document.head.append(Object.assign(document.createElement('script'), {src: '/slow-report', onload: fill}))",
    "{ const request = Object.assign(new XMLHttpRequest(), {onload: fill}); request.open('GET', '/slow-report'); request.send() }",
    "import('/slow-report').catch(fill)",
    "location.assign('/slow-notes')",
    "setTimeout(fill, 140)",
    "setInterval(fill, 140)",
    "chain(next => setTimeout(next))",
    "chain(next => requestAnimationFrame(next))",
    "chain(next => requestIdleCallback(next, {timeout: 20}))",
    "chain(next => scheduler.postTask(next))",
    "chain(next => { const {port1, port2} = new MessageChannel(); port1.onmessage = next; port2.postMessage(0) })",
    "chain(next => { onmessage = next; postMessage(0) })",
    "n.animate({color: ['red', 'blue']}, 120).finished.then(fill)",
    "document.fonts.add(new FontFace('late', 'url(/brief-wait)')).load('1em late').then(fill, fill)",
    "Object.assign(new Image(), {src: '/brief-wait', onerror: fill})",
    "chain(next => indexedDB.open('notes').onsuccess = next)",
    "new Worker(window.URL.createObjectURL(new Blob(['postMessage(1)']))).onmessage = fill",
]
# A page may use the browser's names for things of its own.
OWN_NAMES = """<script>var scheduler = 'a'; function caches() { return 'b' } let crypto = 'c'; window.Worker = 'd'; const channel = new MessageChannel();
document.write(scheduler + caches() + crypto + Worker + (channel.constructor === MessageChannel))</script>"""

HOLD = [
    ("alice | expect_text", SPLASH),
    ("page | press | Enter ; pressed | expect_text", SPLASH),
    ("alice | expect_text", SPINNER),
    ("File ; New ; Text File ; made | expect_text", MENUS),
    ("File ; Paste | expect_disabled ; context menu | expect_visible ; Rename ; renaming | expect_text ; context menu | expect_hidden", MENUS),
    ("notes.txt | double_click ; opened | expect_text ; item@File Browser | expect_count | 3", FILES),
    ("notes.txt ; notes.txt | press | f2 ; page | type | b.txt ; focused field | expect_value | b.txt ; page | press | Return ; b.txt | expect_text | File Browser", FILES),
    ("a-1.txt ; page | press | F2 ; a-1.txt | fill | c.txt ; page | press | Enter ; c.txt | expect_visible ; a-1.txt | expect_hidden", FILES),
    ("Delete ; Delete ; notes.txt | expect_no_text | File Browser", FILES),
    ("Insert a row ; inserted | expect_text ; Stop | expect_disabled ; Undo | expect_disabled ; Insert a row button | expect_enabled ; Filter | fill | a", COMPONENTS),
    ("Upload | upload | note.txt ; note.txt | expect_text ; Store ; Stored | expect_text", COMPONENTS),
    ("a.txt tab | expect_visible ; Close a.txt ; a.txt tab | expect_hidden ; tab | expect_count | 1", TABS),
    ("editor | press | Ctrl+S ; Written | expect_text", EDITOR),
    ("terminal | type | ls ; got ls | expect_text ; denied | expect_no_text | Log", TERMINAL.replace("<div id=log>", "<div role=region>")),
    ("Run ; Traceback | expect_text", SOCKET),
    ("Delete ; alice | expect_no_text ; Delete | expect_visible", NEVER_IDLE),
    ("Filter | fill | b ; bob | expect_text", FILTER),
    ("Send ; Send | expect_disabled ; Send | expect_enabled", FORM),
    ("Start ; Finished | expect_text_within | 10 seconds", JOB),
    ("Export ; a.json | expect_download | 17", BLOB),
    ("Go@Page | double_click ; twice | expect_text", FRAME),
    ("abcdtrue | expect_text", OWN_NAMES),
]  # fmt: skip

FAIL = [
    ("alice | expect_no_text", SPLASH, 'The page shows "alice"'),
    ("alice | expect_no_text", LATE_SCRIPTS, 'The page shows "alice"'),
    ("alice | expect_no_text", SPINNER, 'The page shows "alice"'),
    ("Files | expect_text", STUCK, "A loading screen still covers it"),
    ("File > New | expect_visible", MENUS, "Click a menu on one line, and its item on the next."),
    ("File ; Paste | expect_enabled", MENUS, "It is disabled."),
    ("context menu | expect_visible", MENUS, 'Expected "context menu" to be visible'),
    ("Delete ; Delete ; notes.txt | expect_text | File Browser", FILES, 'Expected the text "notes.txt"'),
    ("Delete ; Delete ; notes.txt@File Browser | expect_visible", FILES, 'Expected "notes.txt" to be visible'),
    ("data.csv | expect_text", FILES, "old-data.csv"),
    ("a1.txt | expect_visible", FILES, 'Expected "a1.txt" to be visible'),
    ("Stop | expect_enabled", COMPONENTS, "It is disabled."),
    ("Undo | expect_enabled", COMPONENTS, "It is disabled."),
    ("Store ; Idle ; Stored | expect_text", COMPONENTS, "An earlier action left that message"),
    ("Send ; Refused | expect_no_text", COMPONENTS, 'raised the message "Refused"'),
    ("Close a.txt ; a.txt tab | expect_visible", TABS, 'Expected "a.txt tab" to be visible'),
    ("editor | fill | secret ; secret | expect_no_text", EDITOR, "secret"),
    ("1 | expect_text", EDITOR, 'Expected the text "1"'),
    ("line 50 | expect_no_text", LONG_EDITOR, "line 50"),
    ("denied | expect_no_text", TERMINAL, "paints its content on a canvas"),
    ("Run ; Traceback | expect_no_text", SOCKET, "Traceback"),
    ("Filter | fill | b ; alice | expect_text", FILTER, 'The page shows "bob"'),
    ("Save ; Name | expect_value | Ann", FORM, 'It holds "".'),
    ("Save ; Pay | expect_enabled", FORM, "It is disabled."),
    ("Save ; Quit | expect_disabled", FORM, "It is enabled."),
    ("/?form | open ; Save ; form | expect_url", FORM, "/done"),
    ("Start ; Finished | expect_text_within | 1s", JOB, 'Expected the text "Finished" within 1 s. The page shows "Start"'),
    ("Error | expect_visible", "<h1>Form</h1><div class=error style=height:20px></div>", 'Expected "Error" to be visible'),
    *[("No notes | expect_text", PLACEHOLDER.format(script), 'The page shows "Two"') for script in FILLED_BY],
]  # fmt: skip


@pytest.fixture(scope="module")
def socket_url():
    def compute(connection):
        with suppress(ConnectionClosed):
            for _ in connection:
                connection.send("Busy")
                time.sleep(1.5)
                connection.send("Traceback")

    with serve(compute, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.mark.parametrize(("lines", "html"), HOLD, ids=[case[0] for case in HOLD])
def test_steps_hold(play, socket_url, lines, html):
    # These pages take longer than this, so it is the steps that have to see why.
    expect.set_options(timeout=1000)
    try:
        play(lines, html.replace("SOCKET_URL", socket_url))
    finally:
        expect.set_options(timeout=None)


@pytest.mark.parametrize(("lines", "html", "message"), FAIL, ids=[case[0] for case in FAIL])
def test_no_check_holds_by_accident(play, socket_url, lines, html, message):
    with failing(message, wait_s=1 if html == STUCK else 8):
        play(lines, html.replace("SOCKET_URL", socket_url))
