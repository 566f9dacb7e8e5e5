"""A typed sentence gets the words that training had."""

import helpers
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook.datasets.corpus import read_corpus, split_tokens
from tlbook.datasets.sentences import cut_sentence
from tlbook.lessons.word_vectors import save_for_reuse

STORY = "从前有座山，山里有座庙。老和尚喜欢给小和尚讲故事，Don’t stop！"


def test_a_sentence_of_the_corpus_is_cut_as_the_corpus_was(tmp_path):
    helpers.write(tmp_path / "story.txt", STORY)
    words, tokens = read_corpus("story.txt"), split_tokens(STORY)
    assert cut_sentence(STORY, set(words)) == words
    assert cut_sentence(STORY, set(tokens), with_marks=True) == tokens


@pytest.mark.parametrize(
    ("vocabulary", "words"),
    [
        ("我 喜欢 深度学习", "我 喜欢 深度学习"),  # jieba cuts the last in two
        ("北京 大学 的", "北京 大学 的 恐龙"),  # and does not cut the first two
        ("我 喜欢 恐 龙", "我 喜欢 恐龙"),
    ],
)
def test_a_corpus_that_was_cut_otherwise(vocabulary, words):
    assert cut_sentence(words.replace(" ", ""), vocabulary.split()) == words.split()


@given(st.text("北京大学生a1"), st.sets(st.text("北京大学生a", min_size=1, max_size=3)))
def test_no_character_is_lost(sentence, vocabulary):
    assert "".join(cut_sentence(sentence, vocabulary)) == sentence


def test_reuse_embeddings_finds_chinese_words_and_names_the_others(tmp_path):
    save_for_reuse(np.eye(3, dtype="f"), ["_UNK", "喜欢", "故事"])
    options = ["--set=model=word2vec.npz", "--set=sentence=恐龙喜欢故事。", "--out=out"]
    said = helpers.succeeded(helpers.tlbook("run", "ch05/reuse_embeddings", *options, cwd=tmp_path))
    assert "[0, 1, 2]" in said and "without meaning here: 恐龙" in said
