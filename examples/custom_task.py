"""A task of your own: four crews and no aircraft, in a reward that also counts every day of smoke."""

import gymnasium as gym

import neuralca_gym
from neuralca_gym.baselines.heuristic import heuristic


class Smoke(gym.Wrapper):
    def step(self, action):
        observation, _, terminated, truncated, info = self.env.step(action)
        reward = info["reward_area"] + 3 * info["reward_values"] + info["reward_cost"] + info["reward_escape"] - 0.02
        return observation, reward, terminated, truncated, info


env = Smoke(gym.make(neuralca_gym.SUPPRESSION, crews={"count": 4}, tankers={"count": 0}, helicopters={"count": 0}))
observation, info = env.reset(seed=0)
total, ended = 0.0, False
while not ended:
    observation, reward, terminated, truncated, info = env.step(heuristic(observation["vector"], env.unwrapped.rules))
    total, ended = total + reward, terminated or truncated
print(f"Return {total:.2f} after {info['day']} days; contained: {info['contained']}")
