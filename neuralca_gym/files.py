"""Saving that never leaves a half-written file."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SCRATCH_PREFIX = ".partial-"


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block finishes and all is on disk."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with _scratch(path.parent, path) as partial:
        yield partial
        _flush(partial)
        partial.replace(path)


@contextmanager
def filling(folder: Path, last: str) -> Iterator[Path]:
    """Yield a scratch folder, whose files all move into the existing `folder` if the block finishes, or none do.

    The folder itself stays, as a working folder or a mount point must. The file named `last` arrives last.
    """
    with _scratch(folder, folder) as partial:
        partial.mkdir()
        yield partial
        _flush(partial)
        names = sorted((member.name for member in partial.iterdir()), key=last.__eq__)
        if taken := [name for name in names if (folder / name).exists()]:
            raise FileExistsError(f"{folder / taken[0]} appeared in the meantime, and nothing is overwritten.")
        try:
            for name in names:
                (partial / name).rename(folder / name)
        except BaseException:
            for name in names:
                if not (partial / name).exists():
                    (folder / name).rename(partial / name)
            raise


def is_empty(folder: Path) -> bool:
    """What a new file system or a killed run leaves there does not count."""
    return all(member.name == "lost+found" or member.name.startswith(_SCRATCH_PREFIX) for member in folder.iterdir())


@contextmanager
def _scratch(parent: Path, target: Path) -> Iterator[Path]:
    """An unused path in a hidden folder under `parent`. A failure to write there is told as one of `target`."""
    try:
        with tempfile.TemporaryDirectory(dir=parent, prefix=_SCRATCH_PREFIX) as scratch:
            yield Path(scratch, target.name or "folder")
    except OSError as error:
        if error.errno and (error.filename is None or _SCRATCH_PREFIX in str(error.filename)):
            error.filename = str(target)
        raise


def _flush(path: Path) -> None:
    """Some file systems tell of a full disk only now."""
    for member in path.rglob("*") if path.is_dir() else [path]:
        if member.is_file():
            with member.open("rb+") as file:
                os.fsync(file.fileno())
