"""From the files that people download to a fire folder. docs/import.md is the manual."""

from neuralca_gym.data.importers.pipeline import Imported, import_fire, import_six_fires

__all__ = ["Imported", "import_fire", "import_six_fires"]
