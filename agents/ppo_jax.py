"""PPO wholly in JAX, over make_jax. It trains the Commander network and writes agent.npz.

One thing differs from plain PPO. A state is a value, so each morning is tried with several sets of orders under the
same weather, and a set's advantage is how it fares against the others. That takes much of the luck out of the gradient.

On a GPU the environments run side by side. On a CPU they run one after another on one core, which keeps each in its
cache, so several seeds can train at once.

Example: python agents/ppo_jax.py --seed 0
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from common import Run, launch
from flax import serialization
from flax.training.train_state import TrainState
from rich.progress import track

import neuralca_gym
from neuralca_gym.adapters.functional import JaxEnv
from neuralca_gym.baselines.commander import Commander, Ring, division_table
from neuralca_gym.baselines.heuristic import heuristic_batch
from neuralca_gym.baselines.planner import danger_signs, loss_to_come_usd
from neuralca_gym.baselines.saved import commander_agent, damage_reported, save_commander
from neuralca_gym.files import replacing
from neuralca_gym.model.compiler import fast_jit
from neuralca_gym.task.config import Rules
from neuralca_gym.task.edge import HEADINGS
from neuralca_gym.task.observation import WIND_MS
from neuralca_gym.task.state import State

CHECKPOINT = "checkpoint.msgpack"
ENVIRONMENTS, DAYS = 32, 8  # of each round's rollout; a GPU can take far more environments
TRIES = 4  # of each morning, each a step with its own orders
EPOCHS, MINIBATCHES = 4, 4
LEARNING_RATE = 2e-3  # this and ENTROPY fall linearly over the run
ENTROPY = 0.02
CLIP = 0.2
LAMBDA = 0.8  # there is no discount: the score is the plain sum of losses
IMITATION, IMITATION_SHARE = 0.3, 0.1  # the weight of the heuristic's orders, and the share of the run it fades over
DAYS_AHEAD = 5  # of true weather that the critic sees


class View(NamedTuple):
    """What the critic sees of a morning."""

    table: jax.Array  # (8, features)
    guess: jax.Array  # () its value by the planner's prospects, which the critic learns to correct


class Try(NamedTuple):
    orders: jax.Array
    reward: jax.Array
    terminated: jax.Array
    after: View  # the next morning, before any reset


class Day(NamedTuple):
    vector: jax.Array
    before: View
    tries: Try  # (TRIES, ...); the episode goes on from the first
    ended: jax.Array  # terminated or truncated


class Critic(nn.Module):
    @nn.compact
    def __call__(self, view: View) -> jax.Array:
        hidden = Ring(width=32, depth=1)(view.table)
        hidden = nn.relu(nn.Dense(64)(hidden.mean(axis=-2)))
        return view.guess + nn.Dense(1, kernel_init=nn.initializers.zeros)(hidden)[..., 0]


def critic_view(state: State, vector: jax.Array) -> View:
    """The critic also sees the true weather to come, so luck is not taken for skill. The policy never does."""
    weather = state.episode.weather.at[state.day + jnp.arange(1 + DAYS_AHEAD)].get(mode="clip")
    weather = jnp.stack([weather[0], weather[1:].mean(axis=0)])
    left_usd, whole_usd = state.tally.unburned_stake_usd, stake_usd(state)
    guess = -loss_to_come_usd(danger_signs(vector), left_usd) / whole_usd
    overall = jnp.concatenate([2 * weather[:, 2], jnp.stack([4e6 / whole_usd, left_usd / whole_usd, 2 * guess])])
    columns = [division_table(vector), HEADINGS @ weather[:, :2].T / WIND_MS, jnp.tile(overall, (len(HEADINGS), 1))]
    return View(jnp.concatenate(columns, axis=1), guess)


def stake_usd(state: State) -> jax.Array:
    """Rewards are taken as shares of this, or the few maps with a town would drown out the rest."""
    return jnp.maximum(state.stake_usd, 1e5)


def in_turn() -> bool:
    return jax.default_backend() == "cpu"


def for_each(function: Callable[..., Any], *batched: Any) -> Any:
    if in_turn():
        return jax.lax.map(lambda row: function(*row), batched)
    return jax.vmap(function)(*batched)


def begin(env: JaxEnv, key: jax.Array) -> tuple[State, jax.Array]:
    state, observation = env.reset(key)
    return state, observation["vector"]  # nothing reads the map, so XLA never draws it


@fast_jit(donate_argnames="mornings")
def play(env: JaxEnv, params: Any, mornings: Any, key: jax.Array) -> tuple[Any, Day]:
    """DAYS days in every environment, as (ENVIRONMENTS, DAYS, ...) arrays."""
    rules = env.task.rules

    def day(morning: tuple[State, jax.Array], key: jax.Array) -> tuple[Any, Day]:
        (state, vector), keys = morning, jax.random.split(key, 1 + TRIES)

        def attempt(_: Any, orders: jax.Array) -> tuple[Any, Try]:
            step = env.step(state, orders)
            following = step.state, step.observation["vector"]
            reward = step.reward * rules.reward.scale_usd / stake_usd(state)
            record = Try(orders, reward, step.terminated, critic_view(*following))
            return (following, step.terminated | step.truncated), record

        orders = jax.vmap(partial(Commander(rules).decide, params["actor"], vector))(keys[1:])
        (following, ended), tries = jax.lax.scan(attempt, (morning, False), orders, reverse=True)
        record = Day(vector, critic_view(*morning), tries, ended)
        if in_turn():
            return jax.lax.cond(ended, lambda: begin(env, keys[0]), lambda: following), record
        return jax.tree.map(partial(jnp.where, ended), begin(env, keys[0]), following), record

    return for_each(partial(jax.lax.scan, day), mornings, jax.random.split(key, (ENVIRONMENTS, DAYS)))


def lambda_returns(values: jax.Array, worths: jax.Array, ended: jax.Array) -> jax.Array:
    """The critic's targets, from each morning's value and its day's reward plus the next value. (ENVIRONMENTS, DAYS)"""

    def earlier(later: jax.Array, today: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        surprise, last_day = today
        error = surprise + LAMBDA * ~last_day * later
        return error, error

    return values + jax.lax.scan(earlier, jnp.zeros(len(values)), ((worths - values).T, ended.T), reverse=True)[1].T


@fast_jit(static_argnames="rules")
def learn(learner: TrainState, days: Day, key: jax.Array, progress: float, rules: Rules) -> TrainState:
    actor, critic = Commander(rules).apply, Critic().apply
    imitation = IMITATION * jnp.maximum(1 - progress / IMITATION_SHARE, 0)

    def of_orders(log_probabilities: jax.Array, orders: jax.Array) -> jax.Array:
        return jnp.take_along_axis(log_probabilities, orders[..., None], axis=-1)[..., 0]

    # A truncated episode is still worth its last state's value.
    worths = days.tries.reward + critic(learner.params["critic"], days.tries.after) * ~days.tries.terminated
    targets = lambda_returns(critic(learner.params["critic"], days.before), worths[..., 0], days.ended)
    days, worths, targets = jax.tree.map(lambda field: jax.lax.collapse(field, 0, 2), (days, worths, targets))
    advantages = worths - worths.mean(axis=1, keepdims=True)
    advantages /= advantages.std(axis=1, keepdims=True) + advantages.std() + 1e-8
    vectors, orders = days.vector[:, None], days.tries.orders
    played = of_orders(actor(learner.params["actor"], vectors, orders), orders)
    taught = heuristic_batch(days.vector, rules)[:, None]

    def loss(params: Any, rows: jax.Array) -> jax.Array:
        both = actor(params["actor"], vectors[rows], jnp.concatenate([taught[rows], orders[rows]], axis=1))
        likeness, log_probabilities = jnp.maximum(of_orders(both[:, :1], taught[rows]), -20), both[:, 1:]
        ratio = jnp.exp(of_orders(log_probabilities, orders[rows]) - played[rows])  # clipped for each resource
        advantage = 2 * advantages[rows, :, None]
        gain = jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * advantage)
        entropy = -(jnp.exp(log_probabilities) * log_probabilities).sum(axis=-1)
        merit = gain + ENTROPY * (1 - progress) * entropy + imitation * likeness
        error = critic(params["critic"], jax.tree.map(lambda field: field[rows], days.before)) - targets[rows]
        return (error**2).mean() - merit.sum(axis=-1).mean()

    def update(learner: TrainState, rows: jax.Array) -> tuple[TrainState, None]:
        return learner.apply_gradients(grads=jax.grad(loss)(learner.params, rows)), None

    shuffled = jax.vmap(lambda key: jax.random.permutation(key, len(targets)))(jax.random.split(key, EPOCHS))
    return jax.lax.scan(update, learner, shuffled.reshape(EPOCHS * MINIBATCHES, -1))[0]


def train(run: Run) -> None:
    env = neuralca_gym.make_jax(neuralca_gym.SUPPRESSION, task=run.task, actions="divisions")
    round_steps, round_updates = ENVIRONMENTS * DAYS * TRIES, EPOCHS * MINIBATCHES
    rounds = -(-run.steps // round_steps)

    @jax.jit
    def untrained(env: JaxEnv, key: jax.Array) -> Any:
        view = jax.eval_shape(lambda: critic_view(*begin(env, key)))
        return {
            "actor": Commander(env.task.rules).initial(key),
            "critic": Critic().init(key, jax.tree.map(jnp.zeros_like, view)),
        }

    schedule = optax.linear_schedule(LEARNING_RATE, LEARNING_RATE / 20, rounds * round_updates)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adam(schedule, eps=1e-5))
    learner = TrainState.create(apply_fn=None, params=untrained(env, jax.random.key(run.seed)), tx=optimiser)
    learner = learner.replace(step=jnp.int32(0))
    if run.resume:
        with damage_reported(run.out / CHECKPOINT):
            learner = serialization.from_bytes(learner, (run.out / CHECKPOINT).read_bytes())

    rounds_done = int(learner.step) // round_updates
    key, first_key = jax.random.split(jax.random.key(run.episode_seed(rounds_done * round_steps)))
    mornings = jax.jit(lambda env, keys: for_each(partial(begin, env), keys))(
        env, jax.random.split(first_key, ENVIRONMENTS)
    )
    for index in track(range(rounds_done, rounds), "Training"):
        key, play_key, learn_key = jax.random.split(key, 3)
        mornings, days = play(env, learner.params, mornings, play_key)
        learner = jax.block_until_ready(learn(learner, days, learn_key, index / rounds, env.task.rules))
        steps_done = (index + 1) * round_steps
        if run.check_due(steps_done - round_steps, steps_done):
            run.validate(commander_agent("agent", learner.params["actor"]), steps_done)
            save_commander(learner.params["actor"], run.out / "agent.npz")
            with replacing(run.out / CHECKPOINT) as unfinished:
                unfinished.write_bytes(serialization.to_bytes(learner))
    print(f"The agent is {run.out / 'agent.npz'}. Pass it to `neuralca evaluate` or `neuralca demo`.")


if __name__ == "__main__":
    launch(train, 400_000, CHECKPOINT)
