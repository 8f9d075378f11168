"""Weights on disk: our versioned .npz, and the paper's .eqx. Neither is a pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from pydantic import ValidationError

from neuralca_gym.errors import InputError
from neuralca_gym.files import replacing
from neuralca_gym.limits import MAX_WEIGHTS_BYTES, check_limit
from neuralca_gym.model.network import KERNELS
from neuralca_gym.model.outlook import Outlook, initial_outlook
from neuralca_gym.model.settings import BRANCH_CHANNELS, Settings
from neuralca_gym.model.weights import Model

FORMAT_VERSION = 2  # 2 adds elliptical weights and the outlook, so a file of format 1 reads as it is
BUNDLED = Path(__file__).with_name("bundled.npz")

ModelSource = Model | str | Path | None


def save_model(model: Model, path: str | Path) -> None:
    save_params(_stored(model), path, format_version=FORMAT_VERSION, settings=model.settings.model_dump_json())


def outlook_of(model: Model) -> Outlook:
    """Weights without an outlook of their own borrow the bundled one, which speaks of speeds and not of rates."""
    outlook = model.outlook or load_model().outlook
    assert outlook is not None
    return outlook


def _stored(model: Model) -> dict[str, Any]:
    return model.params | ({"outlook": model.outlook} if model.outlook else {})


def save_params(params: Any, path: str | Path, **header: Any) -> None:
    """A Flax module's weights as a .npz, each named by its path."""
    arrays = {name: np.asarray(array) for name, array in flatten_dict(params, sep="/").items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(f"{path} was not written, because the weights are not finite. Try a lower learning rate.")
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **header, **arrays)


def load_model(source: ModelSource = None) -> Model:
    """The bundled weights (None), the paper's ("paper", fetched on first use), or a .npz or .eqx file."""
    if isinstance(source, Model):
        return source
    if source == "paper":
        from neuralca_gym.data.fetch import paper_weights

        source = paper_weights()
    path = BUNDLED if source is None else Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: no such weights file. Give a .npz from `neuralca calibrate`, a .eqx, or 'paper'.")
    try:
        arrays, settings = _read_eqx(path) if path.suffix.lower() == ".eqx" else _read_npz(path)
        return _assemble(arrays, settings)
    except InputError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}: settings {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from error
    except (ValueError, TypeError, KeyError, IndexError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged or holds no fire model ({error}). Calibrate or fetch it again.") from error


def _read_npz(path: Path) -> tuple[dict[str, np.ndarray], Settings]:
    with zipfile.ZipFile(path) as archive:
        check_limit(f"{path}: unpacked bytes", sum(entry.file_size for entry in archive.infolist()), MAX_WEIGHTS_BYTES)
    with np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
    version = int(arrays.pop("format_version"))
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format {version}; this release reads up to {FORMAT_VERSION}. Upgrade neuralca-gym."
        )
    return arrays, Settings.model_validate(json.loads(str(arrays.pop("settings"))))


def _read_eqx(path: Path) -> tuple[dict[str, np.ndarray], Settings]:
    """Arrays one after another: the embedding, then weight (out, in, row, column) and bias of each layer."""
    check_limit(f"{path}: bytes", path.stat().st_size, MAX_WEIGHTS_BYTES)
    with path.open("rb") as file:
        embedding, *layers = (np.lib.format.read_array(file, allow_pickle=False) for _ in range(3 + 2 * len(KERNELS)))
    hidden = (len(KERNELS), BRANCH_CHANNELS)
    arrays = {
        "embedding/embedding": embedding,
        "output_kernel": layers[-2][:, :, 0, 0].T.reshape(*hidden, -1),
        "output_bias": layers[-1].ravel(),
        "canopy_absent": np.zeros((3, *hidden)),
        "wind_absent": np.zeros(hidden).ravel(),
    }
    for index in range(len(KERNELS)):
        kernel = layers[2 * index].transpose(2, 3, 1, 0)
        arrays[f"branch_{index}/kernel"], arrays[f"wind_{index}"] = kernel[:, :, :-2], kernel[:, :, -2:]
        arrays[f"branch_{index}/bias"] = layers[2 * index + 1].ravel()
    return arrays, Settings()


def _assemble(arrays: dict[str, np.ndarray], settings: Settings) -> Model:
    blank = jax.eval_shape(lambda: Model.initial(jax.random.key(0), settings))
    if any(name.startswith("outlook/") for name in arrays):
        blank = blank.replace(outlook=jax.eval_shape(initial_outlook, jax.random.key(0)))
    params = {}
    for name, expected in flatten_dict(_stored(blank), sep="/").items():
        array = arrays[name].astype(np.float32)
        if array.shape != expected.shape:
            raise ValueError(f"{name} has shape {array.shape}, not {expected.shape}")
        if not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
        params[name] = jnp.asarray(array)
    tree = unflatten_dict(params, sep="/")
    return Model(tree, settings, tree.pop("outlook", None))
