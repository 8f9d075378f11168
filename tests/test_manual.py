"""The manual's Python samples and the examples run, and its links lead somewhere."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("envs/*.md")),
    ROOT / "agents/README.md",
]
SAMPLES = [
    pytest.param(sample, id=f"{page.name}-{index}")
    for page in PAGES
    for index, sample in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.fixture
def workplace(tmp_path, small_fire, monkeypatch):
    shutil.copytree(small_fire, tmp_path / "my_fire")
    for folder in ("envs", "agents"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_runs(sample, workplace):
    exec(sample, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("quickstart.py", r"Day 1: \d+ ha burned"),
        ("replay.py my_fire replay.gif", r"Day 4: [\d,]+ ha, IoU 0\.\d\d"),
        ("custom_task.py", r"Return -\d"),
        ("what_if.py my_fire 2", r"For 3 day\(s\): [1-9][\d,]* ha saved"),
        ("calibrate.py my_fire 3 1", r"model +0\.\d+.*\npersistence"),
        ("train.py 256", r"Mean return -\d"),
    ],
)
def test_an_example_runs(command, printed, workplace, monkeypatch, capsys):
    script, *arguments = command.split()
    monkeypatch.setattr(sys, "argv", [script, *arguments])
    runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    assert re.search(printed, capsys.readouterr().out)
    if "replay.gif" in arguments:
        assert Image.open("replay.gif").n_frames == 5
