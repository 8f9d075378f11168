"""The fire model: a network makes per-cell parameters, they become eight rates, and an automaton spreads the fire."""
