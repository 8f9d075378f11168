from pathlib import Path

import pytest

from neuralca_gym.errors import InputError
from neuralca_gym.task.config import TaskConfig, load_config

ENVS = Path(__file__).parents[2] / "envs"


def test_keywords_override_the_file_and_paths_are_relative_to_it(tmp_path):
    (tmp_path / "task.toml").write_text('size = 64\nlandscape = "hills"\n[crews]\ncount = 3\nhours = 5\n')
    config = load_config(tmp_path / "task.toml", size=(32, 48), crews={"hours": 1}, model=None)
    assert (config.size, config.crews.count, config.crews.hours) == ((32, 48), 3, 1)
    assert config.landscape == tmp_path / "hills"


def test_a_file_saved_on_windows_in_other_letter_case(tmp_path):
    (tmp_path / "task.toml").write_bytes(b'\xef\xbb\xbfActions = "Segments"\r\n\r\n[CREWS]\r\nCount = 3\r\n')
    assert load_config(tmp_path / "task.toml") == load_config(actions="segments", crews={"count": 3})


def test_the_default_task_file_states_the_defaults():
    assert load_config(ENVS / "default.toml").model_dump() == TaskConfig().model_dump()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"horizon": 3}, "unknown setting 'horizon'. Did you mean 'horizon_days'"),
        ({"dryness": 1}, "Did you mean 'weather.dryness'"),
        ({"crews": {"count": -1}}, "crews.count = -1"),
        ({"weather": {"wind_ms": (5, 2)}}, "lower bound first"),
        ({"reward": {"usd_per_ha": float("nan")}}, "reward.usd_per_ha"),
        ({"size": 100_000}, "size.*above the limit"),
        ({"actions": "pixels"}, "'divisions' or 'segments'"),
        ({"relaxed": True}, "segments"),
        ({"task": "missing.toml"}, "missing.toml: cannot read"),
        ({"task": 5}, "task = 5"),
        ({kind: {"count": 0} for kind in ("crews", "dozers", "tankers", "helicopters")}, "no resources"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        load_config(**settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[crews]\nhours = 2,5", "line 2"),
        ("size = 3", "size = 3"),
        ("Size = 20\nsize = 30", "twice"),
        ("", "no settings"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, message):
    (tmp_path / "task.toml").write_text(text)
    with pytest.raises(InputError, match=f"task.toml.*{message}"):
        load_config(tmp_path / "task.toml")
