from neuralca_gym.cli.forecast_options import (
    Barriers,
    CellSize,
    Days,
    Dryness,
    Embers,
    Ensemble,
    FireName,
    HeldLine,
    OutFolder,
    Seed,
    Weights,
)


def command(
    fire: FireName,
    out: OutFolder,
    days: Days = None,
    model: Weights = None,
    ensemble: Ensemble = 1,
    dryness: Dryness = None,
    embers: Embers = True,
    seed: Seed = 0,
    cell_m: CellSize = None,
    held_line: HeldLine = None,
    barriers: Barriers = None,
) -> None:
    """Run a fire freely from its first observation, with no fitting, beside what was observed.

    Writes the same files as `neuralca forecast`, with replay.gif as the animation.

    \b
    Example:
      neuralca replay my_fire --out replay
    """
    from functools import partial

    from neuralca_gym.data.folder import read_fire
    from neuralca_gym.forecast.run import forecast
    from neuralca_gym.rendering.report import write_report

    observed = read_fire(fire)
    run = partial(
        forecast,
        observed,
        1,
        days,
        model,
        ensemble=ensemble,
        dryness=dryness or (),
        assimilation=False,
        embers=embers,
        seed=seed,
        cell_m=cell_m,
        held_line=held_line,
        barriers=barriers,
    )
    print(write_report(out.expanduser(), run, "replay"))
