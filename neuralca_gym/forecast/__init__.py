"""Forecasts of a real fire, and their scores."""
