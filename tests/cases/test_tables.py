"""Chapter 14's tables, as people export and type them."""

import csv
import gzip
import io
import random
import tracemalloc
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tlbook import current
from tlbook.datasets import corpus
from tlbook.datasets.labelled import read_labelled
from tlbook.lessons.antispam import messages
from tlbook.lessons.antispam.vectors import Vectors
from tlbook.messages import TlbookError

ROWS = [(["spam", "ham"][n % 2], f"hello{', you' * (n % 3 == 0)} number {n}") for n in range(60)]
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def expected(rows):
    return ["spam", "ham"], sorted(((text, int(label == "ham")) for label, text in rows), key=lambda pair: pair[1])


def cells(kinds):
    """One letter for each column: id, label, the label as a number, text, sender, date, a flag, nothing."""
    return [
        [
            {"i": n, "l": label, "n": n % 2, "t": text, "s": f"user {n}", "d": "2024-01-02", "f": n // 7 % 2}.get(kind)
            for kind in kinds
        ]
        for n, (label, text) in enumerate(ROWS)
    ]


def exported(header, kinds, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows([header.split(",")] * bool(header) + cells(kinds))
    return text.getvalue()


def read(text, **chosen):
    Path("table.csv").write_bytes(text.encode())
    return read_labelled("table.csv", **chosen)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    ("header", "kinds"),
    [
        ("id,label,text", "ilt"),
        ("id,text,label", "itl"),
        (",label,text,label_num", "iltn"),
        ("is_read,sender,Message,Category,date", "fstld"),
        ("序号,短信内容,发送者,标签", "itsl"),
        ("v1,v2,,,", "lt---"),
        (",0,1", "ilt"),
        ("", "idlt"),
    ],
)
def test_no_other_column_joins_the_message(header, kinds, separator, quoting):
    assert read(exported(header, kinds, separator, quoting=quoting)) == expected(ROWS)


@pytest.mark.parametrize(
    ("header", "kinds", "chosen", "listed"),
    [
        ("a,b,c", "flt", {"label_column": "B"}, "0 a .*1 b .*2 c"),
        ("category,verdict,text", "flt", {"label_column": "verdict"}, "0 category .*1 verdict"),
        ("", "nlt", {"label_column": 1}, "0 .*1 .*ham"),
        ("label,who,what", "lst", {"text_column": "what"}, "1 who .*2 what"),
        ("", "slt", {"text_column": "2"}, "0 .*user 59"),
    ],
)
def test_an_ambiguous_table_names_its_columns_and_the_setting(header, kinds, chosen, listed):
    with pytest.raises(TlbookError, match=f"{listed}.*--set {next(iter(chosen))}="):
        read(exported(header, kinds))
    assert read(exported(header, kinds), **chosen) == expected(ROWS)


def test_columns_are_joined_on_request_but_never_the_labels():
    text = exported("label,who,what", "lst")
    assert read(text, text_column=["who", "what"]).messages[0] == ("user 0 hello, you number 0", 0)
    with pytest.raises(TlbookError, match="both label_column and text_column"):
        read(text, text_column=[0, 2])
    with pytest.raises(TlbookError, match="'body'.*2 what"):
        read(text, text_column="body")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (exported("label,flag,text", "sft"), 'line 4: the label is "user 2"'),
        (exported("label,text", "ltn"), "names 2 columns, but the rows have 3"),
        (exported("label,text,sender", "lts") + "ham,one, two,me", "line 62 has 4 cells"),
        (exported("id,label,date", "ild"), "not clear which column holds the messages"),
        (exported("label,text", "dt"), "does not have two different labels"),
    ],
)
def test_a_header_is_not_overruled(text, cause):
    with pytest.raises(TlbookError, match=cause):
        read(text)


@pytest.mark.parametrize("form", ["{0},{1}", "{1},{0}", "{0}\t{1}", "{1}\t{0}"])
@pytest.mark.parametrize("header", [[], [("label", "text")]])
def test_typed_commas_and_quotes_are_text(form, header):
    rows = [*ROWS, ("ham", '"Hi" she said'), ("spam", '"never closed'), *ROWS]
    assert read("\n".join(form.format(*row) for row in header + rows)) == expected(rows)


@pytest.mark.parametrize("form", ["{0},{1}", "{1},{0}"])
@pytest.mark.parametrize("between", [0, 50])
def test_two_stray_quotes_swallow_no_rows(form, between):
    rows = [*ROWS, ("spam", '"win a prize'), *ROWS[:between], ("ham", 'a television of 55"'), *ROWS]
    with pytest.raises(TlbookError, match=f"line 61: a quote opens here and closes on line {62 + between}"):
        read("\n".join(form.format(*row) for row in rows))
    assert read("\n".join(form.replace(",", "\t").format(*row) for row in rows)) == expected(rows)


def test_a_quoted_message_may_end_in_a_label():
    text = exported("v1,v2,,", "lt--") + 'ham,"see you\nham""",a remark,\n'
    assert read(text).messages[-1] == ('see you\nham"', 1)


@with_fixtures
@given(message=st.text('ab ,;"\n', min_size=1).filter(str.strip), separator=st.sampled_from(",;\t"))
def test_any_message_survives_an_export_with_other_columns(message, separator):
    last = io.StringIO()
    csv.writer(last, delimiter=separator).writerow([60, message, "ham"])
    assert read(exported("id,text,label", "itl", separator) + last.getvalue()).messages[-1] == (message.strip(), 1)


@with_fixtures
@given(st.text('ab01,\t"\n'))
def test_any_text_is_read_or_refused_with_a_message(text):
    with pytest.raises(TlbookError):  # it is too short to have two classes
        read(text[:70])


@pytest.mark.parametrize(
    "names",
    [
        *(["spam", other] for other in ["not spam", "non-spam", "nospam", "not_spam", "no spam", "ham"]),
        *(["垃圾短信", other] for other in ["非垃圾", "不是垃圾短信", "正常"]),
        ["is spam", "is not spam"],
        ["spam_yes", "spam_no"],
        ["junk", "good"],
        ["unwanted", "not spam"],
        ["yes", "no"],
        ["0", "1"],
    ],
    ids="/".join,
)
def test_spam_is_class_0(names):
    found = read("is_spam,text\n" + "".join(f"{names[n % 2]},hello {n}\n" for n in range(1, 61)))
    assert (found.names, found.messages[0]) == (names, ("hello 2", 0))


def test_the_words_come_in_the_order_that_stored_checkpoints_have():
    read("".join(f"{['spam', 'not spam'][n % 2]},hello {'a' * n}\n" for n in range(60)))
    training = messages.prepare("table.csv", "utf-8").training
    assert (training[0].label, training[-1].label) == (1, 0)


def test_gzip(monkeypatch):
    content = gzip.compress(exported("id,label,text", "ilt").encode("utf-16"))
    Path("table.csv.gz").write_bytes(content)
    assert read_labelled("table.csv.gz", "utf-16") == expected(ROWS)
    Path("cut.csv.gz").write_bytes(content[:-20])
    with pytest.raises(TlbookError, match="cut short"):
        read_labelled("cut.csv.gz", "utf-16")
    monkeypatch.setattr(corpus, "LIMIT_BYTES", len(content) + 1)
    with pytest.raises(TlbookError, match="the limit is"):
        read_labelled("table.csv.gz", "utf-16")


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("短信")
    for row in [["My messages"], [], [None, "id", "label", "text"], *cells("-ilt")]:
        sheet.append(row)
    book.save("table.xlsx")
    assert read_labelled("table.xlsx") == expected(ROWS)
    assert current.run.observed.datasets == {str(tmp_path / "table.xlsx"): "own"}
    book.active.append(["notes"])
    book.save("table.xlsx")
    with pytest.raises(TlbookError, match="Sheet, 短信.*--set sheet="):
        read_labelled("table.xlsx")
    assert read_labelled("table.xlsx", sheet="短信") == expected(ROWS)
    for name, cause in {"table.xlsx": "cannot be read as a workbook", "table.xls": "save it as .xlsx"}.items():
        Path(name).write_bytes(b"\xd0\xcf\x11\xe0")
        with pytest.raises(TlbookError, match=cause):
            read_labelled(name)


def test_a_folder_may_be_named_by_a_number(tmp_path):
    (tmp_path / "2024").mkdir()
    for name in ("spam", "ham"):
        lines = "\n".join(text for label, text in ROWS if label == name)
        (tmp_path / f"2024/{name}.txt.gz").write_bytes(gzip.compress(lines.encode()))
    assert read_labelled(2024) == expected(ROWS)


def test_from_a_table_to_the_saved_messages_takes_under_five_times_its_size(tmp_path):
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefgh", k=4)) for _ in range(100)]
    rows = (f"{['spam', 'ham'][n % 2]},{' '.join(chance.choices(words, k=8))}\n" for n in range(12_000))
    (tmp_path / "table.csv").write_text("".join(rows))
    tracemalloc.start()
    prepared = messages.prepare("table.csv", "utf-8")
    messages.save("messages.npz", prepared, Vectors(["UNK"], np.ones((1, 2))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * (tmp_path / "table.csv").stat().st_size
    assert messages.load("messages.npz")[0] == prepared
