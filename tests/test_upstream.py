"""`tlbook upstream`. A repository made here, from one of our own listings, plays the authors'."""

import json
import re
import shutil
import subprocess
import tomllib

import helpers
import pytest
from click.testing import CliRunner

from tlbook import paths
from tlbook.blueprint import stored
from tlbook.book import catalog
from tlbook.cli import main
from tlbook.upstream import check, drift, pins
from tlbook.upstream.differences import differences

LISTING = catalog.find("ch01/linear_regression")
CODE = LISTING.path.read_text(encoding="utf-8")
MANIFEST = """
chapter = "ch01"
[listings.mine]
title = {{ en = "", zh = "" }}
seconds = {{}}
metrics = []
bounds = {{}}
[[listings.mine.upstream]]
repository = "authors/book"
file = "example/line.py"
accepted = {accepted}
"""


def upstream(*arguments):
    result = CliRunner().invoke(main, ["upstream", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def authors(tmp_path, monkeypatch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    folder = tmp_path / "clones" / "book"
    file = helpers.write(folder / "example/line.py", CODE)
    for command in (["init"], ["add", "."], ["commit", "-m", "pin"]):
        git(folder, *command)
    pin = pins.Pin(
        "authors/book", git(folder, "rev-parse", "HEAD").strip(), {"example/line.py": pins.digest(file.read_bytes())}
    )
    monkeypatch.setitem(pins.pins(), pin.repository, pin)
    monkeypatch.setattr(drift, "BASELINE", helpers.write(tmp_path / "baseline.json", '{"repositories": {}}'))
    return pins.Checkout(folder, pin)


def listing(tmp_path, code=CODE, accepted="{}"):
    helpers.write(tmp_path / "chapter/chapter.toml", MANIFEST.format(accepted=accepted))
    return helpers.write(tmp_path / "chapter/mine.py", code)


@pytest.mark.parametrize(
    ("listing_id", "old", "new", "signature"),
    [
        ("ch02/mnist_simple", "rate = 0.0001", "rate = 0.001", "has 0.001, and the authors' example has 0.0001"),
        ("ch02/mnist_simple", "n_epoch = 500", "n_epoch = 50", "length: 50 / 500"),
        ("ch05/word2vec", "skip_window - 1) %", "skip_window) %", "At training step 2 the listing feeds"),
        ("ch07/frozenlake_q_network", "gamma * future", "future", "At training step 1 the listing feeds"),
        ("ch07/frozenlake_q_table", "gamma = 0.99", "gamma = 0.9", "the listing's table"),
        ("ch10/inception_v3", "/ 127.5 - 1", "/ 127.5 - 0.5", "For prediction 1 the listing feeds"),
    ],
)
def test_an_accident_fails_against_the_authors_recording(listing_id, old, new, signature, tmp_path):
    """Also on a line that differs on purpose."""
    original = catalog.find(listing_id).path
    copy = shutil.copytree(original.parent, tmp_path / "chapter") / original.name
    helpers.write(copy, original.read_text(encoding="utf-8").replace(old, new))
    status, output = upstream(copy)
    assert (status, signature in output) == (1, True)
    assert "DIFFERS" in (tmp_path / "reports/upstream.md").read_text(encoding="utf-8")


def test_a_difference_on_purpose_names_its_erratum_and_the_authors_file():
    status, output = upstream("ch07/frozenlake_q_network", "--json")
    [row] = json.loads(output)["listings"]
    assert (status, row["result"], row["errata"]) == (0, "on_purpose", ["terminal-value"])
    assert (row["file"], row["commit"]) == ("example/tutorial_frozenlake_dqn.py", pins.pins()[row["repository"]].commit)


def test_each_accepted_difference_has_an_erratum_and_each_recording_its_feeds_or_a_reason():
    errata = tomllib.loads((paths.DATA / "errata.toml").read_text(encoding="utf-8"))
    for one in catalog.listings():
        for example in one.upstream:
            theirs = stored.read(stored.path_of(one, check.SUFFIX), check.origin(one))[example.get("variant", "")]
            assert bool(theirs.fed) != ("feeds_not_compared" in example), one.id
            for reason in example.get("accepted", {}).values():
                named = re.findall(r"erratum ([\w-]+)", reason)
                assert named and set(named) <= set(errata), reason


def test_an_example_that_crashes_is_still_compared_as_far_as_it_got():
    reuse = catalog.find("ch05/reuse_embeddings")
    mine = stored.of_listing(reuse)[""]
    theirs = stored.read(stored.path_of(reuse, check.SUFFIX), check.origin(reuse))[""]
    assert list(differences(mine, theirs)) == ["upstream crash KeyError"]
    next(node for node in mine.nodes if node.kind == "layer").facts["embedding_size"] = 64
    assert "fact EmbeddingInputlayer embedding_size: 64 / 128" in differences(mine, theirs)


def test_recording_then_accepting_a_difference_then_losing_it(authors, tmp_path):
    assert upstream(listing(tmp_path))[0] == 2
    assert upstream(listing(tmp_path), "--checkout", tmp_path / "clones", "--record")[0] == 0
    recording = (tmp_path / "chapter/blueprints/mine.upstream.json").read_text()
    assert not any(word in recording for word in ["x_data", "train_op", "Step", str(tmp_path)])

    accepted = '{ "fact GradientDescentOptimizer learning_rate: 0.2 / 0.1" = "it is quicker" }'
    status, output = upstream(listing(tmp_path, CODE.replace("rate = 0.1", "rate = 0.2"), accepted), "--json")
    assert (status, "it is quicker" in json.loads(output)["listings"][0]["details"][0]) == (0, True)
    status, output = upstream(listing(tmp_path, CODE, accepted))
    assert (status, "no longer there" in output) == (1, True)


def test_a_file_that_is_not_the_pinned_one_is_never_run(authors, tmp_path):
    helpers.write(tmp_path / "plain/example/line.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    status, output = upstream(listing(tmp_path), "--checkout", tmp_path / "plain")
    assert (status, "SHA-256 differs" in output, (tmp_path / "ran").exists()) == (1, True, False)
    assert upstream(listing(tmp_path), "--checkout", tmp_path / "chapter")[0] == 2


def test_drift_is_news_only_once(authors, tmp_path):
    assert drift.news(authors) == []
    for change, expected in [
        (lambda: (authors.folder / "example").rename(authors.folder / "examples"), "has moved to examples/line.py"),
        (lambda: helpers.write(authors.folder / "examples/line.py", "rewritten"), "examples/line.py has changed"),
        (lambda: (authors.folder / "examples/line.py").unlink(), "examples/line.py has been removed"),
    ]:
        change()
        [news] = drift.news(authors)
        assert expected in news
        drift.accept(authors)
        assert drift.news(authors) == []
    authors.export(tmp_path / "pinned")
    assert (tmp_path / "pinned/example/line.py").read_text(encoding="utf-8") == CODE


def test_drift_makes_the_command_fail(authors, tmp_path):
    assert upstream(listing(tmp_path), "--checkout", authors.folder, "--record")[0] == 0
    git(authors.folder, "rm", "example/line.py")
    status, output = upstream(listing(tmp_path), "--checkout", authors.folder)
    assert (status, "matches" in output, "has been removed" in output) == (1, True, True)
