from qagpt.nightly import closing, night
from qagpt.nightly.clock import NightRef, tick
from qagpt.services import current_services
from qagpt.stages.finish import error_message
from qagpt.stages.handler import Event, observed
from qagpt.store.records import now


def handler(event: Event, _context: object) -> Event:
    """The scheduler's tick, and each step of a night."""
    services, action = current_services(), event["action"]
    if action == "tick":
        tick(services, now())
        return {}
    item = event.get("item", event)
    ref = NightRef.model_validate(item["night"])
    with observed(services, "night", ref.night_id):
        tonight = night.Tonight.of(services, ref)
        if action == "begin":
            concurrency = services.settings.qagpt_night_concurrency
            return {"night": item["night"], "tickets": night.begin(tonight), "concurrency": concurrency}
        if action == "rerun":
            night.rerun(tonight, item["ticket"], item["task_token"])
        elif action == "record":
            night.record(tonight, item["ticket"], error_message(item.get("error", {})))
        else:
            closing.close(tonight)
    return {}
