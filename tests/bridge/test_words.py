"""The bridge's word2vec helpers against TensorLayer's own, which still run."""

import importlib.util
import itertools
import tarfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tlbook import paths
from tlbook.messages import TlbookError

with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def original(tl):
    module = importlib.util.module_from_spec(tl.nlp.__spec__)
    tl.nlp.__spec__.loader.exec_module(module)
    return module


@with_fixtures
@given(words=st.lists(st.sampled_from("abcdefgh"), min_size=1), data=st.data())
def test_the_vocabulary_is_tensorlayers(tl, original, words, data):
    size = data.draw(st.integers(1, len(set(words))))
    assert tl.nlp.build_words_dataset(words, size, False) == original.build_words_dataset(words, size, False)


def test_a_text_smaller_than_the_vocabulary_works(tl, capsys):
    data, count, dictionary, reverse = tl.nlp.build_words_dataset(["b", "a", "b"], 5)
    assert data == [1, 2, 1]
    assert len(count) == len(dictionary) == len(reverse) == 5
    assert "only 2 different words" in capsys.readouterr().out


@with_fixtures
@given(length=st.integers(1, 40), window=st.integers(1, 3), centres=st.integers(1, 20), data=st.data())
def test_skip_gram_batches_are_tensorlayers(tl, original, length, window, centres, data):
    """With every neighbour drawn, only their order is left to chance."""
    arguments = (list(range(length)), centres * 2 * window, 2 * window, window, data.draw(st.integers(0, length - 1)))
    ours, theirs = tl.nlp.generate_skip_gram_batch(*arguments), original.generate_skip_gram_batch(*arguments)
    assert (ours[0].tolist(), ours[1].shape, ours[2]) == (theirs[0].tolist(), theirs[1].shape, theirs[2])
    assert np.sort(ours[1].reshape(centres, -1)).tolist() == np.sort(theirs[1].reshape(centres, -1)).tolist()


def test_neighbours_are_drawn_evenly(tl):
    centres, neighbours, _ = tl.nlp.generate_skip_gram_batch(range(5000), 4000, 1, 2)
    offsets = Counter((neighbours[:, 0] - centres).tolist())
    assert offsets == dict.fromkeys([-2, -1, 1, 2], pytest.approx(1000, rel=0.1))


def test_analogy_files_as_people_save_them(tl, tmp_path):
    (tmp_path / "q.txt").write_bytes("\ufeff: title\r\n\r\nA\tb  c D \r\na,b,c,d\r\na b c e\r\n".encode())
    assert tl.nlp.read_analogies_file("q.txt", {"a": 0, "b": 1, "c": 2, b"d": 3}).tolist() == [[0, 1, 2, 3]] * 2


def test_the_analogy_test_leaves_out_the_questions_own_words():
    from tlbook.lessons.word_vectors import analogy_accuracy

    vectors = np.array([[1, 0, 0], [1, 0.1, 0], [0, 0, 1], [0, 0.9, 1], [0, -1, 0]])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert analogy_accuracy(vectors, np.array([[0, 1, 2, 3], [0, 1, 2, 4]])) == 0.5


def test_the_penn_treebank_from_its_archive(tl):
    """The sample is in the real archive's format."""
    train, valid, test, vocab_size = tl.files.load_ptb_dataset()
    with tarfile.open(paths.DATA / "samples/ptb/simple-examples.tgz") as tar:
        lines = tar.extractfile("./simple-examples/data/ptb.valid.txt").read().decode().splitlines()
    ends = list(itertools.accumulate(len(line.split()) + 1 for line in lines))
    assert len(valid) == ends[-1]
    assert len({valid[end - 1] for end in ends}) == 1  # <eos>
    assert vocab_size == len(set(train)) == 2000 > max(valid + test)


def test_nltk_splits_without_its_download(tl, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [])
    assert tl.nlp.process_sentence("It isn't. Is it?", None, None) == ["it", "is", "n't", ".", "is", "it", "?"]


@pytest.mark.parametrize(
    "line", ["北京 中国 Paris France", "北京;中国;paris;france;", '"北京","中国",ＰＡＲＩＳ，france']
)
def test_analogies_as_they_are_typed_and_saved(tl, line, tmp_path):
    ids = {"北京": 0, "中国": 1, "paris": 2, "france": 3}
    (tmp_path / "mine.txt").write_bytes(f": 首都\r\n\r\n{line}".encode("gbk"))
    with pytest.raises(TlbookError, match='encoding="gbk"'):
        tl.nlp.read_analogies_file("mine.txt", ids)
    assert tl.nlp.read_analogies_file("mine.txt", ids, encoding="gbk").tolist() == [[0, 1, 2, 3]]
