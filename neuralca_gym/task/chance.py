"""An episode's weather, forecasts and hidden rate field, and the keys of its other random draws."""

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.limits import MAX_DAYS
from neuralca_gym.task.config import WeatherConfig

# Streams of an episode's key. Those below MAX_DAYS are the days' embers, as in `simulate`.
OPENING, WEATHER, NEXT_EPISODE = range(MAX_DAYS + 1, MAX_DAYS + 4)
WAVES = 6
WAVELENGTH_M = (600, 3000)


def stream(key: jax.Array, number: int | jax.Array) -> jax.Array:
    return jax.random.fold_in(key, number)


def next_episode_key(key: jax.Array) -> jax.Array:
    """The key of the episode that follows when no new seed is given."""
    return stream(key, NEXT_EPISODE)


def draw_conditions(key: jax.Array, config: WeatherConfig, days: int) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The weather (days + 1, 3), its forecast's errors (days + 1, 3) and the waves (4, WAVES) of a new episode."""
    (speed, heading, dryness), shocks, errors, waves = _draws(key, config, days)
    speed = config.wind_ms[0] + speed * (config.wind_ms[1] - config.wind_ms[0])
    driest = np.log(config.dryness[1] / config.dryness[0])
    heading *= 2 * jnp.pi
    usual = jnp.stack(
        [speed * jnp.cos(heading), speed * jnp.sin(heading), np.log(config.dryness[0]) + dryness * driest]
    )
    return _linear(usual + _drift(shocks[0], shocks, 0, config)), errors, waves


def redraw_conditions(
    key: jax.Array, weather: jax.Array, forecast: jax.Array, day: jax.Array, config: WeatherConfig
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Like `draw_conditions`, for a future that is plausible given only the past weather and today's forecast."""
    _, shocks, errors, waves = _draws(key, config, len(weather) - 1)
    past = (jnp.arange(len(weather)) < day)[:, None]
    expected = _logarithmic(forecast[day])
    usual = (jnp.where(past, _logarithmic(weather), 0).sum(axis=0) + expected) / (day + 1)
    future = usual + _drift(expected - errors[day] - usual, shocks, day, config)
    return jnp.where(past, weather, _linear(future)), errors, waves


def forecast_of(weather: jax.Array, errors: jax.Array) -> jax.Array:
    return _linear(_logarithmic(weather) + errors)


def rate_field(waves: jax.Array, south: jax.Array, east: jax.Array, spread: float) -> jax.Array:
    """A smooth factor whose log has standard deviation `spread`, at metres south (rows, 1) and east (1, columns)."""
    shortest, longest = WAVELENGTH_M
    frequency = 2 * jnp.pi / (shortest + waves[:2] * (longest - shortest))
    phase = 2 * jnp.pi * waves[2:]
    down, across = jnp.sin(south * frequency[0] + phase[0]), jnp.sin(east.T * frequency[1] + phase[1])
    return jnp.exp(spread * 2 / np.sqrt(WAVES) * jnp.dot(down, across.T, precision="highest"))


def cell_draws(key: jax.Array, day: jax.Array, rows: jax.Array, columns: jax.Array) -> jax.Array:
    """A uniform number for each cell and day. It hashes the cell's place, so any window sees the same ones."""

    def mix(bits: jax.Array) -> jax.Array:
        for shift, multiplier in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = (bits ^ (bits >> shift)) * np.uint32(multiplier)
        return bits ^ (bits >> 16)

    salt = mix(mix(key[0] ^ mix(key[1])) + day.astype(jnp.uint32))
    return (mix(mix(salt + rows.astype(jnp.uint32)) + columns.astype(jnp.uint32)) >> 8).astype(jnp.float32) / 2**24


def _draws(key: jax.Array, config: WeatherConfig, days: int) -> tuple[jax.Array, jax.Array, jax.Array, jax.Array]:
    uniform = jax.random.uniform(key, (3 + 4 * WAVES + 6 * (days + 1),), minval=1e-6)
    usual, waves, rest = jnp.split(uniform, [3, 3 + 4 * WAVES])
    spread = np.array([config.wind_change_ms, config.wind_change_ms, config.dryness_change], np.float32)
    shocks, errors = jnp.moveaxis(jax.scipy.special.ndtri(rest).reshape(-1, 2, 3) * spread, 1, 0)
    return usual, shocks, errors * config.forecast_error, waves.reshape(4, WAVES)


def _drift(first: jax.Array, shocks: jax.Array, day: int | jax.Array, config: WeatherConfig) -> jax.Array:
    """A first-order autoregression that has the value `first` on `day`."""

    def next_day(previous: jax.Array, today: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        index, shock = today
        drifted = config.persistence * previous + np.sqrt(1 - config.persistence**2) * shock
        value = jnp.where(index <= day, first, drifted)
        return value, value

    return jax.lax.scan(next_day, first, (jnp.arange(len(shocks)), shocks))[1]


def _logarithmic(weather: jax.Array) -> jax.Array:
    return weather.at[..., 2].set(jnp.log(jnp.maximum(weather[..., 2], 1e-9)))


def _linear(weather: jax.Array) -> jax.Array:
    return weather.at[..., 2].set(jnp.exp(weather[..., 2]))
