"""`tlbook diff` on what a class hands in."""

import csv
import io
import zipfile

import helpers
import pytest

from tlbook.blueprint import submissions
from tlbook.book import catalog, plain, source

RIGHT = plain.script(source.read(catalog.find("ch01/linear_regression").path), {})


def zipped(files, encoding=None):
    """With an `encoding`, names are written as a program does that does not say which it has used."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr("?" * len(name.encode(encoding)) if encoding else name, content)
    written = data.getvalue()
    for name in files if encoding else ():
        written = written.replace(b"?" * len(name.encode(encoding)), name.encode(encoding))
    return written


def test_a_class_gets_a_table_totals_a_sheet_and_pages(tmp_path):
    files = {
        "=1+1.py": RIGHT,
        "李四/作业.py": "# 抄的\n" + RIGHT,
        "王五/main.py": "import helper\n"
        + RIGHT.replace("reduce_mean(", "reduce_sum(", 1).replace("loss =", "loss  ="),
        "王五/helper.py": "",
        "赵六.py": "raise Exception('<script>alert(1)</script>')",
        "报告.docx": "",
        "broken.zip": "PK",
    }
    for name, code in files.items():
        helpers.write(tmp_path / "class" / name, code)
    (tmp_path / "class/张三.zip").write_bytes(zipped({"线性回归.py": "pass\n" + RIGHT}, "gbk"))
    process = helpers.tlbook("diff", "class", "--report=out", cwd=tmp_path)
    assert (process.returncode, process.stderr) == (2, "")
    assert "5 submissions: 3 the same, 1 different, 1 cannot tell; 2 identical to another." in process.stdout
    assert all(f"  {name}: " in process.stdout for name in ("报告.docx", "broken.zip", "王五/helper.py"))

    sheet = (tmp_path / "out/results.csv").read_bytes()
    assert sheet.startswith(b"\xef\xbb\xbf")
    rows = {row["file"]: row for row in csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))}
    assert (rows["'=1+1.py"]["identical to"], rows["李四/作业.py"]["identical to"]) == ("李四/作业.py", "'=1+1.py")
    assert rows["张三.zip/线性回归.py"]["result"] == "the same computation"
    assert (rows["王五/main.py"]["differences"], rows["报告.docx"]["result"]) == ("1", "Left out")
    page = (tmp_path / "out" / rows["赵六.py"]["feedback"]).read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page


@pytest.mark.parametrize("encoding", [None, "gbk", "utf-8"])
def test_a_zip_file_keeps_its_names_and_stays_in_its_folder(encoding, tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"../../作业.py": ""}, encoding))
    with submissions.found_in(tmp_path / "a.zip") as found:
        assert found.scripts["a.zip/作业.py"].resolve().is_relative_to(found.scratch.resolve())


def test_a_zip_file_past_the_limits_is_named_and_not_opened(tmp_path, monkeypatch):
    nested = zipped({"a.py": ""})
    for _ in range(submissions.MOST_NESTED):
        nested = zipped({"in.zip": nested})
    (tmp_path / "deep.zip").write_bytes(nested)
    (tmp_path / "large.zip").write_bytes(zipped({"a.py": "#" * 2000}))
    monkeypatch.setattr(submissions, "MOST_BYTES", 1000)
    with submissions.found_in(tmp_path) as found:
        assert (found.scripts, list(found.left_out)) == ({}, ["deep.zip/in.zip/in.zip/in.zip", "large.zip"])
