import json
import re

import helpers
import nbformat
import pytest

from tlbook.book import catalog, notebooks

every_listing = pytest.mark.parametrize("listing", catalog.listings(), ids=lambda listing: listing.id)


def code_cells(listing, max_steps):
    """The set-up cell, the imports, the settings, and the others."""
    cells = [cell.source for cell in nbformat.read(listing.notebook, as_version=4).cells if cell.cell_type == "code"]
    return [re.sub(r'setup\((device="cpu")?', f"setup(max_steps={max_steps}, device='cpu', ", cells[0]), *cells[1:]]


def run_cells(listing, folder, cells):
    outputs = helpers.execute(helpers.notebook_of(*cells), folder)
    [run_folder] = folder.glob(f"runs/{listing.id.replace('/', '-')}-*")
    return run_folder, outputs


@every_listing
def test_the_notebook_is_up_to_date(listing):
    assert listing.notebook.read_text(encoding="utf-8") == notebooks.generate(listing), "run python -m tlbook.generate"


@pytest.mark.notebook
@every_listing
def test_the_notebook_runs_and_runs_on_after_an_edit_and_an_untrained_model_fails_the_bounds(listing, tmp_path):
    setup, _, _, first, *others = cells = code_cells(listing, max_steps=2)
    keep_result = "import shutil; shutil.copy('result.json', 'first.json')"
    again = [keep_result, setup, f"{first}\nis_edited = True", *others]
    folder, by_cell = run_cells(listing, tmp_path, cells + again)
    outputs = [output for outputs in by_cell[: len(cells)] for output in outputs]
    result, second = json.loads((folder / "first.json").read_text(encoding="utf-8")), helpers.result_in(folder)
    assert second["metrics"].keys() == result["metrics"].keys()
    assert [second[key] for key in ("steps", "data", "parameters")] == [
        result[key] for key in ("steps", "data", "parameters")
    ]
    assert not re.search("Resuming|Traceback|Error in callback", "".join(map(helpers.printed, by_cell)))
    assert {path.name for path in tmp_path.iterdir()} == {"runs"}
    assert set(result["metrics"]) >= set(listing.bounds)
    has_to_learn = bool(result["steps"] or listing.needs) and not listing.too_slow_to_learn
    assert bool(listing.broken_bounds(result["metrics"])) == has_to_learn
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = [output for output in outputs if {"image/png", "image/gif"} & set(output.get("data", {}))]
    assert len(shown) >= len(listing.pictures)
    assert all((folder / picture).exists() for picture in listing.pictures)


def test_run_all_twice_gives_two_equal_runs_side_by_side(tmp_path):
    notebook = nbformat.read(catalog.find("ch02/mlp_dropout2").notebook, as_version=4)
    cells = [
        cell.source.replace("setup()", "setup(max_steps=2, device='cpu')")
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]
    helpers.execute(helpers.notebook_of(*cells, *cells), tmp_path)
    first, second = (helpers.result_in(folder)["metrics"] for folder in tmp_path.glob("runs/*"))
    assert first == second


def test_command_script_and_notebook_give_the_same_result(tmp_path):
    listing = catalog.find("ch02/mlp_dropout1")
    options = ["--quick", "--max-steps=9", "--device=cpu"]
    helpers.succeeded(helpers.tlbook("run", listing.id, *options, "--out=command", cwd=tmp_path))
    helpers.succeeded(helpers.python(listing.path, *options, "--out=script", cwd=tmp_path))
    folders = [tmp_path / "command", tmp_path / "script", run_cells(listing, tmp_path, code_cells(listing, 9))[0]]
    command, script, notebook = (helpers.result_in(folder) | {"seconds": None} for folder in folders)
    assert command == script == notebook
    assert command["steps"] == 9


def test_one_setting_switches_a_notebook_to_the_books(tmp_path):
    listing = catalog.find("ch07/cartpole")
    notebook = nbformat.read(listing.notebook, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("quick = True", "quick = False").replace("setup()", "setup(max_steps=1)")
    helpers.execute(notebook, tmp_path)
    result = helpers.result_in(next(tmp_path.glob("runs/*")))
    assert (result["data"], result["parameters"]["n_episodes"]) == ("book", 600)
