from typing import Annotated

import typer


def command(
    weights_only: Annotated[bool, typer.Option("--weights-only", help="Skip the dataset, about 95 MB.")] = False,
) -> None:
    """Download the paper's weights and its dataset of six fires.

    They go into a cache, or into the folder that NEURALCA_DATA names. Then `--model paper` and fires named like
    Pier_2017 work offline.

    \b
    Example:
      neuralca fetch && neuralca replay Pier_2017 --model paper --out pier
    """
    from neuralca_gym.data import fetch

    print(f"Weights: {fetch.paper_weights()}")
    if not weights_only:
        print(f"Dataset: {fetch.paper_dataset()}")
