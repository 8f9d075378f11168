"""What would extra effort on a real fire's tenth observation have saved? python examples/what_if.py FIRE [NUMBER]

The answer is the model's, on top of the real firefighting that its calibration holds. It is no finding about the fire.
"""

import sys

import gymnasium as gym
import numpy as np

import neuralca_gym
from neuralca_gym.baselines.heuristic import heuristic

fire, number = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 10
extra = {"crews": {"count": 6, "hours": 8}, "dozers": {"count": 3, "hours": 8}}
env = gym.make(neuralca_gym.HISTORICAL, fire=fire, start=number - 1, **extra)


def final_info(days_of_effort: int) -> dict:
    observation, info = env.reset(seed=0)
    ended = False
    while not ended:
        action = np.asarray(heuristic(observation["vector"], env.unwrapped.rules)) * (info["day"] < days_of_effort)
        observation, _, terminated, truncated, info = env.step(action)
        ended = terminated or truncated
    return info


alone = final_info(0)
print(f"No extra effort: {alone['burned_ha']:,.0f} ha by day {alone['day']}")
for days in (1, 3):
    fought = final_info(days)
    print(f"For {days} day(s): {alone['burned_ha'] - fought['burned_ha']:,.0f} ha saved for ${fought['cost_usd']:,.0f}")
