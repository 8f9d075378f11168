"""Print the corpus's tables of docs/model-card.md from the sums that corpus_protocol.py saved, and draw the chart.

    python benchmarks/corpus_scores.py SUMS --chart docs/images/reliability.png

SUMS holds NAME.json for one run and NAME-16.json for its ensemble. `model` is paired with each of the others.
Intervals are 95%, from resampling the fires.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tables import Rows, print_table

KINDS = {"agency": "#d55e00", "satellite hulls": "#0072b2"}
RESAMPLES = 4000

Sums = dict[str, np.ndarray]  # a value for each fire


def read_fires(path: Path, kind: str) -> list[dict]:
    """Those that grew in the days scored."""
    return [fire for fire in json.loads(path.read_text()) if fire["perimeters"] == kind and fire["burned"]]


def read_sums(path: Path, kind: str, prefix: str = "") -> Sums:
    names = (prefix + "hits", prefix + "union", prefix + "error", "burned")
    hits, union, error, burned = np.transpose([[fire[name] for name in names] for fire in read_fires(path, kind)])
    return {"iou": hits / union, "skill": 1 - error / burned}


def interval(statistic: Callable[..., np.ndarray], form: str, *by_fire: np.ndarray) -> str:
    picks = np.random.default_rng(0).integers(len(by_fire[0]), size=(RESAMPLES, len(by_fire[0])))
    low, high = np.quantile(statistic(*(values[picks] for values in by_fire)), [0.025, 0.975])
    return f"{statistic(*by_fire):{form}} [{low:{form}}, {high:{form}}]"


def scores(folder: Path, kind: str) -> Rows:
    ours, front = read_sums(folder / "model.json", kind), read_sums(folder / "model.json", kind, "front_")
    count = len(ours["iou"])
    yield [f"{count} fires", "growth IoU", "over the active front's", "the model's lead", "Brier skill, 16 members"]
    names = sorted((path.stem for path in folder.glob("*.json") if not path.stem.endswith("-16")), key="model".__ne__)
    for name in [*names, "active front"]:
        one = front if name == "active front" else read_sums(folder / f"{name}.json", kind)
        members = folder / f"{name}-16.json"
        skill = front if one is front else read_sums(members, kind) if members.exists() else None
        yield [
            name.replace("-", " "),
            interval(lambda iou: iou.mean(-1), ".3f", one["iou"]),
            "" if one is front else interval(lambda a, b: a.mean(-1) / b.mean(-1), ".2f", one["iou"], front["iou"]),
            "" if name == "model" else interval(lambda lead: lead.mean(-1), "+.3f", ours["iou"] - one["iou"]),
            interval(lambda values: np.median(values, -1), ".2f", skill["skill"]) if skill else "",
        ]


def reliability(folder: Path, chart: Path) -> Rows:
    yield ["perimeters", "forecasts", "below all 16 members", "within them", "above all"]
    figure = Figure((10, 4.4), layout="constrained")
    cells, amounts = figure.subplots(1, 2)
    for offset, (kind, colour) in zip((-0.2, 0.2), KINDS.items(), strict=True):
        fires = read_fires(folder / "model-16.json", kind)
        bins = np.array([fire["bins"] for fire in fires])
        count, said, burned = (bins / bins[:, 1].sum(axis=1)[:, None, None].clip(1)).sum(axis=0)
        cells.plot(
            said / count.clip(1e-12), np.where(count, burned / count.clip(1e-12), np.nan), "o-", c=colour, label=kind
        )
        every = [fire for fire in json.loads((folder / "model-16.json").read_text()) if fire["perimeters"] == kind]
        areas = np.array([row for fire in every for row in fire["areas"]])
        tied = np.random.default_rng(0).integers((areas[:, 1:] == areas[:, :1]).sum(axis=1) + 1)
        shares = np.bincount((areas[:, 1:] < areas[:, :1]).sum(axis=1) + tied, minlength=17) / len(areas)
        amounts.bar(np.arange(17) + offset, shares, 0.4, color=colour)
        yield [kind, str(len(areas)), *(f"{share:.0%}" for share in (shares[0], shares[1:-1].sum(), shares[-1]))]
    yield ["ideal", "", *(f"{share / 17:.0%}" for share in (1, 15, 1))]
    cells.plot([0, 1], [0, 1], ":", c="0.4", label="ideal")
    cells.set(title="Where it burns", xlabel="Forecast probability", ylabel="Share of those cells that burned")
    amounts.axhline(1 / 17, ls=":", c="0.4")
    amounts.set(title="How much burns", xlabel="Members that burned less than the fire", ylabel="Share of forecasts")
    amounts.set_xticks(range(0, 17, 4))
    for panel in (cells, amounts):
        panel.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(chart, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sums", type=Path)
    parser.add_argument("--chart", type=Path, help="needs model-16.json")
    arguments = parser.parse_args()
    for kind in KINDS:
        print_table(kind, scores(arguments.sums, kind))
    if arguments.chart:
        print_table("the observed growth among the members'", reliability(arguments.sums, arguments.chart))


if __name__ == "__main__":
    main()
