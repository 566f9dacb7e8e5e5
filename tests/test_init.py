import helpers

from tlbook.book import catalog


def test_init_gives_chapters_that_run_and_never_overwrites(tmp_path):
    helpers.succeeded(helpers.tlbook("init", "我的 代码", cwd=tmp_path))
    work = tmp_path / "我的 代码"
    assert len(list(work.glob("*/*.py"))) == len(list(work.glob("*/*.ipynb"))) == len(catalog.listings())
    mine, lost = work / "ch01_introduction/linear_regression.py", work / "ch01_introduction/placeholders.py"
    edited = mine.read_text(encoding="utf-8").replace("n_steps = 200", "n_steps = 7")
    mine.write_text(edited, encoding="utf-8")
    lost.unlink()

    assert "Copied 1 files" in helpers.succeeded(helpers.tlbook("init", work, cwd=tmp_path))
    assert mine.read_text(encoding="utf-8") == edited and lost.exists()
    helpers.succeeded(helpers.python(mine, "--quick", "--out=out", cwd=work))
    result = helpers.result_in(work / "out")
    assert (result["target"], result["steps"]) == ("ch01/linear_regression", 7)


def test_init_explains_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    process = helpers.tlbook("init", "file/below", cwd=tmp_path)
    assert process.returncode == 2 and "Cannot write" in process.stderr
