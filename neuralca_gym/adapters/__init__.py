"""Thin shells round the task: Gymnasium, its vector API, stable-baselines3 and plain JAX."""
