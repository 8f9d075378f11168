"""The losses, and the reward that adds up to them."""

import jax
import jax.numpy as jnp

from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.rates import dilate
from neuralca_gym.task.config import RewardConfig, Rules
from neuralca_gym.task.edge import Frame, open_fuel
from neuralca_gym.task.state import Site, Tally, Works

TERMS = ("area", "values", "cost", "escape")


def stake_usd(hectares: jax.Array, values: jax.Array, prices: RewardConfig) -> jax.Array:
    """What it would cost to lose these hectares and these values."""
    return hectares.sum() * prices.usd_per_ha + values.sum() * prices.usd_per_value


def values_lost(fire: FireState, values: jax.Array, rules: Rules) -> jax.Array:
    """(rows, columns). Urban cells do not burn, so a value is lost when fire comes near."""
    reached = fire.p_fire if rules.relaxed else fire.p_fire > 0.5
    return values * dilate(reached, rules.value_cells)


def take_tally(
    fire: FireState,
    works: Works,
    site: Site,
    frame: Frame,
    whole_stake_usd: jax.Array,
    cost_usd: jax.Array,
    rules: Rules,
) -> Tally:
    """The totals, from a window that holds the whole fire."""
    lost = values_lost(fire, site.values, rules)
    return Tally(
        burned_ha=(fire.p_fire * site.hectares).sum(),
        values_lost=lost.sum(),
        cost_usd=cost_usd,
        unburned_stake_usd=whole_stake_usd - stake_usd(fire.p_fire * site.fuel_ha, lost, rules.reward),
        escaped=((site.rim | (frame.to_border == 0)) & (fire.p_fire > 0.5)).any(),
        out=~(dilate(fire.burning > 0) & open_fuel(fire, works, site)).any(),
    )


def total_terms(tally: Tally, prices: RewardConfig) -> jax.Array:
    """Each of TERMS, summed over the episode so far. A step's reward is their change.

    An escape forfeits everything left on the map, so no fire that stays on the map can cost more land and values.
    """
    losses_usd = [
        tally.burned_ha * prices.usd_per_ha,
        tally.values_lost * prices.usd_per_value,
        tally.cost_usd * prices.cost_weight,
        jnp.where(tally.escaped, tally.unburned_stake_usd, 0),
    ]
    return -jnp.stack(losses_usd) / prices.scale_usd
