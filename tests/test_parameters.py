import ast
import contextlib

import helpers
import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook.book import parameters, source
from tlbook.messages import TlbookError


def variables_after(path, *assignments):
    code = source.read(path)
    tree = ast.parse(code.code)
    parameters.inject(tree, code, parameters.overrides(code, None, assignments))
    variables = {}
    exec(compile(tree, "script", "exec"), variables)
    return variables


def test_set_reaches_every_kind_of_top_level_parameter(tmp_path):
    script = """
    rows, columns = 2, 3
    cells = rows * columns
    rate = 1 / 4
    rate = rate / 2
    if True:
        name: str = "x"
        shuffle = True
    """
    found = variables_after(helpers.write(tmp_path / "s.py", script), "rows=1e1", "rate=1", "name=007", "shuffle=FALSE")
    assert [found[name] for name in ("cells", "rate", "name", "shuffle")] == [30, 0.5, "007", False]


def test_a_notebooks_magics_are_left_out_and_its_cells_remembered(tmp_path):
    cells = ["%matplotlib inline\n!pip install x\nn = 1", "%%bash\nls", "%%time\nm = (n\n     % 2)\n%time k = m + 1"]
    nbformat.write(helpers.notebook_of(cells[0], cells[1], cells[2]), tmp_path / "n.ipynb")
    assert variables_after(tmp_path / "n.ipynb", "n=4")["k"] == 1
    code = source.read(tmp_path / "n.ipynb")
    assert code.place(code.code.split("\n").index("k = m + 1") + 1) == "n.ipynb, cell 3, line 4"


@given(typed=st.text(), default=st.sampled_from([1, 1.0, "a", True, None, [1], ...]))
def test_whatever_is_typed_stays_data(typed, default):
    with contextlib.suppress(TlbookError):
        value = parameters.parse("name", typed, default)
        assert ast.literal_eval(repr(value)) == value
        assert isinstance(value, str) or not isinstance(default, str)


def test_a_path_is_anchored_but_a_word_is_not(tmp_path):
    (tmp_path / "adam").mkdir()
    (tmp_path / "text8").touch()
    assert parameters.anchored("adam", tmp_path, default="adagrad") == "adam"
    assert parameters.anchored("adam", tmp_path, default=None) == str(tmp_path / "adam")
    assert parameters.anchored("text8", tmp_path) == str(tmp_path / "text8")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", "# 注释".encode("gbk"), "GBK"),
        ("a.txt", b"", "not a Python script"),
        ("a.ipynb", b"{", "not a readable"),
    ],
)
def test_a_file_that_cannot_be_read(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TlbookError, match=cause):
        source.read(tmp_path / name)
