"""The window of render mode "human"."""

from typing import Any

from neuralca_gym.errors import import_extra
from neuralca_gym.rendering.scene import Frame

# pygame has one event queue, so whichever screen reads it must be able to close the others.
_screens_by_window: dict[Any, "Screen"] = {}


class Screen:
    """Shows at most `fps` frames a second, in a window that opens with the first.

    Once the user has closed the window, `show` does nothing and the program runs on at full speed.
    """

    def __init__(self, fps: float = 4.0, title: str = "NeuralCA") -> None:
        self.fps = fps
        self.title = title
        self.dismissed = False  # by the user
        self._pygame = import_extra("pygame", "human")
        self._clock = self._pygame.time.Clock()
        self._window: Any = None

    def show(self, frame: Frame) -> None:
        if self._window is not None:
            self._close_dismissed_windows()
        if self.dismissed:
            return
        pygame = self._pygame
        size = frame.shape[1], frame.shape[0]
        if self._window is None:
            pygame.display.init()
            self._window = pygame.Window(self.title, size)
            _screens_by_window[self._window] = self
        elif self._window.size != size:
            self._window.size = size
        self._window.get_surface().blit(pygame.image.frombytes(frame.tobytes(), size, "RGB"), (0, 0))
        self._window.flip()
        self._clock.tick(self.fps)

    def close(self) -> None:
        if self._window is not None:
            del _screens_by_window[self._window]
            self._window.destroy()
            self._window = None

    def __reduce__(self) -> tuple[type["Screen"], tuple[float, str]]:
        """A copy, as in a pickled environment, opens a window of its own."""
        return Screen, (self.fps, self.title)

    def _close_dismissed_windows(self) -> None:
        for event in self._pygame.event.get():
            for window, screen in list(_screens_by_window.items()):
                if event.type == self._pygame.QUIT or (
                    event.type == self._pygame.WINDOWCLOSE and event.window is window
                ):
                    screen.dismissed = True
                    screen.close()
