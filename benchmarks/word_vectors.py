"""`python -m benchmarks.word_vectors CORPUS...` times ch05/word2vec_fast beside gensim, and scores both alike.

Each whole command reads the text, trains with the listing's defaults on every core, and saves vectors.txt.
A corpus should be lower-case words with spaces, in lines of under 10,000, so that gensim reads the same words.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from tlbook.datasets.analogies import read_analogies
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


def row(corpus: Path) -> str:
    ours = ["-m", "tlbook", "run", "ch05/word2vec_fast", f"--set=corpus={corpus}", "--out=."]
    pairs = [(measured([*ours, f"--seed={seed}"]), measured(["-c", GENSIM, corpus, seed])) for seed in range(REPEATS)]
    mine, theirs = ([statistics.mean(one) for one in zip(*side, strict=True)] for side in zip(*pairs, strict=True))
    ratios = ", ".join(f"{gensim[0] / fast[0]:.1f}" for fast, gensim in pairs)
    cells = [
        f"{mine[0]:.1f} / {theirs[0]:.1f}",
        ratios,
        f"{mine[1]:.1%} / {theirs[1]:.1%}",
        f"{mine[2]:.3f} / {theirs[2]:.3f}",
    ]
    return f"| {corpus.stem}, {corpus.stat().st_size / 1e6:.0f} MB | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Corpus | Seconds, ours / gensim's | Times as fast | Analogies | WordSim-353 |\n|---|---|---|---|---|")
    for name in sys.argv[1:]:
        print(row(Path(name).absolute()), flush=True)
