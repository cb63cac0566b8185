"""Each case is a scrap of a page and some steps, which hold or fail with the message given."""
# ruff: noqa: E501, F811

import pytest

from tests.support.steps import failing, play, scraps  # noqa: F401

TOASTS = """<h1>Settings</h1><div id=t {}></div><button onclick="toast('Stored', 60000)">Store</button><button>Idle</button>
<button onclick="toast('Upload refused', 150)">Upload</button><button onclick="toast('Saving…', 400)">Spin</button>
<button onclick="setTimeout(toast, 400, 'Quota reached', 60000)">Later</button>
<script>function toast(text, ms) {{ const d = t.appendChild(document.createElement('div')); d.textContent = text; setTimeout(() => d.remove(), ms) }}</script>"""
STATUS = TOASTS.format("role=status")
DIALOGS = """<p id=n>Summer</p><button onclick="alert('Album is full')">Add</button>
<button onclick="const x = prompt('New name', 'old'); if (x !== null) n.textContent = x">Rename</button>
<button onclick="if (confirm('Remove Summer for good?')) n.remove()">Remove</button>
<button onclick="setTimeout(() => alert('Done at last'), 200)">Slow</button><button>Idle</button>"""
VIRTUAL = """<h1>Stock</h1><div id=v role=list aria-label=Crates style="height:150px;overflow:auto;position:relative"><div style=height:6000px></div></div><p id=out></p>
<script>const draw = () => requestAnimationFrame(() => { const first = Math.floor(v.scrollTop / 30); v.firstChild.innerHTML = [0, 1, 2, 3, 4, 5, 6].map(i => i + first).filter(i => i < 60).map(i =>
`<div role=listitem style="position:absolute;top:${i * 30}px">Crate ${i + 1} <button onclick="out.textContent = 'Took ${i + 1}'">Take</button></div>`).join('') });
v.firstChild.style.height = '1800px'; v.onscroll = draw; draw()</script>"""
FEED = """<ul id=u></ul><script>let n = 0; const more = () => { if (n < 90) for (let i = 0; i < 30; i++) u.insertAdjacentHTML('beforeend', `<li style=height:50px>Post ${++n}`) };
more(); onscroll = () => { if (innerHeight + scrollY > document.body.offsetHeight - 9) fetch('/report').then(more) }</script>"""
TABS = "<title>Home</title><p>Invoice</p><a href=/slow-report target=_blank>Open report</a><button onclick=\"setTimeout(() => window.open('/report'), 200)\">Later</button>"
TABLE = """<table aria-label=Orders><thead><tr><th>Id<th>State<th></thead><tr><td>7<td>Paid<td><button onclick=this.after('first')>Ship</button>
<tr><td>8<td>Unpaid<td><button onclick=this.after('second')>Ship</button></table>"""
PLAIN_LIST = """<label>Country</label><div id=c style=cursor:pointer onclick="l.hidden = false">Choose…</div><p>Norway is cold</p>
<div id=l hidden onclick="c.textContent = event.target.textContent; this.hidden = true"><div>Chile</div><div>Norway</div></div>"""
CLOSED_LISTBOX = """<div role=listbox aria-label=Size onclick="o.hidden = !o.hidden"><span id=s>Any</span>
<div id=o hidden><div role=option onclick="s.textContent = 'Large it is'">Large</div></div></div>"""
TREE = """<ul role=tree><li role=treeitem onclick="event.stopPropagation(); out.textContent = 'folder'"><span>src</span><ul role=group>
<li role=treeitem onclick="event.stopPropagation(); out.textContent = 'file'" oncontextmenu="m.hidden = false; return false">main.py<li role=treeitem>b<li role=treeitem>c</ul></ul>
<button>Rename</button><ul id=m role=menu hidden style="position:absolute;top:0"><li role=menuitem onclick="out.textContent = 'renaming'">Rename <span>Ctrl+R</span></ul><p id=out></p>"""
BOARD = """<section><h2>To do</h2><div draggable=true id=card>Write</div></section>
<div><h2>Done</h2><div style=height:200px ondragover="return false" ondrop="this.append(card)"></div></div>"""
# As CodeMirror 5, Monaco and Ace do: a hidden field takes the keys, and the text is drawn beside it.
EDITOR = """<label for=q>Query</label><textarea id=q hidden></textarea><div class=CodeMirror><div style="height:0;overflow:hidden"><textarea id=keys></textarea></div>
<div class=CodeMirror-code><span>1</span><pre class=CodeMirror-line id=line>old</pre></div></div>
<script>keys.oninput = () => { line.textContent += keys.value.replace('(', '()'); keys.value = '' }; keys.onkeydown = e => { if (e.ctrlKey) line.textContent = '' };
keys.onpaste = e => { line.textContent = e.clipboardData.getData('text/plain'); return false }</script>"""
DOWNLOAD = "<a download=report-7.csv href='data:text/csv,name%0Aalice'>Export</a><button>Idle</button>"
STATES = "<button disabled>Pay</button><button>Quit</button><a href=# class='btn disabled'>Next</a>"
ORDER = "<p>Order number: <b>A-17</b></p><dl><dt>Total<dd>9.50</dl><label>Code <input></label>"

HOLD = [
    ("Store ; Stored | expect_text ; Store ; Stored | expect_text", STATUS),
    ("Store ; Idle ; Stored | expect_visible", STATUS),
    ("Spin ; Saving | expect_no_text", STATUS),
    ("Upload ; Upload refused | expect_hidden", STATUS),
    ("Idle ; Trial ends | expect_text", "<p role=alert>Trial ends soon</p><button>Idle</button>"),
    ("Check ; Name | fill | a ; Required | expect_text", "<form><input aria-label=Name><p role=alert id=e></p><button type=button onclick=\"e.textContent = 'Required'\">Check</button></form>"),
    ("Delete ; alice | expect_no_text", "<p id=a>alice</p><button onclick='setTimeout(() => a.remove(), 400)'>Delete</button>"),
    ("Paid | expect_no_text ; Unpa | expect_text ; 完了 | expect_text", "<p>Unpaid</p><p>保存完了</p>"),
    ("Paid | expect_text", "<span>Status</span><span>Paid</span>"),
    ("Go ; alice | expect_no_text", "<p id=a>alice</p><button onclick=a.remove()>Go</button><script>fetch('/crash')</script>"),
    ("Add ; Album is full | expect_text ; OK ; Album is full | expect_no_text", DIALOGS),
    ("Add ; Idle ; Album is full | expect_no_text", DIALOGS),
    ("Rename ; New name | fill | Autumn ; OK ; Autumn | expect_text", DIALOGS),
    ("Remove ; for good | expect_text | dialog ; Cancel ; Summer | expect_exact_text ; Remove ; Summer | expect_no_text", DIALOGS),
    ("Slow ; Done at last | expect_text", DIALOGS),
    ("Remove ; Cancel ; Kept | expect_text", "<button onclick=d.showModal()>Remove</button><dialog id=d><button onclick=\"d.close(); d.after('Kept')\">Cancel</button></dialog>"),
    ("Take@Crate 50 ; Took 50 | expect_text ; Crate 3 | expect_text | Crates ; Crate 61 | expect_no_text ; item@Crates | expect_count | 60", VIRTUAL),
    ("Post 80 | expect_text", FEED),
    ("Open report ; Traceback | expect_text ; /slow-report | expect_url ; Home | switch_tab ; Invoice | expect_text", TABS),
    ("Later ; Traceback | expect_text ; Close ; Invoice | expect_text", TABS),
    ("/report | open ; | back ; Invoice | expect_text ; | reload ; Invoice | expect_visible", TABS),
    ("rows@Orders | expect_count | 2 ; Paid | expect_count | 1 ; Ship button | expect_count | 2 ; Ship (2nd) ; second | expect_text", TABLE),
    ("State@8 | remember | state ; {{state}} | expect_exact_text | row (last)", TABLE),
    ("Order number | remember | id ; Total | remember | sum ; Code | fill | {{id}}/{{sum}} ; Code | expect_value | A-17/9.50", ORDER),
    ("Country | select | Norway ; Country | expect_value | Norway", PLAIN_LIST),
    ("Size | select | Large ; Large it is | expect_text", CLOSED_LISTBOX),
    ("src ; folder | expect_text ; main.py | right_click ; Rename ; renaming | expect_text", TREE),
    ("Write | drag | Done ; Write | expect_text | Done", BOARD),
    ("Query | fill | count(*) ; editor | expect_value | count(*)", EDITOR),
    ("Notes | fill | New ; Notes | expect_value | New", "<div contenteditable aria-label=Notes><p>Old</p></div>"),
    ("Due | fill | 25/12/2026 ; Due | expect_value | 2026-12-25 ; Due | type | March 5th, 2027 ; Due | expect_value | 5 Mar 2027", "<label>Due <input type=date></label>"),
    ("Code | fill | ABCDEF ; Code | expect_value | ABCD", "<input aria-label=Code maxlength=4>"),
    ("Take@Crate 40 ; Took 40 | expect_text", VIRTUAL.replace("overflow:auto", "overflow:hidden")),
    ("Find | fill | a ; Find | press | Enter ; 3 results | expect_text", "<input aria-label=Find oninput=\"n.textContent = '3 results'\"><p role=status id=n></p>"),
    ("Find | fill | ab ; Filtered by ab | expect_text", "<input aria-label=Find onkeyup=\"n.textContent = 'Filtered by ' + value\"><p id=n></p>"),
    ("Pump | double_click ; Editing | expect_text", "<svg><g ondblclick=\"document.body.append('Editing')\"><rect width=90 height=40 fill=tan /><text x=9 y=25 pointer-events=none>Pump</text></g></svg>"),
    ("Export ; Sent | expect_text", "<li><a href=# id=bars style='padding:9px;border:solid'></a><ul><li><a href=# onclick=\"document.body.append('Sent')\">Export <span>ctrl-e</span></a></ul>"),
    ("At | fill | 2:30 PM ; At | expect_value | 14:30", "<label>At <input type=time></label>"),
    ("Card | fill | 41112222", "<input aria-label=Card oninput=\"value = value.replace(/(\\d{4})(?=\\d)/g, '$1 ')\">"),
    ("Card | fill | 4111", "<iframe sandbox=allow-scripts srcdoc='<input aria-label=Card>'></iframe><script>onload = () => {}</script>"),
    ("Export ; report-*.csv | expect_download | alice", DOWNLOAD),
    ("Attach | upload | note.txt ; note.txt | expect_text", "<button onclick=\"const f = document.createElement('input'); f.type = 'file'; f.onchange = () => this.after(f.files[0].name); f.click()\">Attach</button><p>"),
    ("Drop files here | upload | note.txt ; note.txt | expect_text", "<div ondragover='return false' ondrop='this.after(event.dataTransfer.files[0].name); return false'>Drop files here</div>"),
    ("Pay | expect_disabled ; Quit | expect_enabled ; Next | expect_disabled ; Pay button | expect_visible ; Refund | expect_hidden", STATES),
    ("page | press | Escape ; Closed | expect_text", "<p>Open</p><script>onkeydown = () => document.body.append('Closed')</script>"),
    ("Sign In button ; sent | expect_text", "<a href=/ style=background:#ccc>Sign In</a><button onclick=\"this.after(' sent')\">Sign In</button>"),
    ("×@Milk ; Milk | expect_no_text", "<style>.x::after{content:'×'}</style><ul><li>Milk <button class=x onclick=parentNode.remove()></button><li>Eggs</ul>"),
]  # fmt: skip

FAIL = [
    ("Delete ; alice | expect_no_text", "<p>alice</p><form action=http://127.0.0.1:1/><button>Delete</button></form>", "the browser shows its own error page"),
    ("alice | expect_no_text", "<h1>People</h1><script>fetch('/crash')</script>", "GET /crash was answered with 500"),
    ("Traceback | expect_no_text", "<h1>Log</h1><script>fetch('/slow-report').then(r => r.text()).then(t => document.body.innerHTML = t)</script>", "Traceback: division by zero"),
    ("alice | expect_no_text", "<div id=app></div>", "The page is blank."),
    ("alice | expect_no_text", "<p>Loading…</p>", "The page is still loading."),
    ("alice | expect_no_text | Basket", "<p>Shop</p>", 'No region, row or card is called "Basket"'),
    ("alice | expect_no_text | Users", "<main><div><h1>Users</h1><button>Add</button></div><table><tr><td>alice</table></main>", 'shows "alice"'),
    ("alice | expect_no_text | Users", "<nav><ul><li><a href=/>Users</a><li><a href=/a>Teams</a></ul></nav><p>alice</p>", "No region"),
    ("page | press | a ; Shop | expect_no_text", "<p>Shop</p>", 'shows "Shop"'),
    ("Error | expect_no_text", "<p>TypeError</p>", "TypeError"),
    ("Open report ; Traceback | expect_no_text", TABS, "Traceback: division by zero"),
    ("Later ; Traceback | expect_no_text", TABS, "Traceback: division by zero"),
    ("Upload ; Upload refused | expect_no_text", STATUS, 'raised the message "Upload refused"'),
    ("Later ; Quota | expect_no_text", TOASTS.format(""), 'raised the message "Quota reached"'),
    ("Store ; Idle ; Stored | expect_text", STATUS, "An earlier action left that message"),
    ("Add ; Album is full | expect_no_text", DIALOGS, 'A native dialog said "Album is full"'),
    ("Add ; Saved | expect_text", DIALOGS, 'A native alert said "Album is full"'),
    ("Remove ; Summer | expect_text", DIALOGS, 'Expected the text "Summer"'),
    ("Crate 50 | expect_no_text", VIRTUAL, "Crate 50"),
    ("Post 80 | expect_no_text", FEED, "Post 80"),
    ("Paid | expect_text", "<p>Invoice: Un<b>paid</b></p><p>Not paid</p>", 'Expected the text "Paid". The page shows "Not paid", "Invoice: Unpaid"'),
    ("500 | expect_text", "<p>1,500 or -500</p>", 'shows "1,500 or -500"'),
    ("Saved | expect_text", "<p style=color:transparent>Saved</p><p style='position:fixed;left:100%;width:99px'>Saved</p>Idle", 'shows "Idle"'),
    ("Notes | fill | Hello ; Hello | expect_text", "<p>Wall</p><div contenteditable aria-label=Notes></div>", "Only an editor that a step typed into has it"),
    ("Total | expect_exact_text", "<p>Total: 5</p>", 'Expected exactly "Total". The page shows "Total: 5"'),
    ("/login?next=/orders | open ; /orders | expect_url", "", 'Expected "/orders" in the address. It is http'),
    ("/users/12 | open ; /users/1 | expect_url", "", "/users/12"),
    ("Send invoice | expect_visible", "<button>Send invoice for approval</button><button>Send invoice<br>to all</button>", 'button "Send invoice for approval"'),
    ("Inbox (3) | expect_visible", "<a href=/>Inbox (5)</a>", 'There is: link "Inbox (5)"'),
    ("Save | expect_hidden", "<button>Save changes</button>", 'Expected "Save" to be hidden. The page shows "Save changes"'),
    ("Pay | expect_enabled", STATES, "Expected the element to be enabled. It is disabled."),
    ("Next | expect_enabled", STATES, "It is disabled."),
    ("Quit | expect_disabled", STATES, "Expected the element to be disabled. It is enabled."),
    ("row@Orders | expect_count | 3", TABLE, 'Expected 3 of "row" in "Orders". There are 2.'),
    ("Code | fill | ABCDEF", "<input aria-label=Code maxlength=4>", 'Expected the field to hold "ABCDEF". It holds "ABCD".'),
    ("Price | type | 1.5", "<input aria-label=Price oninput=\"value = value.replace('.', '')\">", 'It holds "15".'),
    ("Key | fill | hunter22", "<input aria-label=Key type=password maxlength=4>", "hold the 8 characters given. It holds 4."),
    ("Due | fill | 03/04/2026", "<label>Due <input type=date></label>", 'did not take "03/04/2026". Write it as YYYY-MM-DD.'),
    ("Code | expect_value | 7", ORDER, 'Expected the field to hold "7". It holds "".'),
    ("Country | select | Peru", PLAIN_LIST, 'Choosing "Peru" did not find some options. The list has div "'),
    ("Export ; report.pdf | expect_download", DOWNLOAD, 'Expected the download "report.pdf". The page gave "report-7.csv".'),
    ("Export ; report-7.csv | expect_download | bob", DOWNLOAD, 'Expected "bob" in report-7.csv. It holds "name\nalice".'),
    ("Export ; *.csv | expect_download ; Idle ; *.csv | expect_download", DOWNLOAD, "The page gave nothing."),
    ("Quit | upload | note.txt", STATES, "Expected a file chooser or a drop zone."),
    ("Invoice number | remember | id", ORDER, 'Expected one value to remember for "Invoice number".'),
    ("Billing | switch_tab", TABS, 'Expected a tab with "Billing" in its title or URL. The tabs are "Home (http'),
    ("| back", TABS, "Expected an earlier page to go back to."),
    ("Write | drag | To do ; Write | expect_text | Done", BOARD, 'Expected the text "Write" in "Done". The page shows "Done"'),
]  # fmt: skip


@pytest.mark.parametrize(("lines", "html"), HOLD, ids=[case[0] for case in HOLD])
def test_steps_hold(play, lines, html):
    play(lines, html)


@pytest.mark.parametrize(("lines", "html", "message"), FAIL, ids=[case[0] for case in FAIL])
def test_steps_fail_and_say_what_was_there(play, lines, html, message):
    # Only scrolling and replies take time here. What is missing stays missing.
    is_slow = html in (VIRTUAL, FEED, TABS) and "no_text" in lines
    with failing(message, wait_s=5 if is_slow else 0.8):
        play(lines, html)
