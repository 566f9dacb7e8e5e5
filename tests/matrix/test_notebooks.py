import re

import helpers
import nbformat
import pytest

from tlbook import catalog, notebooks

every_listing = pytest.mark.parametrize("listing", catalog.listings(), ids=lambda listing: listing.id)


def run_notebook(listing, folder, max_steps):
    notebook = nbformat.read(listing.notebook, as_version=4)
    for cell in notebook.cells:
        cell.source = re.sub(r'setup\((device="cpu")?', f"setup(max_steps={max_steps}, device='cpu', ", cell.source)
    outputs = [output for outputs in helpers.execute(notebook, folder) for output in outputs]
    [run_folder] = folder.glob(f"runs/{listing.id.replace('/', '-')}-*")
    return run_folder, outputs


@every_listing
def test_the_notebook_is_up_to_date(listing):
    assert listing.notebook.read_text(encoding="utf-8") == notebooks.generate(listing), "run python -m tlbook.generate"


@pytest.mark.notebook
@every_listing
def test_the_notebook_runs_and_an_untrained_model_fails_the_bounds(listing, tmp_path):
    folder, outputs = run_notebook(listing, tmp_path, max_steps=2)
    result = helpers.result_in(folder)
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
    folders = [tmp_path / "command", tmp_path / "script", run_notebook(listing, tmp_path, max_steps=9)[0]]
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
