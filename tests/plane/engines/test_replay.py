"""The tool that tunes the policy reaches into the engines, so a change to them could break it."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers.processes import on_linux

from fastlife import Universe, pattern

TOOL = Path(__file__).parents[3] / "tools" / "replay.py"


@on_linux
@pytest.mark.skipif(not TOOL.exists(), reason="the tools are only in a checkout")
def test_it_records_and_judges_a_table_of_files(tmp_path, monkeypatch):
    monkeypatch.delenv("FASTLIFE_BACKEND", raising=False)
    for name in ("acorn", "gosper-gun"):
        Universe(pattern(name)).write(tmp_path / f"{name}.rle")
    table, traces = tmp_path / "races.tsv", tmp_path / "traces.json"
    table.write_text("file\tgenerations\nacorn.rle\t120\ngosper-gun.rle\t120\n")
    subprocess.run([sys.executable, TOOL, "record", table, traces], check=True)
    printed = subprocess.check_output([sys.executable, TOOL, "judge", traces], text=True)
    rows = [line.split() for line in printed.splitlines()[2:]]
    assert [row[:3] for row in rows[:2]] == [["0.3", "1", "1"], ["1", "1", "1"]]
    assert {len(row) for row in rows} == {7}
