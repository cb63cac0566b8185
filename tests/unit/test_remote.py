import httpx
import pytest

from qagpt.errors import InputError
from qagpt_cli.remote import Instance

NOT_OURS = "127.0.0.1:8765 answered 404. Check the address."


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"error": "There is no such run."}', "There is no such run."),
        ('{"error": {"code": 404}}', NOT_OURS),
        ('{"message": "Not found"}', NOT_OURS),
        ('["error"]', NOT_OURS),
        ("null", NOT_OURS),
        ("", NOT_OURS),
    ],
)
def test_another_services_refusal_is_told_as_a_wrong_address(monkeypatch, body, message):
    reply = httpx.Response(404, headers={"Content-Type": "application/json"}, content=body)
    monkeypatch.setattr(httpx, "request", lambda *_, **__: reply)
    with pytest.raises(InputError) as refused:
        Instance("http://127.0.0.1:8765", "key").send("GET", "/runs")
    assert str(refused.value) == message
