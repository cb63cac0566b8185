from dataclasses import replace

import pytest

from qagpt.errors import InputError
from qagpt.notation.mistakes import refuse
from qagpt.notation.outside import absolute_urls, unbound
from qagpt.notation.parsed_ticket import environment_variables, parse_ticket

TICKET = """# Items
## Setup
```http
POST /login
X-Key: {{key}}

HTTP/1.1 200

{"token": "{{token}}"}
```
## Acceptance criteria
- One
```http
POST /items/{{unique}}/{{name}}
Authorization: Bearer {{token}}

HTTP/1.1 201

{"id": {{item_id}}, "at": {{any}}}
```
| name |
|---|
| {{name}} |
## Cleanup
```http
DELETE /items/{{item_id}}?as={{Admin-Key}}
```
"""
WHO = '- One\n```http\nGET /me\n\nHTTP/1.1 200\n\n{"user": "{{user}}"}\n```'


def test_only_what_no_row_or_capture_gives_comes_from_the_environment():
    variables = environment_variables(parse_ticket(TICKET))
    assert {name: use.line for name, use in variables.items()} == {"key": 5, "name": 23, "admin_key": 26}


def test_an_unbound_variable_is_refused_with_its_line():
    ticket = parse_ticket(TICKET, "t.md")
    refuse(unbound(replace(ticket, environment={"QAGPT_VAR_KEY", "QAGPT_VAR_NAME", "QAGPT_VAR_ADMIN_KEY"})))
    with pytest.raises(InputError, match=r"t.md:26: \{\{admin_key\}\} has no value. Set QAGPT_VAR_ADMIN_KEY"):
        refuse(unbound(replace(ticket, environment={"QAGPT_VAR_KEY", "QAGPT_VAR_NAME"})))


def test_a_capture_that_is_never_used_is_refused():
    with pytest.raises(InputError, match=r"t.md:7: \{\{user\}\} captures a value that is never used"):
        parse_ticket(WHO, "t.md", environment={})


def test_a_variable_that_the_environment_sets_is_compared_not_captured():
    environment = {"QAGPT_VAR_USER"}
    assert list(environment_variables(parse_ticket(WHO, environment=environment))) == ["user"]


def test_a_name_may_start_with_a_digit_but_a_number_is_no_name():
    ticket = parse_ticket("- One\n```http\nPUT /{{2fa_code}}\n\nHello {{1}}\n\nHTTP/1.1 200\n```")
    assert list(environment_variables(ticket)) == ["2fa_code"]


def test_any_is_refused_in_a_request():
    with pytest.raises(InputError, match=r"ticket:3: \{\{any\}\} is only for an expected response"):
        parse_ticket("- One\n```http\nGET /{{any}}\n\nHTTP/1.1 200\n```")


def test_absolute_urls_are_listed_wherever_they_stand():
    ticket = parse_ticket(
        "- One\n```http\nGET https://a.test/x\nHTTP/1.1 200\nGET /near?to=https://b.test\nHTTP/1.1 200\n```\n"
        "```steps\n//c.test | open\n{{page}} | open\n```\n| page |\n|-|\n| /near |\n| http://d.test |"
    )
    assert absolute_urls(ticket) == [("https://a.test/x", 3), ("//c.test", 9), ("http://d.test", 15)]
