"""A checkpoint resumes only the same computation on the same data, and result.json describes the weights beside it."""

import json
import re
import shutil

import helpers
import nbformat
import numpy as np
import pytest

from tlbook import current, storage
from tlbook.blueprint.model import Blueprint
from tlbook.book import catalog, parameters, source
from tlbook.messages import TlbookError
from tlbook.runner.identity import Identity

# Written by commit b0b2e49, with the options below. Only the folder in front of the file names was taken off.
RELEASED = helpers.TESTS / "fixtures/runs_in_format_1"
VECTORS = ["run", "ch14/word_vectors", "--quick", "--set=corpus=table.csv", "--set=embedding_size=4", "--out=vectors"]
CLASSIFIER = ["run", "ch14/classifier", "--quick", "--set=word_vectors=vectors", "--set=network=cnn"]
CLASSIFIER += ["--set=learning_rate=0.1", "--out=classifier"]


def test_released_runs_open_and_resume_and_a_resorted_table_is_refused(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    helpers.succeeded(
        helpers.tlbook("run", "ch14/service", "--quick", "--set=classifier=classifier", "--out=service", cwd=tmp_path)
    )
    served = helpers.result_in(tmp_path / "service")
    assert (served["data"], served["metrics"]["served_accuracy"]) == ("own", 0.95)

    assert "Resuming" in helpers.succeeded(helpers.tlbook(*CLASSIFIER, "--set=n_epoch=3", cwd=tmp_path))
    kept, released = (helpers.result_in(folder / "classifier") for folder in (tmp_path, RELEASED))
    assert (kept["steps"], kept["epochs"], kept["parameters"]["n_epoch"]) == (0, {"training": 10}, 10)
    assert kept["metrics"] == released["metrics"]

    assert "Resuming" in helpers.succeeded(helpers.tlbook(*VECTORS, "--set=n_epoch=210", cwd=tmp_path))
    assert helpers.result_in(tmp_path / "vectors")["steps"] == 6
    table = tmp_path / "table.csv"
    table.write_text("".join(sorted(table.read_text().splitlines(keepends=True))))
    refused = helpers.tlbook(*VECTORS, cwd=tmp_path)
    assert (refused.returncode, f"the content of {table}" in refused.stderr) == (2, True)


def test_a_released_blueprint_opens():
    [stored] = json.loads((RELEASED / "blueprint.json").read_text())["variants"].values()
    assert json.loads(json.dumps(Blueprint.from_json(stored).to_json())) == stored


def identity_of(folder):
    current.run.observed.datasets = {str(folder): "own"}
    return Identity(current.run, [], None, [])


def test_a_folder_is_known_by_its_content_wherever_it_lies(tmp_path):
    for name in ("1.png", "2.png"):
        helpers.write(tmp_path / "pictures" / name, name)
    saved = identity_of(tmp_path / "pictures").following({})
    moved = (tmp_path / "pictures").rename(tmp_path / "moved")
    helpers.write(moved / "Thumbs.db", "")
    assert identity_of(moved).changes_since(saved) == ""
    helpers.write(moved / "2.png", "3.png")
    assert identity_of(moved).changes_since(saved) == f"the content of {moved / '2.png'}"


def test_an_edited_script_is_refused_by_its_line_but_not_for_a_comment_or_a_print(tmp_path):
    code = catalog.find("ch03/mlp").path.read_text(encoding="utf-8")

    def identity_with(old, new):
        current.start(current.Run(script=source.read(helpers.write(tmp_path / "mine.py", code.replace(old, new)))))
        return Identity(current.run, [], None, [])

    saved = identity_with("", "").following({})
    assert identity_with("validation loss", "loss").changes_since(saved) == ""
    assert identity_with("# erratum dropconnect", "").changes_since(saved) == ""
    line = code.split("\n").index('net = tl.layers.InputLayer(x, name="input")')
    assert identity_with("keep=0.5", "keep=0.6").changes_since(saved) == f"the code from mine.py, line {line} on"


def test_a_run_with_nothing_left_to_train_keeps_its_metrics_and_its_curves(tmp_path):
    helpers.write(tmp_path / "text.txt", " ".join(f"word{index % 12}" for index in range(900)))
    command = ["run", "ch06/generate_text", "--quick", "--set=corpus=text.txt", "--set=n_epoch=2", "--out=out"]
    helpers.succeeded(helpers.tlbook(*command, cwd=tmp_path))
    first, curves = helpers.result_in(tmp_path / "out"), (tmp_path / "out/perplexity.png").read_bytes()
    assert "Top 1: word3" in helpers.succeeded(helpers.tlbook(*command, "--set=prompt=word3", cwd=tmp_path))
    assert helpers.result_in(tmp_path / "out")["metrics"] == first["metrics"]
    assert (tmp_path / "out/perplexity.png").read_bytes() == curves


def test_pictures_to_enlarge_are_not_training_data(tmp_path):
    from PIL import Image

    from tlbook.datasets.pictures import find_pictures
    from tlbook.lessons.upscaling import find_photographs
    from tlbook.runner import results

    Image.new("RGB", (8, 8)).save(tmp_path / "mine.png")
    current.start(current.Run(current.Settings(data="sample")))
    find_pictures("mine.png")
    find_photographs(None, 32)
    assert (results.described(current.run, None, {})["data"], Identity(current.run, [], None, []).files) == (
        "sample",
        {},
    )


def test_the_value_that_is_edited_in_a_notebook_is_the_one_that_diff_reads(tmp_path):
    listing = catalog.find("ch03/mlp")
    quick = f"n_epoch = {listing.quick['n_epoch']} if quick else 100"

    def n_epoch_after(*edits):
        text = listing.notebook.read_text(encoding="utf-8")
        assert text.count("n_epoch = ") == text.count(quick) == 1
        for old, new in edits:
            text = text.replace(old, new)
        return parameters.defaults(source.read(helpers.write(tmp_path / "mine.ipynb", text)))["n_epoch"]

    edited = (quick, "n_epoch = 77 if quick else 100")
    assert (n_epoch_after(), n_epoch_after(edited), n_epoch_after((quick, "n_epoch = 5"))) == (100, 77, 5)
    assert n_epoch_after(edited, ("quick = True", "quick = False")) == 100


def cells_of(listing_id):
    cells = nbformat.read(catalog.find(listing_id).notebook, as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def keep(name):
    return f"import shutil; shutil.copy('result.json', '{name}.json'); shutil.copy('checkpoint.npz', '{name}.npz')"


def test_a_notebook_that_is_edited_interrupted_and_corrected(tmp_path):
    setup, imports, settings, data, network, optimizer, evaluation, training, *rest = cells_of("ch03/mlp")
    settings = re.sub(r"n_epoch = .*", "n_epoch = 2", settings)
    interrupted = training.replace("    if epoch == 1", "    print(interrupt())\n    if epoch == 1")
    cells = [setup.replace("setup()", "setup(device='cpu')"), imports, settings, data]
    cells += [network, optimizer, evaluation, training, *rest, keep("first")]
    cells += [network.replace("tf.nn.relu", "tf.nn.sigmoid"), optimizer, evaluation, training, *rest, keep("sigmoid")]
    misspelt, corrected = (optimizer.replace("AdamOptimizer", name) for name in ("Adan", "GradientDescentOptimizer"))
    cells += [network, misspelt, corrected, evaluation, "def interrupt(): raise RuntimeError", interrupted]
    cells += ["print('left', os.listdir())", training, *rest, keep("sgd")]
    cells += [settings.replace('"dropout"', '"drop"'), training.replace("**net.all_drop", "**no_dropout"), *rest]
    outputs = helpers.execute(helpers.notebook_of("import os", *cells), tmp_path, allow_errors=True)

    errors = [output.ename for cell in outputs for output in cell if output.output_type == "error"]
    assert errors == ["AttributeError", "RuntimeError", "TlbookError"]
    assert "'result.json'" not in next(text for text in map(helpers.printed, outputs) if text.startswith("left"))
    [folder] = tmp_path.glob("*/*")
    results = [json.loads((folder / f"{name}.json").read_text()) for name in ("first", "sigmoid", "sgd", "result")]
    assert [result["steps"] for result in results] == [2 * (3000 // 128)] * 4
    assert len({result["metrics"]["test_loss"] for result in results}) == 4
    first, sigmoid = (storage.load(folder / f"{name}.npz")["variables"] for name in ("first", "sigmoid"))
    assert first.keys() == sigmoid.keys() and not np.array_equal(first["relu1/W"], sigmoid["relu1/W"])


def test_a_refusal_for_other_data_names_the_data():
    current.run.observed.datasets = {"mnist": "sample"}
    saved = Identity(current.run, [], (1, 2), []).following({})
    assert Identity(current.run, [], (3, 4), []).changes_since(saved) == "the training data: mnist"


def test_a_newer_export_is_refused(tf, tmp_path):
    from tlbook.lessons.antispam.export import EXTRAS, Classifier

    shutil.copytree(RELEASED / "classifier/model/1", tmp_path / "1")
    assert Classifier(tmp_path / "1").predict(["win", "free", "prize", "cash"]) == 0
    np.savez(tmp_path / "1" / EXTRAS, format=2)
    with pytest.raises(TlbookError, match="newer tlbook"):
        Classifier(tmp_path / "1")


def test_a_released_click_model_keeps_the_rows_that_it_has_not_seen(tmp_path):
    from tlbook.lessons.clicks import Clicks

    def held_out():
        return np.flatnonzero(Clicks("log.tsv", ["f"], [100], items_column=3).is_held_out).tolist()

    helpers.write(tmp_path / "log.tsv", "".join(f"u\t1\t{n % 2}\t{n}:1\n" for n in range(100)))
    by_content, every_tenth = held_out(), list(range(0, 100, 10))
    storage.save("checkpoint.npz", Identity(current.run, [], None, []).following({}))
    assert held_out() == by_content != every_tenth
    released = {"settings": {}}
    for saved in (released, Identity(current.run, [], None, []).following(released)):
        storage.save("checkpoint.npz", saved)
        assert held_out() == every_tenth
