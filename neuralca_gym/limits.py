"""The largest inputs accepted. Each is checked before anything of that size is allocated."""

from neuralca_gym.errors import InputError

MAX_GRID_CELLS = 6144 * 6144
MAX_CELL_M = 1000.0
MAX_DAYS = 400
MAX_STACK_CELLS = 1_000_000_000  # grid cells times days or observations
MAX_BATCH_CELLS = 16_384 * 128 * 128  # grid cells times environments
MAX_GROUND_BYTES = 8 * 2**30  # what a model precomputes for a landscape
MAX_WEIGHTS_BYTES = 64 * 2**20
MAX_TASK_FILE_BYTES = 2**20
MAX_TABLE_BYTES = 128 * 2**20
MAX_VECTOR_BYTES = 2 * 2**30  # a file of perimeters
MAX_ARCHIVE_BYTES = 8 * 2**30  # unpacked
MAX_ARCHIVE_FILES = 10_000
MAX_WIND_MS = 60.0
MAX_DRYNESS = 20.0
MAX_MEMBERS = 1000  # of an ensemble


def check_limit(what: str, amount: float, limit: float) -> None:
    """Refuse an `amount` above `limit`. `what` names the input and the unit, as in "big.tif: cells"."""
    if amount > limit:
        raise InputError(f"{what}: {amount:,.0f} is above the limit of {limit:,.0f}.")
