"""Measurements that need a process of their own: `python benchmarks/probes.py NAME` prints one number."""

import sys
import time
from pathlib import Path

STARTED = time.perf_counter()


def stepping(count: int, steps: int, size: int = 128):
    import gymnasium as gym

    import neuralca_gym

    envs = gym.make_vec(neuralca_gym.SUPPRESSION, count, size=size)
    envs.reset(seed=0)
    for _ in range(steps):
        envs.step(envs.action_space.sample())
    return envs


def peak_gb() -> float:
    """On Linux. `getrusage` would start from the peak of the process that spawned this one."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def first_step_seconds(size: int) -> float:
    stepping(1, 1, size)
    return time.perf_counter() - STARTED


def large_map_gb() -> float:
    stepping(1, 30, size=4096)
    return peak_gb()


def large_batch_gb() -> float:
    stepping(1024, 10)
    return peak_gb()


def growth_gb() -> float:
    envs = stepping(64, 100)
    before = peak_gb()
    for _ in range(100_000 // 64 + 1):
        envs.step(envs.action_space.sample())
    return peak_gb() - before


if __name__ == "__main__":
    print(globals()[sys.argv[1]](*map(int, sys.argv[2:])))
