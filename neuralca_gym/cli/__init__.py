"""The `neuralca` command. Each module in `commands` is one subcommand, and defines it as `command`."""

import importlib
import os
import pkgutil
import sys

import pooch
import typer

from neuralca_gym.cli import commands
from neuralca_gym.errors import InputError, MissingExtraError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Simulate, forecast and fight wildfires with a neural cellular automaton.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        app.command(module.name.rstrip("_"))(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    # Commands import JAX only when they run, so it still reads these, and --help is quick.
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(pooch.os_cache("neuralca") / "compiled"))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.3")
    try:
        build_app()(arguments, prog_name="neuralca")
    except (InputError, MissingExtraError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
