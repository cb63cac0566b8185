import json

from tests.support.pipeline import ROOT
from tests.support.surface import surface


def test_every_released_command_option_route_setting_and_report_field_is_still_offered():
    released = set(json.loads((ROOT / "tests/stored/surface.json").read_bytes()))

    assert {"qagpt verify --prove", "POST /runs", "LLM_PROVIDER", "report.tests.rca.class"} < released
    assert released - surface() == set()
