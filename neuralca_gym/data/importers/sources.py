"""The files behind a user's paths: folders are searched, and zip archives unpacked within limits."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from neuralca_gym import limits
from neuralca_gym.errors import InputError


class Sources:
    """Finds input files, and remembers which archive each unpacked one came from."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._archives: dict[Path, Path] = {}  # by the folder that each was unpacked into
        self._unpacked_bytes = self._unpacked_files = 0

    def find(self, paths: Iterable[str | Path], suffixes: Collection[str], what: str) -> list[Path]:
        """Every file with one of `suffixes` in `paths`. Each path must give at least one."""
        found = []
        for path in (Path(path).expanduser() for path in paths):
            if not path.exists():
                raise InputError(f"{path}: no such file or folder.")
            if not (files := self._search(path, suffixes)):
                raise InputError(f"{path} holds no {what} in a format that is read here: {' '.join(suffixes)}.")
            found += files
        return list(dict.fromkeys(found))

    def in_users_terms(self, message: str) -> str:
        """The message with each scratch path replaced by the archive that the user gave."""
        for folder, archive in reversed(self._archives.items()):
            message = message.replace(str(folder), str(archive))
        return message

    def _search(self, path: Path, suffixes: Collection[str]) -> list[Path]:
        if path.is_dir() and not _is_geodatabase(path):
            members = [member for member in sorted(path.rglob("*")) if member.is_file() or _is_geodatabase(member)]
            visible = [member for member in members if not _is_clutter(member.relative_to(path))]
            names = {member.name for member in visible}
            wanted = [member for member in visible if not _is_unpacked(member, names)]
            return [file for member in wanted for file in self._search(member, suffixes)]
        suffix = path.suffix.lower()
        # The Climate Data Store delivers zip archives under the name .nc.
        if suffix in (".zip", ".kmz") or (suffix == ".nc" and suffix in suffixes and zipfile.is_zipfile(path)):
            return self._search(self._unpack(path), suffixes)
        if ".grib" in suffixes and suffix not in suffixes and path.is_file() and is_grib(path):
            return [path]  # NCEP ends its names in the forecast hour
        return [path] if suffix in suffixes else []

    def _unpack(self, path: Path) -> Path:
        limits.check_limit(f"{path}: archives within archives", self._depth(path), 3)
        folder = self._scratch / f"{len(self._archives)}.unpacked"
        self._archives[folder] = path
        folder.mkdir()
        try:
            with zipfile.ZipFile(path) as archive:
                members = [member for member in archive.infolist() if not member.is_dir()]
                self._unpacked_files += len(members)
                size = sum(member.file_size for member in members)
                self._unpacked_bytes += size
                limits.check_limit(f"{path}: files in the archive", self._unpacked_files, limits.MAX_ARCHIVE_FILES)
                limits.check_limit(f"{path}: unpacked bytes", self._unpacked_bytes, limits.MAX_ARCHIVE_BYTES)
                limits.check_limit(f"{path}: bytes of temporary disk space", size, shutil.disk_usage(folder).free)
                archive.extractall(folder, members)  # drops "..", drives and roots from names, and makes no links
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(
                f"{path}: cannot be unzipped ({error}). Download it again, or unzip it yourself."
            ) from error
        return folder

    def _depth(self, path: Path) -> int:
        outer = next((archive for folder, archive in self._archives.items() if path.is_relative_to(folder)), None)
        return 0 if outer is None else 1 + self._depth(outer)


@contextmanager
def open_sources() -> Iterator[Sources]:
    """Unpacked files last as long as the block. An error in it names their archives instead."""
    with tempfile.TemporaryDirectory(prefix="neuralca-") as scratch:
        sources = Sources(Path(scratch))
        try:
            yield sources
        except InputError as error:
            raise InputError(sources.in_users_terms(str(error))) from error


def is_grib(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"GRIB"


def _is_geodatabase(path: Path) -> bool:
    return path.suffix.lower() == ".gdb" and path.is_dir()


def _is_unpacked(path: Path, neighbours: set[str]) -> bool:
    """Whether this is an archive whose files already lie beside it."""
    if path.suffix.lower() != ".zip" or not zipfile.is_zipfile(path):
        return False
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return all(PurePath(member.filename).name in neighbours for member in archive.infolist() if not member.is_dir())
    return False


def _is_clutter(path: PurePath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
