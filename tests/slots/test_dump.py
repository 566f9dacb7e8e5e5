import shutil
import subprocess
import sys
import time
from pathlib import Path

import helpers
import numpy as np
import psutil
import pytest
from pyarrow import parquet

from tlbook import slots, storage
from tlbook.datasets import clicks
from tlbook.lessons.clicks import Clicks
from tlbook.messages import TlbookError

FIELDS = [slots.sparse_float_vector('用户\t"id"\n', 5), slots.integer_sequence("=1+1", 3), slots.integer_value("7", 4)]
SLOT_IDS = {FIELDS[0].name: 1, FIELDS[1].name: 2}
WIDTHS = {field.name: 2 for field in FIELDS}
FORMS = pytest.mark.parametrize("form", ["named", "integer_slots"])


def example():
    """Of the first field, id 0 was seen and is still zero, and id 2 was never counted."""
    tables = {field.name: np.zeros((field.size, 2), np.float32) for field in FIELDS}
    tables[FIELDS[0].name][[2, 4]] = [[1 / 3, -1e-30], [3e38, 0.1]]
    counts = slots.Counts(FIELDS, "click")
    rows = [([(0, 1), (4, 1)], [], 3, 1), ([(4, 2)], [], 3, 0)]
    [batch] = slots.Feeder([*FIELDS, slots.integer_value("click", 2)]).batches(rows, 2)
    batch.views[:] = 10, 5
    counts.add(batch)
    return tables, counts


@FORMS
@pytest.mark.parametrize("is_from_fixture", [False, True])
def test_any_name_loads_back_exactly(form, is_from_fixture):
    dump, (tables, counts) = slots.Dump(FIELDS, form, SLOT_IDS), example()
    if is_from_fixture:
        shutil.copy(helpers.TESTS / "fixtures/slots_format_1" / dump.file, ".")
    else:
        dump.save(tables, counts)
    assert all((table == tables[name]).all() for name, table in dump.load(WIDTHS).items())
    rows = dump.read(dump_path := Path(dump.file)).to_pylist()
    first, last = (FIELDS[0].name, "7") if form == "named" else (1, 7)
    assert [tuple(row.values())[:4] for row in rows] == [
        (first, 0, 10, 1),
        (first, 2, 0, 0),
        (first, 4, 15, 1),
        (last, 3, 15, 1),
    ]
    with pytest.raises(TlbookError, match="do not fit .* vectors of 3"):
        dump.load(dict.fromkeys(WIDTHS, 3))
    dump_path.write_text("<html>")
    with pytest.raises(TlbookError, match=dump.file):
        dump.load(WIDTHS)


def test_34173_names_that_are_no_integers_are_refused_before_training(tmp_path):
    command = ["run", "appendix/click_model", "--set=log=log.tsv", "--set=dump_format=integer_slots", "--out=out"]
    command += ["--set=field_names=['用户', '5', 'ad', '05']"]
    clicks.write_log(tmp_path / "log.tsv", 500)
    refused = helpers.tlbook(*command, cwd=tmp_path)
    assert (refused.returncode, "Epoch" in refused.stdout) == (2, False)
    assert "dump_format=integer_slots needs" in refused.stderr and "'用户', '5', 'ad', '05'" in refused.stderr
    advice = refused.stderr.split('--set "')[1].split('"')[0]
    helpers.succeeded(helpers.tlbook(*command, f"--set={advice}", cwd=tmp_path))
    result = helpers.result_in(tmp_path / "out")
    assert (result["data"], result["metrics"]["reloaded_difference"]) == ("own", 0)


def test_the_scores_are_scikit_learns(tf):
    from sklearn import metrics

    from tlbook.lessons.clicks import Scores

    logits, scores = np.random.default_rng(0).normal(-2, 2, 5000), Scores()
    chances = 1 / (1 + np.exp(-logits))
    labels = np.random.default_rng(1).binomial(1, chances)
    scores.add(logits[:100], labels[:100])
    scores.add(logits[100:], labels[100:])
    assert scores.auc == pytest.approx(metrics.roc_auc_score(labels, logits), abs=1e-4)
    assert scores.log_loss == pytest.approx(metrics.log_loss(labels, chances))


def test_a_killed_worker_loses_no_checkpoint_and_the_dump_is_complete(tmp_path):
    clicks.write_log(tmp_path / "log.tsv", 3000)
    command = ["run", "appendix/click_model_distributed", "--set=log=log.tsv", "--set=n_epoch=30", "--out=."]
    chief = subprocess.Popen(
        [sys.executable, "-m", "tlbook", *command], env=helpers.ENVIRONMENT, stdout=subprocess.PIPE, text=True
    )
    try:
        log, deadline = tmp_path / "tasks/worker-1/log.txt", time.monotonic() + 300
        while not (log.exists() and "epoch 3" in log.read_text(encoding="utf-8")):
            assert chief.poll() is None and time.monotonic() < deadline
            time.sleep(0.01)
        [worker] = [one for one in psutil.Process(chief.pid).children() if "worker:1" in " ".join(one.cmdline())]
        worker.kill()
        assert "stopped short of their last epoch: worker:1" in chief.communicate(timeout=300)[0]
    finally:
        chief.kill()
    chiefs, others = storage.load("checkpoint.npz")["variables"]["finished_epochs"]
    assert (chief.returncode, chiefs, 2 <= others < 30) == (0, 30, True)

    log.unlink()
    helpers.succeeded(helpers.tlbook(*command, cwd=tmp_path))
    variables = storage.load("checkpoint.npz")["variables"]
    assert variables["finished_epochs"].tolist() == [30, 30]
    assert f"epoch {others}\n" not in log.read_text(encoding="utf-8")
    rows = [row for row in parquet.read_table("table.parquet").to_pylist() if row["field"] == "features"]
    log_settings = {"views_column": 1, "click_column": 2, "items_column": 15}
    is_held_out = Clicks("log.tsv", ["features", "1", "2", "3"], clicks.SIZES, **log_settings).is_held_out
    training = np.array((tmp_path / "log.tsv").read_text().splitlines())[~is_held_out]
    seen = {int(item.split(":")[0]) for line in training for item in line.split("\t")[15:]}
    assert {row["id"] for row in rows} == {slot for slot in seen if slot < 55314}
    shards = np.concatenate([variables[f"field0/table/part_{n}"] for n in (0, 1)])
    assert all(any(row["vector"]) and row["vector"] == shards[row["id"]].tolist() for row in rows)
