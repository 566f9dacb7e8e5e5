"""What once went wrong without a word. The expected values of 2018 were printed by the real 2018 stack."""

import ast
from pathlib import Path

import helpers
import numpy as np
import pytest

from tlbook.messages import TlbookError


@pytest.fixture
def model(tf, tl):
    x = tf.placeholder(tf.float32, [None, 4])
    net = tl.layers.DropoutLayer(tl.layers.InputLayer(x, name="in"), keep=0.5, name="drop")
    net = tl.layers.DenseLayer(net, 3, name="out")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        yield sess, net, x


@pytest.mark.parametrize("batch_size", [1, 10, 16, 30, 50])
def test_predict_keeps_a_row_for_each_example(tf, tl, model, batch_size):
    sess, net, x = model
    X = np.random.rand(30, 4)
    wanted = {"scores": net.outputs, "labels": tf.argmax(net.outputs, 1), "deep": tf.stack([net.outputs] * 2, 2)}
    whole, parts = (tl.utils.predict(sess, net, X, x, wanted, size) for size in (None, batch_size))
    for name in wanted:
        np.testing.assert_allclose(parts[name], whole[name], atol=1e-6, strict=True)
    assert tl.utils.predict(sess, net, X.tolist(), x, net.outputs, batch_size).shape == (30, 3)


@pytest.mark.parametrize("kind", ["npz", "npz_dict"])
def test_saving_nothing_is_refused_and_keeps_the_earlier_file(tl, model, kind):
    sess, net, _ = model
    save = getattr(tl.files, f"save_{kind}")
    save(net.all_params, "model.npz", sess)
    before = Path("model.npz").read_bytes()
    for nothing in (None, []):
        with pytest.raises(TlbookError, match="all_params"):
            save(nothing, "model.npz", sess)
    assert Path("model.npz").read_bytes() == before


@pytest.mark.parametrize("contents", [{"params": []}, {}])
def test_an_empty_file_of_2018_is_refused(tl, model, contents):
    sess, net, _ = model
    np.savez("model.npz", **contents)
    with pytest.raises(TlbookError, match="no weights"):
        tl.files.load_and_assign_npz(sess, "model.npz", net)
    with pytest.raises(TlbookError, match="no weights"):
        tl.files.load_and_assign_npz_dict("model.npz", sess)


def test_loaders_carry_on_but_say_what_they_did_not_load(tf, tl, model, capsys):
    sess, net, _ = model
    assert tl.files.load_and_assign_npz(sess, "gone.npz", net) is False
    assert tl.files.load_and_assign_npz_dict("gone.npz", sess) is False
    tl.files.load_ckpt(sess)
    tl.files.load_ckpt(sess, is_latest=False)
    assert capsys.readouterr().out.count("nothing was loaded") == 4

    tl.files.save_npz(net.all_params[:1], "part.npz", sess)
    assert tl.files.load_and_assign_npz(sess, "part.npz", net) is net
    assert "first 1 of the network's 2" in capsys.readouterr().out

    Path("checkpoint").mkdir()
    saved = sess.run(net.all_params[0])
    tl.files.save_ckpt(sess)
    sess.run(tf.global_variables_initializer())
    tl.files.load_ckpt(sess)
    assert (sess.run(net.all_params[0]) == saved).all() and "[tlbook]" not in capsys.readouterr().out
    tf.get_variable("new", [1])
    tl.files.load_ckpt(sess)
    assert "not restored (Key new not found)" in capsys.readouterr().out


def test_a_loop_without_a_batch_is_told_why_once(tl, capsys):
    data = np.arange(7)
    for _ in range(3):
        assert not list(tl.iterate.minibatches(data, data, 8))
        assert not list(tl.iterate.seq_minibatches(data, data, batch_size=4, seq_length=5))
        assert not list(tl.iterate.seq_minibatches2(data, data, 9, 2))
        assert not list(tl.iterate.ptb_iterator(data, 10, 2))
        assert len(list(tl.iterate.minibatches(data, data, 7))) == 1
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 4 and all("7 examples" in line for line in lines)
    assert "batch_size=4, seq_length=5" in lines[1]


def test_fit_says_why_it_cannot_validate(tf, tl, model, capsys):
    sess, net, x = model
    y_, X = tf.placeholder(tf.float32, [None, 4]), np.ones((20, 4))
    cost = tf.reduce_mean(net.outputs)
    step = tf.train.GradientDescentOptimizer(0.1).minimize(cost)
    with pytest.raises(ZeroDivisionError):
        tl.utils.fit(sess, net, step, cost, X, X, x, y_, batch_size=10, X_val=X[:3], y_val=X[:3])
    assert "3 examples do not fill one batch with batch_size=10" in capsys.readouterr().out


def as_readers(code, filename="mine.py", **names):
    from tlbook.bridge import rewriting

    exec(compile(rewriting.rewritten(ast.parse(code)), filename, "exec"), names)
    return names


IN_2018 = {
    "255 * label": ("int64", 1785),
    "label + 250": ("int64", 257),
    "label - 10": ("int64", -3),
    "label ** 4": ("int64", 2401),
    "label << 8": ("int64", 1792),
    "label * thousand": ("int64", 7000),
    "sum(labels)": ("int64", 307),
    "np.int32(2**30) * 4": ("int64", 2**32),
    "np.array(7, np.uint8) * 255": ("int64", 1785),
    "label * label": ("uint8", 49),
    "label / 2": ("float64", 3.5),
    "labels * 255": ("uint8", [249, 56, 156]),
    "1000 * labels": ("uint16", [7000, 3392, 34464]),
    "labels * -1": ("int16", [-7, -200, -100]),
    "labels + 70000": ("uint32", [70007, 70200, 70100]),
    "labels.astype(np.int8) * 255": ("int16", [1785, -14280, 25500]),
    "labels.astype(np.int32) * 1000": ("int32", [7000, 200000, 100000]),
}


@pytest.mark.parametrize("expression", IN_2018)
def test_small_integers_widen_as_in_2018(tf, expression):
    labels = np.array([7, 200, 100], np.uint8)
    value = as_readers(f"value = {expression}", np=np, labels=labels, label=labels[0], thousand=1000)["value"]
    assert (value.dtype, value.tolist()) == IN_2018[expression]


def test_libraries_and_numba_keep_their_own_integers(tf):
    assert as_readers("value = label * 2", np.__file__, label=np.uint8(7))["value"].dtype == np.uint8
    code = "import numba\ndef scale(x): return x * 1000\nvalue = numba.njit(scale)(7), numba.vectorize(scale)(7)"
    assert as_readers(code)["value"] == (7000, 7000)


def test_axes_are_found_and_added_as_in_2018(tmp_path):
    code = """
        import sys
        assert "matplotlib" not in sys.modules
        import matplotlib
        matplotlib.use("Agg")
        import matplotlib.pyplot as plt
        from mpl_toolkits.mplot3d import Axes3D

        figure = plt.figure("solid")
        axes = Axes3D(figure)
        assert figure.axes == [axes] and figure.gca(projection="3d") is axes and axes.w_xaxis is axes.xaxis
        figure = plt.figure("replaced")
        figure.gca()
        assert [plt.gca(projection="3d")] == figure.axes and figure.axes[0].name == "3d"
        figure = plt.figure("again")
        [line] = plt.plot([0, 1])
        assert figure.add_subplot(1, 1, 1) is plt.axes() is line.axes and len(figure.axes) == 1
        assert figure.add_subplot(111, label="other") is not line.axes is not line.axes.twinx()
        assert figure.add_axes([0, 0, 0.2, 0.2]) is figure.add_axes([0, 0, 0.2, 0.2])
        plt.figure("bare").figimage([[0, 1]])
        plt.figure("empty")
        """
    helpers.succeeded(helpers.tlbook("run", helpers.write(tmp_path / "draw.py", code), "--out=out", cwd=tmp_path))
    assert {path.stem for path in tmp_path.glob("out/*.png")} == {"solid", "replaced", "again", "bare"}
