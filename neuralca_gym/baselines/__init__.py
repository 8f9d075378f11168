"""Agents that need no training, and the evaluation that compares any agents on the same episodes."""
