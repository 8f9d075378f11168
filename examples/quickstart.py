"""One episode of random orders."""

import gymnasium as gym

import neuralca_gym  # noqa: F401 (registers the environments)

env = gym.make("NeuralCA/Suppression-v0")
observation, info = env.reset(seed=0)
terminated = truncated = False
while not (terminated or truncated):
    observation, reward, terminated, truncated, info = env.step(env.action_space.sample())
    print(f"Day {info['day']}: {info['burned_ha']:.0f} ha burned, ${info['cost_usd']:,.0f} spent, reward {reward:.2f}")
