"""A listing's book cells hold nothing of ours: `tlbook show` prints them, and the real 2018 stack runs them."""

import ast
import contextlib
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import helpers
import pytest

from tlbook import paths
from tlbook.book import catalog, parameters, plain, source

NOT_IN_THE_BOOK = ("ch05/word2vec_fast", "appendix/")  # and built on tlbook
LISTINGS = [listing for listing in catalog.listings() if not listing.id.startswith(NOT_IN_THE_BOOK)]
MAY_BE_SUPPLIED = ("ch08", "ch10", "ch11", "ch12", "ch13", "ch14")
FEW_STEPS = {"n_epoch": 1, "n_pretrain_epoch": 1, "n_pixel_epoch": 1, "steps_per_epoch": 2, "sample_freq": 2}
FEW_STEPS |= {"n_steps": 5, "n_episodes": 5}
SAVED_IN_2018 = """
import numpy as np
np.savez("word2vec.npz", params=[np.eye(3)])
np.save("word2vec.npy", {"dictionary": {"_UNK": 0, "i": 1}, "reverse_dictionary": {0: "_UNK", 1: "i"}})
"""


@pytest.mark.parametrize("listing", LISTINGS, ids=lambda listing: listing.id)
def test_book_cells_hold_nothing_of_ours_and_their_comments_are_in_both_languages(listing):
    code = source.read(listing.path)
    supplied = {line for cell in code.cells if "supplied" in cell.tags for line in cell.lines}
    assert not supplied or listing.id.startswith(MAY_BE_SUPPLIED)
    assert ast.parse(plain.script(code, {}), feature_version=(3, 6)).body
    for number, line in plain.numbered_lines(code, {}):
        statement, _, comment = line.partition("# ")
        assert number in supplied or "tlbook" not in statement
        if re.search("[a-z]{2,} [a-z]", comment) and not comment.startswith("erratum "):
            assert re.search("[\u4e00-\u9fff]", comment), line


def test_show_takes_a_preset_and_settings_and_numbers_lines_as_the_file_does(tmp_path):
    options = ["--preset=online", "--set=n_epoch=3"]
    shown = helpers.succeeded(helpers.tlbook("show", "ch04/mnist_cnn", *options, cwd=tmp_path))
    values = parameters.defaults(source.read(helpers.write(tmp_path / "shown.py", shown)))
    assert (values["learning_rate"], values["n_epoch"], "\x1b" in shown) == (0.0001, 3, False)

    numbered = helpers.succeeded(helpers.tlbook("show", "ch05/word2vec", "-n", cwd=tmp_path))
    pairs = re.findall(r"(?m)^ *(\d+)  (.+)$", numbered)
    code = source.read(catalog.find("ch05/word2vec").path)
    assert len(pairs) > 50 and all(code.line(int(number)) == line for number, line in pairs)
    assert "tf.train.AdagradOptimizer(rate, initial_accumulator_value=0.1)" in numbered


def test_show_keeps_a_setting_as_text_and_writes_utf8_to_any_pipe(tmp_path):
    prompt = '深度 "a" \\ \n import os'
    options = {"cwd": tmp_path, "env": {"PYTHONUTF8": "0", "PYTHONIOENCODING": "gbk"}}
    shown = helpers.succeeded(helpers.tlbook("show", "ch06/generate_text", f"--set=prompt={prompt}", **options))
    (tmp_path / "shown.py").write_text(shown, encoding="utf-8")
    assert parameters.defaults(source.read(tmp_path / "shown.py"))["prompt"] == prompt


def test_show_colours_a_terminal(monkeypatch, capsys):
    from tlbook.cli import main

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["show", "ch01/placeholders", "-n"], standalone_mode=False)
    assert "\x1b[" in capsys.readouterr().out


def test_the_shown_script_is_the_listings_computation(tmp_path):
    helpers.write(tmp_path / "mine.py", helpers.succeeded(helpers.tlbook("show", "ch05/word2vec", cwd=tmp_path)))
    assert "ch05/word2vec" in helpers.succeeded(helpers.tlbook("diff", "mine.py", cwd=tmp_path))


def few_steps(listing, variant, folder):
    defaults = parameters.defaults(source.read(listing.path))
    settings = listing.quick | {name: value for name, value in FEW_STEPS.items() if name in defaults}
    settings |= {
        "ch05/compare_optimizers": {"num_steps": 5},
        "ch05/reuse_embeddings": {"model": str(folder / "word2vec.npz")},
        "ch06/generate_text": {"corpus": str(paths.DATA / "samples/speeches/addresses.txt")},
        "ch07/pong": {"n_episodes": 2},
        "ch10/inception_v3": {"weights": "random"},  # of the book's shapes; the stand-in needs today's slim
        "ch14/classifier": {"word_vectors": str(helpers.TESTS / "fixtures/runs_in_format_1/vectors/messages.npz")},
        "ch14/service": {"classifier": str(helpers.TESTS / "fixtures/runs_in_format_1/classifier/model")},
    }.get(listing.id, {})
    return settings | listing.variants[variant]


@pytest.mark.stack_2018
@pytest.mark.parametrize(
    ("listing", "variant"),
    [
        pytest.param(one, variant, id=f"{one.id} {variant}".strip())
        for one in LISTINGS
        for variant in one.matrix_choices
    ],
)
def test_the_shown_script_runs_on_the_2018_stack_unless_an_erratum_stops_it(listing, variant, tmp_path, monkeypatch):
    """The loaders there, whose hosts are gone, and what supplied cells import, are served from this process."""
    monkeypatch.syspath_prepend(paths.ROOT)
    monkeypatch.setitem(os.environ, "LC_ALL", "C.UTF-8")
    from benchmarks import peers, side_by_side

    if listing.id == "ch05/reuse_embeddings":
        subprocess.run([peers.stack_2018(), "-c", SAVED_IN_2018], check=True)
    erratum = listing.stops_in_2018.get(variant) or listing.stops_in_2018.get("")
    errata = tomllib.loads(Path(paths.DATA, "errata.toml").read_text(encoding="utf-8"))
    ending = pytest.raises(SystemExit, match=errata[erratum]["errors"][0]) if erratum else contextlib.nullcontext()
    trial = side_by_side.Trial(listing.id, few_steps(listing, variant, tmp_path), is_shown=True)
    with side_by_side.workers_for(trial, "stack_2018") as workers, ending:
        assert workers["stack_2018"].answer() is None
