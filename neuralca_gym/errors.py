"""The errors that users can mend themselves. The command line prints them without a traceback."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """A file, argument or setting is wrong. The message names it, the cause and the way out."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which comes with the '{extra}' extra. In the project's folder, run: "
            f'pip install ".[{extra}]"'
        ) from error
