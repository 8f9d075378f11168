"""Each resource's effect and limit, on 64 x 64 cells of flat, even fuel with a 16 x 16 fire in the middle."""

import jax
import numpy as np
import pytest
from handmade import CHAPARRAL, GRASS, SLASH, advance, outcome, plain, square, start, task_on, uniform_model
from scipy import ndimage

CREW, SECOND_CREW, DOZER, TANKER, HELICOPTER = range(5)
NORTH, EAST, INDIRECT = 1, 3, 8
FIRE = square((24, 40), (24, 40))
STAND_BY = np.zeros(5, np.int32)


def segment(resource, effort=1.0, east=0.0, north=0.73, angle=0.0):
    """By default along row 14, ten cells north of the fire."""
    action = np.zeros((5, 4), np.float32)
    action[resource] = effort, east, north, angle
    return action.ravel()


def orders(**by_resource):
    names = ("crew", "second_crew", "dozer", "tanker", "helicopter")
    return np.array([by_resource.get(name, 0) for name in names], np.int32)


def after_a_day(task, action, **conditions):
    return jax.device_get(advance(task, start(task, FIRE, **conditions), action)[0])


def segments_on(**ground):
    return task_on(plain(**ground), actions="segments")


@pytest.mark.parametrize(
    ("resource", "fuel", "slope_percent", "chains_an_hour"),
    [
        (CREW, GRASS, 0, 9.5),
        (CREW, CHAPARRAL, 0, 5.0),
        (CREW, GRASS, 60, 9.5 * 0.6),
        (DOZER, SLASH, 0, 15),
        (DOZER, SLASH, 30, 9),
        (DOZER, CHAPARRAL, 50, 11),
        (DOZER, GRASS, 80, 0),
    ],
)
def test_line_is_built_at_the_rate_for_its_fuel_and_slope(resource, fuel, slope_percent, chains_an_hour):
    task = segments_on(fuel=fuel, slope_percent=slope_percent)
    hours = task.rules.crews.hours if resource == CREW else task.rules.dozers.hours
    works = after_a_day(task, segment(resource)).works
    most = chains_an_hour * 20.1 * hours / 30
    assert most - 2 <= works.line[14].sum() == works.line.sum() <= most
    assert not (works.dozer_line if resource == CREW else works.hand_line).any()


def test_half_the_effort_builds_and_costs_half():
    task = segments_on()
    full, half = (after_a_day(task, segment(CREW, effort)) for effort in (1, 0.5))
    assert half.works.line.sum() == pytest.approx(full.works.line.sum() / 2, abs=1)
    assert (full.tally.cost_usd, half.tally.cost_usd) == (12_000, 6_000)


@pytest.mark.parametrize("angle", np.linspace(-1, 1, 13))
def test_a_segment_is_4_connected(angle):
    line = after_a_day(segments_on(), segment(CREW, east=-0.7, north=0.7, angle=angle), dryness=0.01).works.line
    assert line.sum() > 8
    assert ndimage.label(line)[1] == 1


def test_work_on_burned_ground_is_wasted_and_paid_for():
    state = after_a_day(segments_on(fuel=CHAPARRAL), segment(CREW, north=0.02))
    assert not state.works.line.any()
    assert state.tally.cost_usd == 12_000


def test_retardant_covers_400_m_a_load_and_slows_the_fire_without_stopping_it_for_good():
    task = segments_on()
    treated, alone = after_a_day(task, segment(TANKER, north=0.44)), after_a_day(task, np.zeros(20, np.float32))
    assert 38 <= treated.works.retardant[21].sum() == treated.works.retardant.sum() <= 40
    for _ in range(2):
        treated, alone = (advance(task, state, np.zeros(20, np.float32))[0] for state in (treated, alone))
    assert treated.fire.p_fire[:21, 32].sum() < 0.5 * alone.fire.p_fire[:21, 32].sum()
    assert treated.fire.p_fire[21, 32] > 0
    assert treated.works.retardant.sum() >= 38


def test_water_cuts_burning_on_a_limited_area_for_one_day():
    task = segments_on()
    wet = after_a_day(task, segment(HELICOPTER, north=0.02), dryness=1e-4)
    assert 60 <= wet.works.water.sum() <= 6 / 0.09
    assert (wet.fire.burning[31, 32], wet.fire.burning[25, 32]) == pytest.approx((0.1, 1), abs=1e-3)
    assert not advance(task, wet, np.zeros(20, np.float32))[0].works.water.any()


def test_direct_line_hugs_the_fire_and_indirect_line_stands_off():
    works = after_a_day(task_on(plain()), orders(dozer=NORTH, crew=EAST + INDIRECT)).works
    assert set(np.nonzero(works.dozer_line)[0]) == {23}
    assert set(np.nonzero(works.hand_line)[1]) == {39 + 8}


def test_a_second_crew_goes_on_where_the_first_stopped():
    task, order = task_on(plain(fuel=CHAPARRAL)), EAST + INDIRECT
    one, two = (
        after_a_day(task, action).works.line.sum()
        for action in (orders(crew=order), orders(crew=order, second_crew=order))
    )
    assert two == 2 * one > 0


def test_crews_cannot_work_a_hot_edge_until_water_cools_it_but_a_dozer_can():
    # Three burning neighbours give 18,000 x 1.6 x 15 x 30 / 1728 x 0.06 x 2 = 900 kW/m; crews hold 386, dozers 1,740.
    task = task_on(plain(fuel=CHAPARRAL))
    built = [
        after_a_day(task, action, dryness=2).works
        for action in (orders(crew=NORTH), orders(crew=NORTH, helicopter=NORTH), orders(dozer=NORTH))
    ]
    assert [works.line[23, 32] + works.breached[23, 32] for works in built] == [0, 1, 1]  # built, if later outflanked


def fenced(task, layer, **conditions):
    """The fire inside a closed line, four cells out."""
    state, ring = start(task, FIRE, **conditions), square((19, 45), (19, 45)) & ~square((20, 44), (20, 44))
    return state._replace(works=state.works._replace(**{layer: ring.astype(np.float32)}))


def run_out(task, state):
    for _ in range(task.rules.horizon_days):
        state, _ = advance(task, state, STAND_BY)
    return state


def test_a_closed_unbreached_line_holds_for_the_whole_episode():
    task = task_on(plain())
    state = run_out(task, fenced(task, "hand_line", dryness=0.5, wind=(4, 4)))
    np.testing.assert_array_equal(state.fire.p_fire > 0, square((20, 44), (20, 44)))
    assert outcome(task, state).info["contained"]


def test_fire_too_intense_for_hand_line_overruns_it_but_not_dozer_line():
    task = task_on(plain(fuel=CHAPARRAL))
    hand, dozer = (run_out(task, fenced(task, layer, dryness=2)) for layer in ("hand_line", "dozer_line"))
    assert hand.works.breached.any() and hand.tally.escaped
    assert not dozer.works.breached.any() and not dozer.tally.escaped


def test_lines_are_breached_by_chance_in_proportion_to_the_strain():
    task = task_on(plain(fuel=CHAPARRAL), uniform_model(0.04), incident={"breach_chance": 0.2})
    breaches = [
        advance(task, fenced(task, "dozer_line", dryness=1, seed=seed), STAND_BY)[0].works.breached.sum()
        for seed in range(40)
    ]
    # The 100 cells of line have 284 neighbours inside, each giving 300 kW/m.
    assert np.mean(breaches) == pytest.approx(0.2 * 284 * 300 / 1740, rel=0.15)


def test_embers_jump_a_closed_line():
    task = task_on(plain(), uniform_model(ember_rate=50, ember_distance_m=450))
    state = run_out(task, fenced(task, "dozer_line", dryness=0.5, wind=(5, 0)))
    assert not state.works.breached.any()
    assert state.fire.p_fire[:, 46:].sum() > 100


def test_gradients_reach_relaxed_segments_and_improve_them():
    task = task_on(plain(), actions="segments", relaxed=True)
    state = start(task, FIRE, dryness=1)

    @jax.jit
    @jax.value_and_grad
    def burned(action):
        return advance(task, state, action)[0].tally.burned_ha

    action = segment(CREW, effort=0.6, north=0.55, angle=0.1)
    before, gradient = burned(action)
    assert np.isfinite(gradient).all()
    assert gradient[0] < 0 < gradient[2]  # work longer, and nearer to the fire
    assert burned(action - 0.05 * np.sign(gradient))[0] < before
