"""Generated landscapes that resemble LANDFIRE's maps of California, so that the package needs no download."""

from neuralca_gym.data.generator.compose import generate_landscape

__all__ = ["generate_landscape"]
