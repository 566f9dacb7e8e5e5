"""The reference runs: the pages that are made from them, and what a finished run is told."""

import dataclasses
import json
import shutil

import helpers
import pytest

from tlbook import generate, paths
from tlbook.book import catalog, parameters, references, source
from tlbook.book.catalog import INTERVALS

KEPT = [(listing, one) for listing in catalog.listings() for one in references.of_listing(listing)]


def test_the_pages_have_the_stored_figures():
    for page, content in generate.pages_with_references().items():
        assert references.TABLE.search(content), page
        assert page.read_text(encoding="utf-8") == content, "run python -m tlbook.generate"


def test_references_are_at_their_listings_settings_on_more_than_a_sample():
    assert KEPT
    for listing, reference in KEPT:
        preset = listing.presets.get(reference.name.partition("--preset ")[2], {})
        defaults = parameters.defaults(source.read(listing.path)) | preset
        for run in reference.runs:
            changed = [name for name, value in run["parameters"].items() if value != defaults[name]]
            assert all(name in INTERVALS or f"{name}=" in reference.name for name in changed), reference.name
            assert run["data"] != "sample" and run["curve"]


def test_a_finished_run_is_told_whether_it_is_within_the_range(tmp_path):
    listing = catalog.find("ch01/linear_regression")
    script = shutil.copytree(listing.path.parent, tmp_path / "chapter") / listing.path.name

    def told(out, *options):
        output = helpers.succeeded(helpers.tlbook("run", script, f"--out={out}", *options, cwd=tmp_path))
        return [word for word in ("within the range", "OUTSIDE the range") if word in output]

    assert told("first") == []
    reference = references.Reference(listing.id, "slope", "", "", [helpers.result_in(tmp_path / "first")])
    reference.runs[0] |= {"is_timed_alone": True, "wall_seconds": 7}
    helpers.write(script.with_name(references.FILE), json.dumps({"references": [dataclasses.asdict(reference)]}))
    assert references.book_seconds(catalog.resolve(str(script))[1]) == (7, False)
    assert told("other_seed", "--seed=1") == ["within the range"]
    assert told("other_rate", "--set=learning_rate=0.001") == told("cut_short", "--max-steps=2") == []
    helpers.write(script, script.read_text(encoding="utf-8").replace("reduce_mean(", "reduce_min("))
    assert told("slip") == ["OUTSIDE the range"]


def test_a_classifier_is_compared_only_with_a_reference_on_like_word_vectors(tmp_path):
    helpers.succeeded(helpers.tlbook("run", "ch14/word_vectors", "--quick", "--max-steps=1", "--out=.", cwd=tmp_path))
    options = ["--quick", "--max-steps=1", "--set=word_vectors=.", "--out=classifier"]
    helpers.succeeded(helpers.tlbook("run", "ch14/classifier", *options, cwd=tmp_path))
    listing, result = catalog.find("ch14/classifier"), helpers.result_in(tmp_path / "classifier")
    assert result["built_on"]["parameters"] == helpers.result_in(tmp_path)["parameters"]

    plain, *_, tuned = references.of_listing(listing)
    whole = plain.runs[0] | {"parameters": plain.runs[0]["parameters"] | {"word_vectors": "anywhere"}}
    assert references.matching(listing, whole) == plain
    assert references.matching(listing, whole | {"built_on": result["built_on"]}) is None
    assert references.matching(listing, whole | {"built_on": tuned.runs[0]["built_on"]}) is None


def test_list_marks_extrapolated_times(tmp_path):
    lines = {line.split()[0]: line for line in helpers.tlbook("list", cwd=tmp_path).stdout.splitlines() if line}
    assert ("~" in lines["ch13/srgan"], "~" in lines["ch01/placeholders"]) == (True, False)


@pytest.mark.parametrize(
    ("log", "curve"),
    [
        ("Epoch 2 of 9: validation loss 0.3, accuracy 0.91\nTest loss 0.2, accuracy 0.93", {"2": 0.91}),
        (
            "[TL] Epoch 5 of 9 took 1.2s\n[TL]    train acc: 0.8\n[TL]    val loss: 0.4\n[TL]    val acc: 0.7",
            {"5": 0.7},
        ),
    ],
)
def test_a_curve_is_read_from_what_the_listing_prints(log, curve, monkeypatch):
    monkeypatch.syspath_prepend(paths.ROOT)
    from benchmarks.references import curve_in

    assert curve_in(log) == curve
