from datetime import UTC, datetime

import pytest

from qagpt.errors import InputError
from qagpt.knowledge.profile_file import read_profile
from qagpt.knowledge.schedule import next_time


def project(tmp_path, text):
    (tmp_path / "qagpt.toml").write_text(f"[projects.SHOP]\n{text}", encoding="utf-8")
    return read_profile(tmp_path / "qagpt.toml").project("SHOP")


@pytest.mark.parametrize("written", ['"02:30"', '"2:30"', "02:30:00", '"30 2 * * *"'])
def test_a_schedule_follows_its_zone_through_the_change_to_summer_time(tmp_path, written):
    shop = project(tmp_path, f'schedule = {written}\ntimezone = "Europe/Berlin"')

    times = [
        next_time(shop.schedule, shop.timezone, datetime(2027, 3, day, 12, tzinfo=UTC))
        for day in (26, 27, 28)
    ]

    assert [f"{time.astimezone(UTC):%d %H:%M}" for time in times] == ["27 01:30", "28 01:00", "29 00:30"]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ('schedule = "every night"', "cron line"),
        ('schedule = "25:00"', "cron line"),
        ('schedule = "0 2 31 2 *"', "cron line"),
        ('timezone = "Berlin"', "Europe/Berlin"),
        ('chat_webhook = "https://chat.example.test/hook"', "is a secret"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, line, remedy):
    with pytest.raises(InputError, match=f"qagpt.toml:2: .*{remedy}"):
        project(tmp_path, line)
