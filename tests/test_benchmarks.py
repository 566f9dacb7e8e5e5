"""Nothing is timed here, and no peer is installed."""

import ast
import sys
from pathlib import Path

import pytest

from tlbook import paths


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks are for Linux")
def test_every_trial_still_fits_its_listing_and_python_3_6(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(paths.ROOT)
    from benchmarks import side_by_side, training, translate

    for trial in training.trials(tmp_path):
        with side_by_side.workers_for(trial):
            assert ast.parse(translate.translated(Path("listing.py"), trial.settings), feature_version=(3, 6)).body
