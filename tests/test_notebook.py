"""The notebook that ships runs, and its results show themselves."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_each_cell_of_the_tour_shows_its_result(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.data["text/html"] for output in outputs if "data" in output]
    lab, result, report, comparison = shown
    assert "<svg" in lab and "<td>bumps</td>" in result and "Why it learned" in report
    assert "paired by seed" in comparison and "<svg" in comparison
