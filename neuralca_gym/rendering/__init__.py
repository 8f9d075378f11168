"""Pictures of a fire: map frames, GIFs and a window. NumPy and Pillow only; the charts are imported on their own."""

from neuralca_gym.rendering.animation import side_by_side, write_gif, write_png
from neuralca_gym.rendering.painter import Painter
from neuralca_gym.rendering.scene import Frame, Scene
from neuralca_gym.rendering.screen import Screen

__all__ = ["Frame", "Painter", "Scene", "Screen", "side_by_side", "write_gif", "write_png"]
