import pickle
import sys
from contextlib import closing
from unittest.mock import Mock, call

import numpy as np
import pygame
import pytest

from neuralca_gym.errors import MissingExtraError
from neuralca_gym.rendering import Screen

FRAME = np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame.time, "Clock", Mock())
    with closing(Screen(fps=7)) as screen:
        yield screen


def shown(screen):
    return pygame.surfarray.array3d(screen._window.get_surface()).swapaxes(0, 1)


def test_the_window_shows_each_frame_at_its_size_and_pace(screen):
    for frame in FRAME, FRAME[::-1], FRAME[:20, :30]:
        screen.show(frame)
        np.testing.assert_array_equal(shown(screen), frame)
    assert pygame.time.Clock().tick.call_args_list == [call(7)] * 3


def test_a_window_that_the_user_closed_stays_closed_and_spares_the_others(screen):
    with closing(Screen()) as other:
        screen.show(FRAME)
        other.show(FRAME)
        pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=screen._window))
        other.show(FRAME[::-1])
        screen.show(FRAME)
        assert screen.dismissed
        assert screen._window is None
        np.testing.assert_array_equal(shown(other), FRAME[::-1])


def test_quitting_closes_the_window(screen):
    screen.show(FRAME)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    screen.show(FRAME)
    assert screen._window is None


def test_a_closed_or_pickled_screen_opens_again(screen):
    screen.show(FRAME)
    with closing(pickle.loads(pickle.dumps(screen))) as copy:
        screen.close()
        screen.close()
        for each in screen, copy:
            each.show(FRAME)
            np.testing.assert_array_equal(shown(each), FRAME)


def test_without_pygame_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(MissingExtraError, match=r"\[human\]"):
        Screen()
