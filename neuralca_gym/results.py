"""A command's results in a folder that the user may keep other files in."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from pooch import file_hash

from neuralca_gym.errors import InputError
from neuralca_gym.files import filling, replacing

RECORD = ".neuralca-results"  # a line for each file that was written, with its SHA-256


@contextmanager
def replacing_results(folder: Path, names: Collection[str]) -> Iterator[Path]:
    """Yield a scratch folder. If the block finishes, its files take the place of all earlier results with `names`.

    A file of such a name that no command wrote, or that has changed since, is refused before the block starts.
    """
    _earlier_results(folder, names)
    with filling(folder, last=RECORD) if folder.exists() else replacing(folder) as partial:
        partial.mkdir(exist_ok=True)
        yield partial
        (partial / RECORD).write_text("".join(_entry(path) for path in sorted(partial.iterdir())), encoding="utf-8")
        for path in [*_earlier_results(folder, names), folder / RECORD]:
            path.unlink(missing_ok=True)


def _earlier_results(folder: Path, names: Collection[str]) -> list[Path]:
    record = (folder / RECORD).read_text("utf-8") if (folder / RECORD).exists() else ""
    found = [folder / name for name in names if (folder / name).exists()]
    for path in found:
        if not path.is_file() or _entry(path) not in record:
            raise InputError(f"{path} is not an unchanged result of an earlier run. Move it, or choose another --out.")
    return found


def _entry(path: Path) -> str:
    return f"{file_hash(str(path))}  {path.name}\n"
