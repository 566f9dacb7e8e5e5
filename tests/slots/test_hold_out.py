import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from tlbook.lessons.clicks import Clicks
from tlbook.slots import lines


def split(rows):
    """The (click, id) of the rows that are trained on by two workers, and of those that are scored."""
    Path("20240101").mkdir(exist_ok=True)
    Path("20240101/part-0").write_text("".join(f"u\t1\t{click}\t{item}:1\n" for click, item in rows))
    clicks, trained, scored = Clicks(20240101, ["f"], [5000], items_column=3), Counter(), Counter()

    def count(counter, batch):
        counter.update(zip(batch["click"].tolist(), batch["f"].ids.tolist(), strict=True))
        return np.zeros(len(batch))

    for worker in (0, 1):
        for batch in clicks.training_batches(500, worker, 2):
            count(trained, batch)
    clicks.score(lambda batch: count(scored, batch))
    return trained, scored


@pytest.mark.parametrize("n_ids", [7, 5000])
def test_a_tenth_of_each_kind_of_row_is_held_out_in_any_order(n_ids, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 5000)
    rows = [(int(n % 10 == 0), n % n_ids) for n in range(3000)]
    trained, scored = split(rows)
    assert trained + scored == Counter(rows)
    assert Counter(click for click, _ in scored.elements()) == {1: 30, 0: 270}
    assert all(abs(scored[row] - count / 10) < 1 for row, count in Counter(rows).items())
    assert split(sorted(rows)) == split(random.Random(0).sample(rows, len(rows))) == (trained, scored)


def test_a_log_without_clicks_says_why_it_has_no_auc(capsys):
    split([(0, n) for n in range(50)])
    assert "There is no AUC" in capsys.readouterr().out
