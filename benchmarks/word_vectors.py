"""Times ch05/word2vec_fast beside gensim, and scores both alike.

Each whole command reads the text, trains with the listing's defaults on every core, and saves vectors.txt.
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from tlbook import current
from tlbook.datasets.analogies import read_analogies
from tlbook.datasets.corpus import open_text8, own_text, split_words
from tlbook.lessons.word_vectors import analogy_accuracy

REPEATS = 2
GENSIM = """
import os, sys, gensim
model = gensim.models.Word2Vec(
    corpus_file=sys.argv[1], sg=1, vector_size=128, window=5, negative=5, epochs=5, min_count=5, sample=0.001,
    workers=os.cpu_count(), seed=int(sys.argv[2]),
)
model.wv.save_word2vec_format("vectors.txt")
"""


def measured(arguments: list[Any]) -> tuple[float, float, float]:
    """Seconds, the share of analogies, and the rank correlation on WordSim-353."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], cwd=folder, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        vectors = KeyedVectors.load_word2vec_format(str(Path(folder, "vectors.txt")))
    questions, _ = read_analogies(datapath("questions-words.txt"), vectors.key_to_index)
    similarity = vectors.evaluate_word_pairs(datapath("wordsim353.tsv"))[1].statistic
    return seconds, analogy_accuracy(vectors.get_normed_vectors(), questions) or 0, similarity


def cells(corpus: Path) -> list[str]:
    ours = ["-m", "tlbook", "run", "ch05/word2vec_fast", f"--set=corpus={corpus}", "--out=."]
    pairs = [(measured([*ours, f"--seed={seed}"]), measured(["-c", GENSIM, corpus, seed])) for seed in range(REPEATS)]
    mine, theirs = ([statistics.mean(one) for one in zip(*side, strict=True)] for side in zip(*pairs, strict=True))
    ratios = ", ".join(f"{gensim[0] / fast[0]:.1f}" for fast, gensim in pairs)
    return [
        f"{mine[0]:.1f} / {theirs[0]:.1f}",
        ratios,
        f"{mine[1]:.1%} / {theirs[1]:.1%}",
        f"{mine[2]:.3f} / {theirs[2]:.3f}",
    ]


def table(folder: Path, corpora: tuple[str, ...]) -> Iterator[str]:
    """Given no corpus, it takes the sample of text8."""
    yield "| Corpus | Seconds, ours / gensim's | Times as fast | Analogies | WordSim-353 |\n|---|---|---|---|---|"
    current.start(current.Run(current.Settings(data="sample")))
    for name in corpora or [None]:
        with contextlib.redirect_stdout(None), own_text(name, "utf-8") if name else open_text8() as file:
            words = split_words(file)
        plain = folder / f"{Path(name or 'wikipedia').stem}.txt"  # as gensim reads them: spaces, and short lines
        lines = (" ".join(words[start : start + 1000]) for start in range(0, len(words), 1000))
        plain.write_text("\n".join(lines), encoding="utf-8")
        yield f"| {plain.stem}, {len(words) / 1e6:.1f} million words | {' | '.join(cells(plain))} |"
