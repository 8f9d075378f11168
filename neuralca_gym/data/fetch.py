"""The paper's weights and dataset, downloaded into a cache on first use."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.request import urlopen

import pooch
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from neuralca_gym import limits
from neuralca_gym.errors import InputError
from neuralca_gym.files import replacing

SOURCE = "https://raw.githubusercontent.com/mzhen77/neural-ca-wildfire/10e401666f2d88912515c31de2f70fec7a70f3a2/"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def git_blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@dataclass(frozen=True)
class Published:
    path: str  # under SOURCE
    digest: Callable[[bytes], str]
    checksum: str


WEIGHTS = Published(
    "result_saved/best_model/best_loss.eqx", sha256, "59bfda78dc717bb5d6e9a680086d868724e4fe3932518ecc3af84d7a89a33893"
)
DATASET = Published("data/hdf5/dataset.hdf5", git_blob_id, "0b7df0940cba749a525d995c89d86fce83c500e1")


def cache_folder() -> Path:
    return Path(os.environ.get("NEURALCA_DATA") or pooch.os_cache("neuralca")).expanduser()


def paper_weights() -> Path:
    return _fetch(WEIGHTS)


def paper_dataset() -> Path:
    return _fetch(DATASET)


def _fetch(file: Published) -> Path:
    """The cached file, downloaded if need be. It takes its name only once whole and checked."""
    target = cache_folder() / PurePosixPath(file.path).name
    address = f"{(os.environ.get('NEURALCA_MIRROR') or SOURCE).rstrip('/')}/{file.path}"
    by_hand = f"Download {address} yourself and save it as {target}"
    if target.exists():
        if file.digest(target.read_bytes()) != file.checksum:
            raise InputError(
                f"{target} does not have the published checksum. Delete it to fetch it again. Or: {by_hand}"
            )
        return target
    try:
        content = _download(address, target.name)
    except (OSError, HTTPException) as error:
        raise InputError(f"Could not download {target.name} ({error}). {by_hand}") from error
    if file.digest(content) != file.checksum:
        raise InputError(
            f"The download of {target.name} does not have the published checksum. Try again. Or: {by_hand}"
        )
    with replacing(target) as partial:
        partial.write_bytes(content)
    return target


def _download(address: str, name: str) -> bytes:
    content = bytearray()
    progress = Progress(*Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True))
    with urlopen(address, timeout=30) as response, progress:
        task = progress.add_task(name, total=response.length)
        while chunk := response.read(2**18):
            content += chunk
            limits.check_limit(f"{address}: bytes", len(content), 2**30)
            progress.advance(task, len(chunk))
    return bytes(content)
