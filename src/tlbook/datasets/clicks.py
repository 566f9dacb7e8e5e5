"""A generated click log with a planted signal, in the format of the readers' report."""

from pathlib import Path

import numpy as np

SIZES = (55314, 3, 450, 110)  # a sparse float vector, and three sequences of ids
N_TELLING = 60  # of the vector's slots. The others are noise


def write_log(path: Path, n_rows: int, n_items: int = 12) -> np.ndarray:
    """Returns each row's true chance of a click, which no model can beat. The log is the same every time."""
    random = np.random.default_rng(0)
    starts = np.cumsum([0, *SIZES])
    telling, effects = random.choice(SIZES[0], N_TELLING, replace=False), random.normal(0, 0.7, starts[-1])
    effects[np.setdiff1d(np.arange(SIZES[0]), telling)] = 0
    slots = np.column_stack(
        [
            random.choice(telling, (n_rows, 4)),
            random.integers(SIZES[0], size=(n_rows, n_items - 8)),
            *(random.integers(starts[field], starts[field + 1], n_rows) for field in (1, 2, 3, 3)),
        ]
    )
    values = np.where(slots < SIZES[0], random.uniform(0.2, 1.5, slots.shape).round(3), 1)
    values[:, -2:] *= random.random((n_rows, 2)) < 0.6  # the last field is often short, or empty
    # The first sequence turns the second's effect round, which only a deep model can learn.
    turned = np.where(slots[:, -4] == starts[1], -1, 1) * effects[slots[:, -3]]
    chances = 1 / (1 + np.exp(1.5 - (effects[slots] * values).sum(axis=1) - turned))
    clicks = random.random(n_rows) < chances
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, (click, *row) in enumerate(zip(clicks.tolist(), slots.tolist(), values.tolist(), strict=True)):
            items = [f"{slot}:{value:g}" for slot, value in zip(*row, strict=True) if value]
            file.write("\t".join([f"generated-{number}", "1", str(int(click)), *"-" * 12, *items]) + "\n")
    return chances
