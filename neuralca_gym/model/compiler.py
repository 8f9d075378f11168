"""Steering XLA towards code that is vectorised and computes each field once."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import jax

Tree = TypeVar("Tree")

# XLA keeps to 256-bit vectors unless told otherwise. A CPU without wider ones ignores this.
OPTIONS = {"xla_cpu_prefer_vector_width": 512}


def fast_jit(**arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """`jax.jit` with OPTIONS. JAX allows these only on a function that no other jitted function calls."""
    return partial(jax.jit, compiler_options=OPTIONS, **arguments)


@jax.custom_jvp
def stored(tree: Tree) -> Tree:
    """The same arrays, computed once and kept in memory.

    XLA otherwise copies their computation into each consumer, and a consumer that takes in a padding or a dynamic slice
    is not vectorised. On a CPU it drops `optimization_barrier` before it fuses, but it cannot fuse across a loop, even
    one that never runs.
    """

    def through_empty_loop(arrays: Tree) -> Tree:
        never = jax.lax.optimization_barrier(False)
        return jax.lax.while_loop(lambda carry: carry[0], jax.lax.optimization_barrier, (never, arrays))[1]

    return jax.lax.platform_dependent(tree, cpu=through_empty_loop, default=jax.lax.optimization_barrier)


stored.defjvp(lambda primals, tangents: (stored(*primals), *tangents))
