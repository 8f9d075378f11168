"""Tune the heuristic's Doctrine by evolution strategies, on the training landscapes and seeds from 1,000,000 up.

python benchmarks/tune_heuristic.py --rounds 300
"""

import argparse

import jax
import numpy as np
import optax

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import Agent
from neuralca_gym.baselines.evaluation import evaluate
from neuralca_gym.baselines.heuristic import TUNED, Doctrine, heuristic

PAIRS = 32  # of opposite trials a round; each pair plays one seed
FIRST_SEED = 1_000_000
SPREAD = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--task", help="a TOML task file")
    arguments = parser.parse_args()

    task = build_world(SUPPRESSION, arguments.task).task
    decide = jax.jit(jax.vmap(lambda vector, weights: heuristic(vector, task.rules, Doctrine(*weights))))
    weights, generator = np.array(TUNED, np.float32), np.random.default_rng(0)
    optimiser = optax.adam(optax.linear_schedule(0.06, 0.005, arguments.rounds))
    moments, returns = optimiser.init(weights), []
    for index in range(arguments.rounds):
        noise = generator.normal(size=(PAIRS, len(weights)))
        trials = weights + SPREAD * np.concatenate([noise, -noise])
        agent = Agent("trials", lambda *_, trials=trials: lambda seen, _: np.asarray(decide(seen["vector"], trials)))
        seeds = list(range(FIRST_SEED + index * PAIRS, FIRST_SEED + (index + 1) * PAIRS))
        plus, minus = evaluate(agent, task, seeds * 2)["return"].reshape(2, PAIRS)
        update, moments = optimiser.update((minus - plus) @ noise / PAIRS, moments)
        weights = weights + np.asarray(update)
        returns.append((plus.mean() + minus.mean()) / 2)
        if (index + 1) % 25 == 0:
            print(f"round {index + 1}: trials return {np.mean(returns[-25:]):.3f}", flush=True)
    print(Doctrine(*(round(float(weight), 2) for weight in weights)))


if __name__ == "__main__":
    main()
