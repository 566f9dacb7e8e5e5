import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook.datasets import corpus
from tlbook.messages import TlbookError

WORDS = ["it's", "the", "first", "of", "ten", "words", "in", "a", "short", "文本", "the", "end"]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(WORDS),
        "\ufeff" + "\r\n\r\n".join(WORDS),
        "\t".join(WORDS).upper(),
        "“It’s the first,” of ten words -- in a (short)\u3000文本。The end!",
    ],
)
def test_however_it_was_typed(text, tmp_path):
    (tmp_path / "语料.txt").write_bytes(text.encode())
    assert corpus.read_corpus("语料.txt") == WORDS


def test_accents_and_full_width_letters_have_one_form():
    assert corpus.split_words(io.StringIO("cafe\u0301 café ｃａｆé")) == ["café"] * 3


@given(text=st.text("ab \n,。'’_\u0301"), size=st.integers(1, 5))
def test_pieces_never_cut_a_word(text, size):
    pieces = corpus.pieces(io.StringIO(text), size)
    assert [token for piece in pieces for token in corpus.split_tokens(piece)] == corpus.split_tokens(text)


def test_a_long_line_without_spaces_still_comes_in_pieces():
    assert max(map(len, corpus.pieces(io.StringIO("没有空格，" * 10_000), 1000))) <= 1005


def test_one_line_of_100_megabytes(tmp_path):
    words = [f"{word}{'x' * 90}" for word in "abcdefghijk"]
    (tmp_path / "corpus.txt").write_text(",".join(words * 100_000), encoding="utf-8")
    assert corpus.read_corpus("corpus.txt") == words * 100_000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty or too short"),
        (b" \n\n...", "empty or too short"),
        (" ".join(WORDS).encode("gbk"), "--set encoding=gbk"),
        (" ".join(WORDS).encode("utf-16"), "utf-16"),
    ],
)
def test_what_cannot_be_used_gets_one_line(content, cause, tmp_path):
    (tmp_path / "corpus.txt").write_bytes(content)
    with pytest.raises(TlbookError, match=cause) as refusal:
        corpus.read_corpus("corpus.txt")
    assert "\n" not in str(refusal.value)


def test_chinese_without_spaces_is_cut_into_words(tmp_path):
    (tmp_path / "语料.txt").write_text("这是一段没有分词的中文，每个句子都连在一起。", encoding="utf-8")
    words = corpus.read_corpus("语料.txt")
    assert {"没有", "分词", "中文", "句子"} <= set(words)
    assert [token for token in corpus.read_tokens("语料.txt") if token not in ",。"] == words


def test_tokens_keep_marks_and_contractions(tmp_path):
    (tmp_path / "speech.txt").write_bytes("\ufeffI DON’T know,\r\n\r\nwon't go.".encode())
    assert corpus.read_tokens("speech.txt") == ["i", "don't", "know", ",", "won't", "go", "."]
    with pytest.raises(TlbookError, match="has 7 words and marks, and at least 840"):
        corpus.read_tokens("speech.txt", least=840)


def test_the_encoding_setting_reads_gbk(tmp_path):
    (tmp_path / "corpus.txt").write_bytes(" ".join(WORDS).encode("gbk"))
    assert corpus.read_corpus("corpus.txt", "GBK") == WORDS
    with pytest.raises(TlbookError, match="no text encoding called gbkk"):
        corpus.read_corpus("corpus.txt", "gbkk")


def test_past_the_limit_it_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "LIMIT_BYTES", 10)
    (tmp_path / "corpus.txt").write_bytes(b"more than ten bytes")
    with pytest.raises(TlbookError, match="the limit is 10"):
        corpus.read_corpus("corpus.txt")
