"""Run stages one after another, with a progress bar, a loss history and a checkpoint after every epoch."""

import csv
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from neuralca_gym.calibration.stages import Stage, State
from neuralca_gym.errors import InputError
from neuralca_gym.files import replacing
from neuralca_gym.limits import MAX_WEIGHTS_BYTES, check_limit
from neuralca_gym.model.weights import Model


class Epoch(NamedTuple):
    stage: str
    epoch: int  # from 1, within its stage
    loss: float  # the mean over its updates


class Checkpoint(NamedTuple):
    path: Path
    fingerprint: str  # of everything that decides the run

    def save(self, state: State, history: list[Epoch]) -> None:
        with replacing(self.path) as partial, partial.open("wb") as file:
            np.savez(file, *jax.tree.leaves(state), fingerprint=self.fingerprint, history=json.dumps(history))

    def load(self) -> tuple[list[np.ndarray], list[Epoch]]:
        """The state's arrays and the epochs done, both empty if there is no checkpoint."""
        if not self.path.exists():
            return [], []
        way_out = "Delete it to start afresh, or choose another --out."
        try:
            with zipfile.ZipFile(self.path) as archive:
                size = sum(entry.file_size for entry in archive.infolist())
            check_limit("unpacked bytes", size, MAX_WEIGHTS_BYTES)
            with np.load(self.path, allow_pickle=False) as stored:
                fingerprint = str(stored["fingerprint"])
                history = [Epoch(*row) for row in json.loads(str(stored["history"]))]
                arrays = [stored[f"arr_{index}"] for index in range(len(stored) - 2)]
        except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{self.path} is a damaged checkpoint ({error}). {way_out}") from error
        if fingerprint != self.fingerprint:
            raise InputError(f"{self.path} is the checkpoint of a run with other fires or options. {way_out}")
        return arrays, history


def train(
    model: Model, stages: Sequence[Stage], checkpoint: Checkpoint | None = None, progress: bool = False
) -> tuple[Model, list[Epoch]]:
    """Carry on from the checkpoint if it exists."""
    arrays, history = checkpoint.load() if checkpoint else ([], [])
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[loss]}"))
    with Progress(*columns, console=Console(stderr=True), disable=not progress) as bar:
        if history and progress:
            bar.print(f"Resuming after epoch {history[-1].epoch} of the stage '{history[-1].stage}'.")
        for stage in stages:
            state = stage.begin(model)
            if history and history[-1].stage == stage.name:
                state = jax.tree.unflatten(jax.tree.structure(state), map(jax.numpy.asarray, arrays))
            done = sum(epoch.stage == stage.name for epoch in history)
            task = bar.add_task(stage.name, total=stage.epochs, completed=done, loss="")
            for index in range(done, stage.epochs):
                losses = []
                for state, loss in stage.epoch(state, index):  # noqa: B007, B020 (the last state is kept)
                    if not np.isfinite(loss):
                        raise InputError(f"The loss became {loss} in epoch {index + 1}. Try a lower --learning-rate.")
                    losses.append(loss)
                    bar.update(task, loss=f"loss {np.mean(losses):.4f}")
                history.append(Epoch(stage.name, index + 1, float(np.mean(losses))))
                if checkpoint:
                    checkpoint.save(state, history)
                bar.advance(task)
            model = state.model
    return model, history


def write_history(path: str | Path, history: Sequence[Epoch]) -> None:
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Epoch._fields, *history])
