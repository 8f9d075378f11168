"""Run by test_sharding.py: three days of four episodes on all devices. Arguments: output, [port, process]."""

import sys
from pathlib import Path

import jax
import numpy as np
from jax.experimental.multihost_utils import process_allgather

import neuralca_gym
from neuralca_gym.adapters.sharding import ShardedEnv

if __name__ == "__main__":
    if len(sys.argv) > 2:
        address = f"127.0.0.1:{sys.argv[2]}"
        jax.distributed.initialize(address, 2, int(sys.argv[3]), coordinator_bind_address=address)
    envs = ShardedEnv.of(neuralca_gym.make_jax(size=48, landscape=Path(sys.argv[1]).parent / "ground"))
    states, _ = envs.reset(jax.random.split(jax.random.key(0), 4))
    for actions in np.random.default_rng(0).integers(17, size=(3, 4, 5), dtype=np.int32):
        step = envs.step_and_reset(states, envs.split(actions))
        states = step.state
    assert len(states.fire.burning.sharding.device_set) == 4
    np.save(sys.argv[1], process_allgather(states.fire.unburned, tiled=True))
