"""Chapter 14: cleaning, labelled files, the export and the service."""

import csv
import io
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import helpers
import numpy as np
import pytest
import requests
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tlbook import current
from tlbook.datasets.labelled import read_labelled
from tlbook.lessons.antispam import messages
from tlbook.lessons.antispam.cleaning import clean
from tlbook.lessons.antispam.service import LONGEST, serving
from tlbook.lessons.antispam.vectors import Vectors
from tlbook.messages import TlbookError

ROWS = [("spam", f'Win {n}, "now"; call') for n in range(20)] + [("pass", f'"你好" 第{n}次') for n in range(20)]


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def test_the_corpus_and_a_typed_message_are_cleaned_alike():
    in_corpus, typed = "代开 发票 ， 电话 xxxxx ！ vip", "代开发*票，电话①３8-00!! ＶІР"
    assert clean(in_corpus) == clean(typed)
    assert ("".join(clean(typed)), clean(typed)[-3:]) == ("代开发票电话xvip", ["电话", "x", "vip"])
    assert clean("Café taxi, 2 x 3") == ["cafe", "taxi", "x"]


@given(st.text())
def test_cleaning_leaves_only_words_and_is_done_after_once(text):
    words = clean(text)
    assert all(word.isalpha() and word == word.lower() for word in words)
    assert clean(" ".join(words)) == words


@pytest.mark.parametrize(
    "text",
    [
        table(ROWS),
        table(ROWS, ";"),
        "\ufeffMy messages\n\n" + table([("Label", "Text"), *ROWS]) + ",\n\n",
        table([(message, label.upper()) for label, message in ROWS]),
        "".join(f"{label}\t{message}\n" for label, message in ROWS),
    ],
)
def test_a_table_however_it_was_saved(text, tmp_path):
    (tmp_path / "短信.csv").write_bytes(text.encode())
    assert read_labelled("短信.csv") == (["spam", "pass"], [(message, int(label == "pass")) for label, message in ROWS])


def test_a_heading_is_left_out_aloud_and_a_constant_column_is_no_label(tmp_path, capsys):
    rows = [("label", "text", "remarks"), *((label.replace("s", "ｓ", 1), message, "-") for label, message in ROWS)]
    (tmp_path / "messages.csv").write_bytes(table(rows).encode())
    assert read_labelled("messages.csv").names == ["spam", "pass"]
    assert "line 1 has neither label" in capsys.readouterr().out


def test_a_folder_with_a_file_for_each_class(tmp_path):
    for name, label in (("正常.txt", "pass"), ("垃圾.TXT", "spam")):
        (tmp_path / name).write_bytes("\r\n\r\n".join(text for its, text in ROWS if its == label).encode("gbk"))
    assert read_labelled(".", "gbk") == (["垃圾", "正常"], [(message, int(label == "pass")) for label, message in ROWS])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table([*ROWS[:5], ("spma", "hello"), *ROWS[5:]]), 'line 6: the label is "spma"'),
        (table(ROWS[:25]), "5 message.* pass"),
        ("just one message\nand another\n", "does not have two columns"),
    ],
)
def test_a_fault_is_named(text, cause, tmp_path):
    (tmp_path / "messages.csv").write_bytes(text.encode())
    with pytest.raises(TlbookError, match=cause):
        read_labelled("messages.csv")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(message=st.text('ab ,;"\n', min_size=1).filter(str.strip), separator=st.sampled_from(",;"))
def test_any_message_survives_a_spreadsheet(message, separator, tmp_path):
    (tmp_path / "messages.csv").write_bytes(table([*ROWS, ("pass", message)], separator).encode())
    assert read_labelled("messages.csv").messages[-1] == (message.strip(), 1)


@pytest.mark.parametrize("network", ["rnn", "cnn", "mlp"])
def test_the_export_gives_the_tested_answers_in_plain_tensorflow(network, tmp_path):
    """The answers are those without dropout: they repeat, in another process."""
    current.start(current.Run(current.Settings(data="sample")))
    prepared = messages.prepare(None, "utf-8")
    words = ["UNK", *sorted({word for one in prepared.training[::9] for word in one.words})]
    messages.save(
        "messages.npz", prepared, Vectors(words, np.random.default_rng(0).normal(0, 0.3, (len(words), 8)).astype("f"))
    )
    save = "np.savez('tested.npz', x=feed(test)[x], y=sess.run(predicted, feed(test)))"
    options = [f"--set=network={network}", "--set=word_vectors=messages.npz", "--max-steps=50"]
    helpers.run_extended("ch14/classifier", save, *options, cwd=tmp_path)
    plain = """
import sys, numpy as np, tensorflow as tf
tested, model = np.load("out/tested.npz"), tf.saved_model.load("out/model/1", tags="serve")
for name in ("predict_text", "serving_default"):
    y = model.signatures[name](x=tf.constant(tested["x"]))["y"]
    assert y.dtype == tf.int64 and (y.numpy() == tested["y"]).all() and len(set(tested["y"])) == 2
assert tf.executing_eagerly() and "tlbook" not in sys.modules
assert np.load("out/model/1/assets.extra/word_vectors.npz")["vectors"].shape[1] == 8
"""
    helpers.succeeded(helpers.python("-c", plain, cwd=tmp_path))


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(lambda text: {"text": text, "words": clean(text)} if clean(text) else None, "127.0.0.1", 0) as url:
        yield url


def test_the_service_refuses_what_it_cannot_answer(url):
    for address, status, cause in [
        (url, 400, "text=MESSAGE"),
        (f"{url}?text=", 400, "text=MESSAGE"),
        (f"{url}?text=！？", 400, "no Chinese character"),
        (f"{url}?text=%C4%E3%BA%C3", 400, "not UTF-8"),
        (f"{url}?text={'长' * (LONGEST + 1)}", 414, "5,000"),
        (f"{url}?text={'a' * 70_000}", 414, "5,000"),
        (f"{url}s?text=a", 404, "text=MESSAGE"),
    ]:
        reply = requests.get(address, timeout=20)
        assert (reply.status_code, cause in reply.json()["error"]) == (status, True)
    assert requests.get(url, params={"text": "长" * LONGEST}, timeout=20).ok
    with pytest.raises(TlbookError, match="--set port="), serving(clean, "127.0.0.1", urlsplit(url).port):
        pass


def test_many_callers_each_get_their_own_answer_while_one_is_silent(url):
    address = urlsplit(url)
    texts = [f'<b>消息 "{number}" &' for number in range(100)]
    with socket.create_connection((address.hostname, address.port)) as silent, ThreadPoolExecutor(32) as callers:
        replies = callers.map(lambda text: requests.get(url, params={"text": text}, timeout=20).json(), texts)
        assert [reply["data"]["text"] for reply in replies] == texts
        silent.sendall("GET /predict?text=你好 HTTP/1.0\r\n\r\n".encode())  # as curl sends it, unescaped
        assert '"text": "你好"' in silent.makefile(encoding="utf-8").read()
