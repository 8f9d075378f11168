"""Replay a real fire beside what was observed: python examples/replay.py FIRE replay.gif"""

import sys

import gymnasium as gym
import numpy as np

import neuralca_gym
from neuralca_gym.rendering import write_gif

fire, gif = sys.argv[1:]
env = gym.make(neuralca_gym.HISTORICAL, fire=fire, render_mode="rgb_array")
env.reset(seed=0)
stand_by = np.zeros(env.action_space.shape, int)
frames, ended = [env.render()], False
while not ended:
    _, _, terminated, truncated, info = env.step(stand_by)
    frames.append(env.render())
    ended = terminated or truncated
    if "iou" in info:
        print(f"Day {info['day']}: {info['burned_ha']:,.0f} ha, IoU {info['iou']:.2f}")
write_gif(gif, frames)
