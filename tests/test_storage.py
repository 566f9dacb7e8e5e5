import os
import pickle
from collections import Counter

import helpers
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tlbook import storage
from tlbook.messages import TlbookError

FIXTURES = helpers.TESTS / "fixtures"
keys = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
values = st.recursive(
    keys | st.sets(st.integers()) | st.lists(st.integers(), min_size=101, max_size=105),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=10,
)


@given(value=values)
def test_what_is_saved_comes_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "value.npz"
    storage.save(path, value)
    assert storage.load(path) == value


@given(value=values)
def test_what_numpy_pickled_comes_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "value.npy"
    np.save(path, {"value": value})
    assert storage.load(path) == {"value": value}


@given(data=st.data(), name=st.sampled_from(["saved_in_2018/any.npy", "saved_in_format_1/list.npz"]))
def test_a_file_cut_short_gets_a_message(tmp_path_factory, data, name):
    whole = (FIXTURES / name).read_bytes()
    path = tmp_path_factory.getbasetemp() / "cut"
    path.write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
    with pytest.raises(TlbookError, match="cut short"):
        storage.load(path)


@pytest.mark.parametrize("folder", ["saved_in_2018", "saved_in_format_1"])
def test_stored_files_open_whole(folder):
    weights = [[[0, 1], [2, 3], [4, 5]], [0.5, -0.5]]
    assert [array.tolist() for array in storage.load(FIXTURES / folder / "list.npz")["params"]] == weights
    assert storage.load(FIXTURES / folder / "named.npz")["b:0"].tolist() == weights[1]
    vocabulary = storage.load(FIXTURES / folder / "any.npy")
    assert vocabulary.pop("vector").tolist() == [[1, 0, 0], [0, 1, 0]]
    assert vocabulary == {
        "count": [["UNK", 1], ("词", 2)],
        "reverse": {0: "UNK", 1: "词"},
        "data": [1, 0, 1] * 50,
        "mean": 0.25,
    }


def test_ragged_arrays_and_counters_are_saved_without_pickle():
    storage.save("x.npz", [np.array([[1], [2, 3]], object), Counter("aab")])
    with np.load("x.npz", allow_pickle=False) as file:
        assert all(file[name].dtype != object for name in file)
    ragged, counter = storage.load("x.npz")
    assert ragged.tolist() == [[1], [2, 3]]
    assert counter.most_common(1) == [("a", 2)]


class Calls:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def test_a_file_cannot_run_code():
    np.savez("x.npz", params=np.array([Calls(os.mkdir, ("ran",))], object))
    with pytest.raises(TlbookError, match="asks to run .*mkdir"):
        storage.load("x.npz")
    assert not os.path.exists("ran")


def test_a_file_cannot_hand_numpy_a_pointer():
    np.save("x.npy", {"x": Calls(np.ndarray, ((1,), np.dtype(object), b"\x01" * 8))})
    with pytest.raises(TlbookError, match="damaged"):
        storage.load("x.npy")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html>", "web page"),
        (pickle.dumps([1]), "not a NumPy file"),
    ],
)
def test_something_else_in_place_of_weights_is_named(tmp_path, content, cause):
    (tmp_path / "x.npz").write_bytes(content)
    with pytest.raises(TlbookError, match=cause):
        storage.load("x.npz")


def test_a_newer_format_is_refused():
    np.savez("x.npz", tlbook_format=2)
    with pytest.raises(TlbookError, match="newer tlbook"):
        storage.load("x.npz")


def test_an_interrupted_save_keeps_the_old_file(tmp_path, monkeypatch):
    storage.save("x.npz", "old")

    def interrupted(file, **arrays):
        file.write(b"PK half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        storage.save("x.npz", "new")
    assert storage.load("x.npz") == "old"
    assert os.listdir(tmp_path) == ["x.npz"]
