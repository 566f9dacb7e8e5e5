import gzip
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tlbook import slots
from tlbook.messages import TlbookError
from tlbook.slots import lines

FIELDS = [slots.sparse_float_vector("features", 55314), slots.integer_value("click", 2)]
FIELDS += [slots.integer_sequence(name, size) for name, size in {"a": 3, "b": 450, "c": 110}.items()]
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def line(*items, views="3", click="1"):
    return "\t".join(["查询", views, click, *[""] * 12, *items])


GOOD = line("55313:0.5", "55314:1", "55316:1", "55317:1", "55876:1", "0:-2e1")
GOOD_ROW = (3, 1, [(55313, 0.5), (0, -20)], [0, 2], [0], [109])


def rows_of(reader):
    rows = []
    for batch in reader:
        for n in range(len(batch)):
            one = batch.take([n])
            vector, *sequences = (one[field.name] for field in FIELDS if field.is_ragged)
            pairs = list(zip(vector.ids, vector.values, strict=True))
            rows.append((one.views[0], one["click"][0], pairs, *(column.ids.tolist() for column in sequences)))
    return rows


def read(tmp_path, text, **options):
    (tmp_path / "日志.tsv").write_bytes(text.encode())
    return rows_of(slots.ClickLog("日志.tsv", FIELDS, **options))


@pytest.mark.parametrize(
    "text", [f"{GOOD}\n{line()}\n", f"\ufeff{GOOD}\t\t\r\n\r\n\t\t\r\n{line()}", f"{GOOD} \r{line()}\t"]
)
def test_9363_each_fields_first_slot_is_subtracted_and_a_row_of_few_items_is_kept(text, tmp_path):
    assert read(tmp_path, text) == [GOOD_ROW, (3, 1, [], [], [], [])]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("id\t1\t0", "column 3 .*ends after 3 columns"),
        (line("1:1", "7:abc"), "column 16 .*'7:abc' is not slot:value"),
        (line("1:1", "7:"), "column 16 .*'7:'"),
        (line("1:1", "", "2:1"), "column 16 .*''"),
        (line("7"), "column 15 .*'7'"),
        (line("7:nan"), "column 15 .*'7:nan'"),
        (line("7:1e99"), "column 15 .*'7:1e99'"),
        (line("1:1", "55877:1"), "column 16 .*slot 55877 belongs to no field.*'c' 55767-55876"),
        (line(views="NULL"), "column 1 .*'NULL'"),
        (line(click="0.5"), "column 2 .*'0.5'"),
        (line(click="2"), "column 2 .*'2', not a label from 0 to 1"),
        (GOOD.replace("\t", ","), "column 1 .*set separator"),
    ],
)
def test_9363_a_bad_row_is_an_error_or_is_counted(bad, message, tmp_path, capsys):
    text = "\n".join([GOOD, "", GOOD, bad, GOOD])
    with pytest.raises(TlbookError, match=f"日志.tsv, line 4, {message}"):
        read(tmp_path, text)
    assert read(tmp_path, text, skip_bad_rows=True) == [GOOD_ROW] * 3
    assert "Skipped 1 bad row(s) of 4" in capsys.readouterr().out


def test_an_export_that_quotes_every_cell(tmp_path):
    assert read(tmp_path, "\t".join(f'"{cell}"' for cell in GOOD.split("\t"))) == [GOOD_ROW]


def test_the_settings(tmp_path):
    with pytest.raises(TlbookError, match="ends after 21 columns, and at least 138"):
        read(tmp_path, GOOD, least_columns=138)
    other = "click,views,items\n1.0,3,100:0.5,2:1"
    options = {"separator": ",", "click_column": 0, "views_column": 1, "items_column": 2}
    options["starts"] = {"a": 0, "features": 100, "b": 60000, "c": 70000}
    with pytest.raises(TlbookError, match="set n_header_lines"):
        read(tmp_path, other, **options)
    assert read(tmp_path, other, n_header_lines=1, **options) == [(3, 1, [(0, 0.5)], [2], [], [])]
    with pytest.raises(TlbookError, match="do not overlap"):
        read(tmp_path, other, starts=options["starts"] | {"b": 101})


def test_nested_folders_gzip_and_line_numbers_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 100)
    (tmp_path / "logs/day2").mkdir(parents=True)
    (tmp_path / "logs/_SUCCESS").write_text("done")
    (tmp_path / "logs/day1.txt").write_bytes(f"{GOOD}\r\n".encode() * 20)
    packed = tmp_path / "logs/day2/part-0.GZ"
    packed.write_bytes(gzip.compress(f"{GOOD}\r\n".encode() * 30 + b"cut"))
    log = slots.ClickLog("logs", FIELDS, skip_bad_rows=True)
    assert (rows_of(log), log.skipped) == ([GOOD_ROW] * 50, 1)
    with pytest.raises(TlbookError, match="part-0.GZ, line 31"):
        list(slots.ClickLog("logs", FIELDS))
    packed.write_bytes(packed.read_bytes()[:-9])
    with pytest.raises(TlbookError, match="part-0.GZ cannot be read"):
        list(log)
    monkeypatch.setattr(lines, "LONGEST_LINE", 10)
    with pytest.raises(TlbookError, match="longer than 10 bytes"):
        list(log)


@with_fixtures
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 55313), st.floats(-1e6, 1e6, width=32)), max_size=4), min_size=1, max_size=4
    )
)
def test_any_items_read_back(tmp_path, vectors):
    text = "\n".join(line(*(f"{slot}:{value}" for slot, value in vector)) for vector in vectors)
    assert [row[2] for row in read(tmp_path, text)] == vectors


@with_fixtures
@given(st.text('01:\t .-e"x\0', max_size=12))
def test_any_tail_is_refused_with_its_place_or_read_as_python_reads_it(tmp_path, tail):
    try:
        [(_, _, pairs, *_)] = read(tmp_path, line(tail))
    except TlbookError as error:
        assert "line 1, column" in str(error)
    else:
        items = [item.split(":") for item in tail.rstrip("\t ").split("\t") if item]
        assert pairs == [(int(slot, 16 if "x" in slot else 10), pytest.approx(float(value))) for slot, value in items]


def test_memory_is_flat_at_ten_times_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 50_000)

    def peak(n_rows):
        (tmp_path / "log").write_bytes(f"{GOOD}\n".encode() * n_rows)
        tracemalloc.start()
        assert sum(map(len, slots.ClickLog("log", FIELDS))) == n_rows
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert peak(100_000) < 1.5 * peak(10_000)  # the threads do not always peak together


def test_multislot_as_paddle_documents_it(tmp_path):
    fields = [slots.integer_sequence("words", 5000), slots.integer_value("label", 2)]
    (tmp_path / "part").write_text("3 1234 2345 3456 1 1\n\n0  1 0\r\n")
    [batch] = slots.MultiSlotFiles("part", fields)
    assert (batch["words"].ids.tolist(), batch["words"].lengths.tolist()) == ([1234, 2345, 3456], [3, 0])
    assert batch["label"].tolist() == [1, 0]
    for bad, message in [
        ("4 1234 2345 3456 1 1", "column 6 .*ends before integer_value"),
        ("1 7 1 1 1 1", "column 4 .*2 number"),
        ("1 x 1 1", "column 1 .*'x' is not a number"),
        ("1.5 7 1 1", "column 0 .*its count"),
        ("1 7 1 2", "column 2 .*'label'.*one beyond"),
        ("1 18446744073709551615 1 1", "column 0 .*hash"),
    ]:
        (tmp_path / "part").write_text(f"0 1 0\n{bad}\n")
        with pytest.raises(TlbookError, match=f"part, line 2, {message}"):
            list(slots.MultiSlotFiles("part", fields))


@with_fixtures
@given(st.lists(st.sampled_from(["0", "1", "2", "0.5", "-1", "nan", "x", "99"]), min_size=1, max_size=9))
def test_any_multislot_line_is_refused_with_its_place_or_reads_back(tmp_path, words):
    (tmp_path / "part").write_text(" ".join(words))
    try:
        [batch] = slots.MultiSlotFiles("part", [slots.sparse_float_vector("v", 3)])
    except TlbookError as error:
        assert "line 1, column" in str(error)
    else:
        count = len(batch["v"].ids)
        assert [count, *batch["v"].ids, count, *batch["v"].values] == list(map(float, words))


LIBSVM = {"separator": " ", "click_column": 0, "views_column": None, "items_column": 1}


@pytest.mark.parametrize(
    "text",
    ["1 3:0.5\n0 4:1 5:2\n", "+1 3:0.5 \n-1 4:1 5:2 \n", "# made by sklearn\n 1 qid:7\t3:0.5 # a:b\n0  4:1  5:2"],
)
@pytest.mark.parametrize("views_column", [None, 0])
def test_libsvms_form_has_one_view_a_row(text, views_column, tmp_path):
    rows = read(tmp_path, text, **LIBSVM | {"views_column": views_column})
    assert [row[:3] for row in rows] == [(1, 1, [(3, 0.5)]), (1, 0, [(4, 1), (5, 2)])]


def test_libsvms_form_is_recognised_and_takes_two_labels(tmp_path):
    with pytest.raises(TlbookError, match="libsvm's form.*'views_column': None"):
        read(tmp_path, "1 3:0.5")
    with pytest.raises(TlbookError, match="-1 and of 0"):
        read(tmp_path, "1 3:1\n0 3:1\n-1 3:1", **LIBSVM)


@pytest.mark.parametrize("total", ["Total\t6\t2", "合计:\t6\t2" + "\t" * 18, '"Grand total"\t"6"', "\tSUM\t2"])
def test_a_total_is_left_out_aloud(total, tmp_path, capsys):
    assert read(tmp_path, f"{GOOD}\n{GOOD}\n{total}\n") == [GOOD_ROW] * 2
    assert "line 3 is a total" in capsys.readouterr().out
    assert read(tmp_path, GOOD.replace("查询", "total")) == [GOOD_ROW]
    with pytest.raises(TlbookError, match="not a label"):
        read(tmp_path, line("1:1", click="2").replace("查询", "total"))
