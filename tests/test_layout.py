import ast
from pathlib import Path

import pytest

from neuralca_gym.cli import build_app

PACKAGE = Path(__file__).parents[1] / "neuralca_gym"
# docs/architecture.md draws this order. A layer imports only from those before it.
LAYERS = ["data", "model", "forecast", "calibration", "task", "rendering", "adapters", "baselines", "cli"]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    imported = {
        node.module.split(".")[1]
        for path in (PACKAGE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("neuralca_gym.")
    }
    assert imported and not imported & set(LAYERS[LAYERS.index(layer) + 1 :])


def test_every_command_has_an_example():
    commands = build_app().registered_commands
    assert {"demo", "replay", "forecast", "calibrate", "evaluate", "import", "fetch", "inspect"} <= {
        c.name for c in commands
    }
    for command in commands:
        assert f"neuralca {command.name}" in command.callback.__doc__.partition("Example")[2]
