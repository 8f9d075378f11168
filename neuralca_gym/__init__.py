"""Wildfire suppression environments on a neural cellular automaton."""
