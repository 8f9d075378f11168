"""The tables of speed.py. Each section yields its heading row, then a row for each measurement."""

import itertools
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import gymnasium as gym
import jax
import numpy as np
from tables import Rows
from yardsticks import first_fire, literal_day, literal_gradient, pytorchfire_day, seconds_per_call

from neuralca_gym import HISTORICAL, SUPPRESSION, make_jax, make_sb3_vec
from neuralca_gym.calibration.examples import cut_examples
from neuralca_gym.calibration.prior import cut_patches
from neuralca_gym.calibration.recipes import calibrate, preset
from neuralca_gym.calibration.stages import ForecastStage
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_fire, write_landscape
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.six_fires import PAPER_CROPS
from neuralca_gym.forecast.experiment import paper_crop
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import load_model
from neuralca_gym.task.actions import CHOICES

GPU_BATCH_CELLS = 4096 * 128 * 128
CPU_BATCH_CELLS = 64 * 512 * 512
SINGLE_DAYS = 200
WARM_UP_DAYS = 62  # two whole episodes, which compile the window sizes that a fire passes through


def beside_yardsticks(seconds: float, shape: tuple[int, int], arguments: Namespace, batch: int = 1) -> list[str]:
    others = pytorchfire_day(shape, arguments.seconds), literal_day(shape, arguments.seconds, batch)
    return [f"{seconds * 1e3:.3g}", *(f"{other / seconds:,.0f}x ({other * 1e3:,.3g} ms)" for other in others)]


def random_actions(*batch: int) -> Iterator[np.ndarray]:
    return itertools.cycle(np.random.default_rng(0).integers(CHOICES, size=(101, *batch, 5), dtype=np.int32))


def single_step(settings: dict, seconds: float) -> float:
    """The same episodes each time, so that the first pass compiles every window size that they need."""
    env = gym.make(SUPPRESSION, **settings)

    def play() -> None:
        env.reset(seed=0)
        for action in itertools.islice(random_actions(), SINGLE_DAYS):
            if any(env.step(action)[2:4]):
                env.reset()

    return seconds_per_call(play, seconds) / SINGLE_DAYS


def vector_step(make, count: int, settings: dict, seconds: float) -> float:
    envs, actions = make(SUPPRESSION, count, **settings), random_actions(count)
    envs.reset()
    return seconds_per_call(lambda: envs.step(next(actions)), seconds, WARM_UP_DAYS) / count


def jax_step(count: int, settings: dict, seconds: float) -> float:
    """State and observations stay on the device, as they do in training."""
    env, actions = make_jax(SUPPRESSION, **settings), random_actions(count)
    states, _ = jax.vmap(env.reset)(jax.random.split(jax.random.key(0), count))
    day = jax.jit(lambda env, states, actions: jax.vmap(env.step_and_reset)(states, actions), donate_argnums=1)

    def step() -> np.ndarray:
        nonlocal states
        states, _, reward, *_ = day(env, states, next(actions))
        return np.asarray(reward)

    return seconds_per_call(step, seconds) / count


def steps(arguments: Namespace) -> Rows:
    yield ["ground", "cells a side", "interface", "ms a step", "against PyTorchFire", "against the literal baseline"]
    grounds = [("generated", {})]
    if arguments.data:
        grounds.append(("napa", {"landscape": arguments.data / "landscapes/napa"}))
    on_cpu = jax.default_backend() == "cpu"
    for (name, ground), size in itertools.product(grounds, arguments.sizes):
        if ground and size > 800:
            continue
        settings, shape, seconds = ground | {"size": size}, (size, size), arguments.seconds
        count = min(64, CPU_BATCH_CELLS // size**2) if on_cpu else GPU_BATCH_CELLS // size**2
        # Same-step resets, so that every step counted is a day of fire.
        times = {
            "gym.make": single_step(settings, seconds),
            f"make_vec, {count}": vector_step(gym.make_vec, count, settings | {"autoreset_mode": "SameStep"}, seconds),
            f"make_sb3_vec, {count}": vector_step(make_sb3_vec, count, settings, seconds),
            f"make_jax, {count}": jax_step(count, settings, seconds),
        }
        for interface, taken in times.items():
            batch = 1 if on_cpu or interface == "gym.make" else max(1, count // 16)
            yield [name, str(size), interface, *beside_yardsticks(taken, shape, arguments, batch)]


def scaling(arguments: Namespace) -> Rows:
    """One fire, in one weather, on the middle of one landscape that is cut ever wider."""
    yield ["cells a side", "area", "ms a step", "against the smallest", "ha burned"]
    sides, days, smallest = (128, 405, 1280, 4096), 6, None
    whole, actions = generate_landscape(3, (max(sides),) * 2), random_actions()
    actions = [next(actions) for _ in range(days)]
    for side in sides:
        corner = (max(sides) - side) // 2
        with tempfile.TemporaryDirectory() as scratch:
            write_landscape(Path(scratch, "ground"), whole.crop(corner, corner, side, side))
            env = gym.make(SUPPRESSION, landscape=Path(scratch, "ground"), size=side, incident={"rate_noise": 0})
        options = {
            "perimeter": first_fire((side, side)),
            "weather": {"wind_ms": 2, "wind_from_deg": 270, "dryness": 0.5},
        }
        times = []
        for _ in range(30):
            env.reset(seed=0, options=options)
            start = time.perf_counter()
            info = [env.step(action) for action in actions][-1][-1]
            times.append((time.perf_counter() - start) / days)
        taken = float(np.mean(times[1:]))
        smallest = smallest or taken
        yield [
            str(side),
            f"{(side / sides[0]) ** 2:,.0f}x",
            f"{taken * 1e3:.3g}",
            f"{taken / smallest:.2f}x",
            f"{info['burned_ha']:.0f}",
        ]


def historical(arguments: Namespace) -> Rows:
    yield ["Pier_2017 from observation", "episode", "ms a step", "against PyTorchFire", "against the literal baseline"]
    for start in (0, 9) if arguments.data else ():
        env, actions = gym.make(HISTORICAL, fire=arguments.data / "fires/Pier_2017", start=start), random_actions()
        times = []
        for seed in range(6):
            began, days = time.perf_counter(), 1
            env.reset(seed=seed)
            while not any(env.step(next(actions))[2:4]):
                days += 1
            times.append((time.perf_counter() - began) / days)
        for name, taken in (("first, with compilation", times[0]), ("next five", float(np.mean(times[1:])))):
            yield [str(start), name, *beside_yardsticks(taken, env.unwrapped.world.task.grid, arguments)]


def generated_fire(side: int, days: int = 6) -> Fire:
    landscape, model = generate_landscape(3, (side, side)), load_model()
    start = first_fire(landscape.shape)
    run = simulate(
        model, prepare_ground(model, landscape), ignite(start), [Weather.of(None, min(1, side / 300))] * days
    )
    dates = tuple(date(2020, 8, 1) + timedelta(days=day) for day in range(days + 1))
    return Fire(
        f"generated, {side}", landscape, dates, np.stack([start, *(np.asarray(fire.p_fire) > 0.5 for fire in run)])
    )


def commands(arguments: Namespace) -> Rows:
    """Per simulated day, with the network's pass over the landscape and without writing files."""
    yield ["fire", "job", "ms a day", "against PyTorchFire", "against the literal baseline"]
    fires = [generated_fire(side) for side in arguments.sizes]
    fires += [read_fire(arguments.data / "fires/Pier_2017")] if arguments.data else []
    for fire in fires:
        days, known = (fire.dates[-1] - fire.dates[0]).days, len(fire.dates) // 2
        env = gym.make(HISTORICAL, fire=fire, render_mode="rgb_array")
        env.reset(seed=0)
        jobs = {
            "replay": (partial(forecast, fire, 1, assimilation=False), days),
            "forecast": (partial(forecast, fire, known), (fire.dates[-1] - fire.dates[known - 1]).days),
            "calibration, one epoch": (partial(calibrate, [fire], preset(epochs=1)), days),
            "rendering": (env.render, 1),
        }
        for job, (call, count) in jobs.items():
            yield [
                fire.name,
                job,
                *beside_yardsticks(seconds_per_call(call, 0) / count, fire.landscape.shape, arguments),
            ]


def epoch(arguments: Namespace) -> Rows:
    """The literal baseline is timed on the paper's smallest crop, and scaled to the cells and days of all six."""
    yield ["an epoch on the first ten observations of the six fires", "s", "against the literal baseline"]
    if not arguments.data:
        return
    fires = [read_fire(arguments.data / "fires" / name).first(10) for name in PAPER_CROPS]
    model, recipe = load_model(), preset()
    patches = cut_patches([generate_landscape(0, (256, 256))], model.settings)
    examples = [cut_examples(fire, model.settings) for fire in fires]
    stage = ForecastStage(examples, patches, recipe.epochs, recipe.seed, recipe.learning_rate, recipe.prior_weight)
    state = stage.begin(model)
    ours = seconds_per_call(lambda: [loss for _, loss in stage.epoch(state, 0)], 0)
    crops = sorted(map(paper_crop, fires), key=lambda fire: fire.burned.size)
    literal = literal_gradient(crops[0], arguments.seconds) * sum(fire.burned[1:].size for fire in crops)
    yield ["the default recipe", f"{ours:.1f}", f"{literal / ours:.0f}x ({literal:,.0f} s)"]


def probe(name: str, *sizes: int) -> float:
    script = Path(__file__).with_name("probes.py")
    return float(
        subprocess.run([sys.executable, script, name, *map(str, sizes)], check=True, stdout=subprocess.PIPE).stdout
    )


def startup(arguments: Namespace) -> Rows:
    yield ["cells a side", "s from import to the first step, nothing cached"]
    for size in arguments.sizes:
        yield [str(size), f"{probe('first_step_seconds', size):.1f}"]


def memory(arguments: Namespace) -> Rows:
    yield ["case", "GB of the process's peak memory"]
    yield ["a 4096 x 4096 landscape, 30 steps", f"{probe('large_map_gb'):.2f}"]
    yield ["1,024 environments", f"{probe('large_batch_gb'):.2f}"]
    yield ["growth over 100,000 steps", f"{probe('growth_gb'):.3f}"]
