import io

import helpers
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook.book import catalog
from tlbook.datasets import corpus
from tlbook.datasets.numbered import NumberedText
from tlbook.messages import TlbookError


@given(st.text(st.characters(max_codepoint=127)))
def test_the_short_cut_for_ascii_finds_the_same_words(text):
    assert corpus.split_words(io.StringIO(text)) == corpus.WORD.findall(text.lower())


def test_a_text_is_numbered_by_frequency_and_streamed_at_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "LIMIT_BYTES", 10)
    words = ["rare", *(f"w{number}" for number in range(12) for _ in range(2 + number))]
    (tmp_path / "text").write_text(" ".join(words))
    text = NumberedText("text", "utf-8", min_count=2)
    assert text.words == ["_UNK", *(f"w{number}" for number in range(11, -1, -1))]
    for _ in range(2):
        assert [text.words[id] for id in np.concatenate(list(text.blocks(7)))] == words[1:]
    with pytest.raises(TlbookError, match="too short"):
        NumberedText("text", "utf-8", min_count=10)


def test_it_imports_no_tensorflow_repeats_with_one_worker_and_its_vectors_can_be_reused(tmp_path):
    command = ["-X", "importtime", catalog.find("ch05/word2vec_fast").path, "--quick", "--set=compare_ideas=false"]
    for out in ("first", "second"):
        process = helpers.python(*command, "--set=workers=1", "--set=epochs=2", f"--out={out}", cwd=tmp_path)
        assert helpers.succeeded(process) and "tensorflow" not in process.stderr
    assert (tmp_path / "first/vectors.txt").read_bytes() == (tmp_path / "second/vectors.txt").read_bytes()
    helpers.succeeded(helpers.tlbook("run", "ch05/reuse_embeddings", "--set=model=first", "--out=reused", cwd=tmp_path))
    made, reused = (helpers.result_in(tmp_path / out)["metrics"] for out in ("first", "reused"))
    assert reused["number_neighbours"] == made["number_neighbours"] > 0.3
