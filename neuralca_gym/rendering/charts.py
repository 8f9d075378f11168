"""Charts of a forecast's scores, and maps of its errors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LightSource, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.files import replacing
from neuralca_gym.forecast.scores import Scores

LABELS = {
    "iou": "IoU",
    "precision": "Precision",
    "recall": "Recall",
    "manhattan": "Manhattan distance (cells)",
    "growth_iou": "Growth IoU",
    "brier": "Brier score",
}
SHARES = ("iou", "precision", "recall", "growth_iou")
# Okabe and Ito's colours, which survive colour blindness
LINES = ("#d55e00", "#777777", "#56b4e9", "#0072b2", "#009e73", "#cc79a7", "#e69f00")
OUTCOMES = {"known": "#555555", "hit": "#009e73", "miss": "#0072b2", "false alarm": "#e69f00"}

Series = Mapping[str, tuple[Sequence[int], Sequence[Scores]]]  # by name: the days, and the scores on them


def write_score_chart(path: str | Path, title: str, series: Series) -> None:
    """All six scores by day."""
    figure = Figure((12, 6.5), layout="constrained")
    order = ("iou", "growth_iou", "brier", "precision", "recall", "manhattan")
    _draw_scores(figure, figure.subplots(2, 3).ravel(), order, series, "Days after the last known perimeter")
    _save(path, figure, title)


def write_paper_chart(path: str | Path, title: str, series: Series, last_calibrated: int) -> None:
    """The paper's four scores, a line for each fire, with the forecast days shaded."""
    figure = Figure((10, 7), layout="constrained")
    panels = figure.subplots(2, 2).ravel()
    _draw_scores(figure, panels, Scores._fields[:4], series, "Observations after the first (shaded: forecast)")
    for panel in panels:
        left, right = panel.get_xlim()
        panel.axvspan(last_calibrated + 0.5, right, color="0.92", zorder=0)
        panel.set_xlim(left, right)
    _save(path, figure, title)


def write_error_maps(
    path: str | Path,
    title: str,
    landscape: Landscape,
    known: NDArray[np.bool_],
    days: Mapping[str, tuple[NDArray[np.bool_], NDArray[np.bool_]]],
) -> None:
    """Hits, misses and false alarms. `days` gives each panel's heading, and its forecast and observed perimeters."""
    (rows, columns), cell_m = landscape.shape, landscape.cell_m
    figure = Figure((max(4.2 * len(days), 7), np.clip(4.2 * rows / columns, 2, 7) + 1.4), layout="constrained")
    shade = 0.7 + 0.3 * LightSource().hillshade(landscape.elevation, dx=cell_m, dy=cell_m)
    panels = figure.subplots(1, len(days), squeeze=False)[0]
    for panel, (heading, (forecast, observed)) in zip(panels, days.items(), strict=True):
        picture = np.ones((rows, columns, 3), np.float32)
        masks = known, forecast & observed & ~known, observed & ~forecast, forecast & ~observed
        for colour, mask in zip(OUTCOMES.values(), masks, strict=True):
            picture[mask] = to_rgb(colour)
        panel.imshow(picture * shade[..., None], extent=(0, columns * cell_m / 1000, 0, rows * cell_m / 1000))
        panel.set(title=heading, xlabel="km")
    keys = [Patch(color=colour, label=name) for name, colour in OUTCOMES.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    _save(path, figure, title)


def _draw_scores(figure: Figure, panels: Sequence[Axes], names: Sequence[str], series: Series, days_label: str) -> None:
    for panel, name in zip(panels, names, strict=True):
        panel.set_prop_cycle(color=LINES)
        for days, scores in series.values():
            panel.plot(days, [getattr(day, name) for day in scores], marker="o", markersize=3, clip_on=False)
        panel.set(title=LABELS[name], xlabel=days_label, ylim=(0, 1 if name in SHARES else None))
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.3)
    legend = figure.legend(panels[0].lines, series, loc="outside lower center", ncols=6, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def _save(path: str | Path, figure: Figure, title: str) -> None:
    figure.suptitle(title, parse_math=False)
    with replacing(path) as partial:
        figure.savefig(partial, dpi=90)
