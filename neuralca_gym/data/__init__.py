"""Landscapes, fires and wind: their types, their folders, the importers and the generator. No JAX here."""
