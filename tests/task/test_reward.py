import numpy as np
import pytest
from handmade import GRASS, WATER, advance, outcome, plain, square, start, task_on

STAND_BY = np.zeros(5, np.int32)
FIRE = square((30, 34), (30, 34))


def episode(task, state, policy=lambda day: STAND_BY):
    """The sum of each reward term, the sum of the rewards, and the last outcome."""
    terms, total = dict.fromkeys(("area", "values", "cost", "escape"), 0.0), 0.0
    while True:
        state, _ = advance(task, state, policy(int(state.day)))
        last = outcome(task, state)
        terms = {name: value + float(last.info[f"reward_{name}"]) for name, value in terms.items()}
        total += float(last.reward)
        if last.terminated or last.truncated:
            return terms, total, last


def homes(*cells):
    values = np.zeros((64, 64), np.float32)
    values[tuple(zip(*cells, strict=True))] = 2
    return values


def test_terms_add_up_to_the_final_losses_of_a_fire_on_an_island():
    island = plain(fuel=np.where(square((22, 42), (22, 42)), GRASS, WATER))
    task = task_on(island, values=homes((19, 30), (18, 30)))  # 90 m and 120 m from the shore
    tanker_once = lambda day: np.array([0, 0, 0, day == 0, 0], np.int32) * 13  # noqa: E731
    terms, total, last = episode(task, start(task, FIRE, dryness=1), tanker_once)
    assert last.terminated and last.info["contained"] and not last.truncated
    assert last.info["burned_ha"] == pytest.approx(400 * 0.09, rel=0.1)
    assert last.info["values_lost"] == 2
    expected = {
        "area": -2000 * float(last.info["burned_ha"]) / 1e6,
        "values": -2 * 5000 / 1e6,
        "cost": -0.053,
        "escape": 0,
    }
    assert terms == pytest.approx(expected, abs=1e-6)
    assert total == pytest.approx(sum(expected.values()), abs=1e-6)


@pytest.mark.parametrize(("perimeter", "wind"), [(FIRE, (0, 0)), (FIRE, (8, 0)), (square((0, 2), (5, 7)), (0, 0))])
def test_an_escape_costs_the_whole_map_however_soon_it_comes(perimeter, wind):
    """So neither steering a fire out nor ending early can beat any episode that keeps it in."""
    task = task_on(plain(), values=homes((60, 2)))
    _, total, last = episode(task, start(task, perimeter, dryness=1, wind=wind))
    assert last.terminated and last.info["escaped"] and not last.info["contained"]
    assert total == pytest.approx(-(64 * 64 * 0.09 * 2000 + 2 * 5000) / 1e6, rel=1e-5)


def test_steering_a_fire_out_loses_to_letting_it_burn_itself_out():
    lake = plain(fuel=np.where(square((2, 62), (2, 62)), GRASS, WATER))
    with_a_way_out = plain(fuel=np.where(square((2, 62), (2, 62)) | square((28, 36), (0, 2)), GRASS, WATER))
    kept, steered = (
        episode(task, start(task, FIRE, dryness=1, wind=(-3, 0))) for task in map(task_on, (lake, with_a_way_out))
    )
    assert steered[2].info["burned_ha"] < kept[2].info["burned_ha"]
    assert steered[1] < kept[1]


def test_the_horizon_truncates():
    task = task_on(plain())
    _, _, last = episode(task, start(task, FIRE, dryness=0.02))
    assert last.truncated and not last.terminated and last.info["day"] == task.rules.horizon_days


def test_ground_without_fuel_ends_at_once_with_nothing_lost():
    task = task_on(plain(fuel=WATER))
    _, total, last = episode(task, start(task, FIRE))
    assert (total, last.info["day"], last.terminated) == (0, 1, True)
