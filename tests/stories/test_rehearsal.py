"""A prose ticket about a site whose controls the model can't know, through the real state machine."""

import pytest

from qagpt.documents.kinds import Kind
from qagpt.stages.work import Work
from tests.support.desk_app import PASSWORD, serve_desks
from tests.support.rehearsing import SIGN_IN, TICKET, DeskModel
from tests.support.replay import replay


@pytest.fixture
def desks():
    with serve_desks() as site:
        yield site


@pytest.fixture
def model(pipeline):
    script = DeskModel()
    with replay(script) as served:
        pipeline.configure(**served.environment)
        script.requests = served.requests
        yield script


@pytest.fixture
def start(pipeline, desks, model):
    return lambda text=TICKET, **more: pipeline.start(text, base_url=desks.url, sign_in=SIGN_IN, **more)


def work_of(driven):
    return Work.at_checkpoint(driven.services, driven.run)


def findings(driven):
    gate = driven.gate
    return work_of(driven).objects.evaluation(Kind(gate.name), gate.version).get().findings


def turns(model):
    return [call for call in model.requests if call.label.startswith("rehearse/")]


def test_the_tests_pass_at_the_first_try_on_the_locators_of_the_walk(start, desks, model):
    driven = start().approve_until(Kind.CODE_PLAN)
    print(*(call.prompt for call in turns(model)[-2:]))

    assert [walk.outcome for walk in work_of(driven).rehearsal.walks] == ["reached", "reached"]
    assert list(desks.rows.values()) == [["Stand-up", "Atrium"]]
    assert 'Nothing that fits the action is called "Book a desk". There is: "Claim a spot"' in (
        turns(model)[1].prompt
    )
    driven.approve_until(Kind.CODE)
    print(driven.draft["tests/test_desks.py"], findings(driven))
    assert findings(driven) == []
    assert (
        'filter(has_text=f"Trip {unique}").get_by_role("button", name="Options")'
        in (driven.draft["tests/test_desks.py"])
    )
    assert [test.verdict for test in driven.finish().tests] == ["pass", "pass"]
    assert not any(PASSWORD in call.prompt or desks.url in call.prompt for call in model.requests)
