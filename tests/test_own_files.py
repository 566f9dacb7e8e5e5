"""Where a reader's script works, and that no trial costs the reader a file."""

import os
import signal
import subprocess
import sys
import time

import helpers
import numpy as np
import psutil
import pytest

from tlbook.runner.overlay import files

LARGE = files.SMALL_BYTES + 1
TRAINS = """
import tensorflow as tf
weight = tf.Variable(1.0, name="weight")
step = tf.train.GradientDescentOptimizer(0.1).minimize(weight**2)
sess = tf.Session()
sess.run(tf.global_variables_initializer())
for _ in range(5):
    sess.run(step)
"""
DESTROYS = """
import os, pathlib, shutil, subprocess, sys
import h5py, settings
here = os.path.dirname(__file__)
assert os.path.getsize("large.bin") == os.path.getsize("../data/large.bin") > 1e7
tf.gfile.DeleteRecursively("checkpoint")
assert not os.path.exists("checkpoint/large.bin")
tf.train.Saver().save(sess, "checkpoint/model")
shutil.rmtree("../data")
assert not os.path.exists("../data")
with open("large.bin", "rb") as file:
    os.remove(file.name)
for name in ("a.txt", os.path.join(here, "b.txt"), os.path.join(sys.path[0], "c.txt"), settings.LOG, "../d.txt"):
    open(name, "a").write(" new")
tf.python_io.TFRecordWriter("../logs/one").close()
h5py.File("e.h5", "w").close()
os.rename("训练 图片", "renamed")
subprocess.run([sys.executable, "-c", "import os; os.remove('f.txt'); open('../g.txt', 'w')"], check=True)
"""


def large_file(path, beginning=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(beginning)
        file.truncate(LARGE)


def snapshot(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    for name in ("src/large.bin", "src/checkpoint/large.bin", "data/large.bin"):
        large_file(tmp_path / "project" / name)
    for name in (
        "a.txt",
        "b.txt",
        "c.txt",
        "log.txt",
        "../d.txt",
        "e.h5",
        "f.txt",
        "../g.txt",
        "../logs/one",
        "训练 图片/1.png",
    ):
        helpers.write(tmp_path / "project/src" / name, "old")
    helpers.write(tmp_path / "project/src/settings.py", "import os\nLOG = os.path.dirname(__file__) + '/log.txt'")
    helpers.write(tmp_path / "project/src/mine.py", TRAINS + DESTROYS)
    return tmp_path / "project"


@pytest.mark.parametrize("option", ["--quick", "--max-steps=2", "--out=out"])
def test_a_trial_sees_every_file_and_changes_none(option, project, tmp_path):
    before = snapshot(project)
    said = helpers.succeeded(helpers.tlbook("run", project / "src/mine.py", option, cwd=tmp_path))
    assert snapshot(project) == before
    assert "and not these: .., large.bin" in said
    [out] = (path.parent for path in tmp_path.rglob("result.json"))
    for name in ("a.txt", "b.txt", "c.txt", "log.txt", "parent/d.txt"):
        assert (out / name).read_text() == "old new"
    assert sorted(os.listdir(out)) == [
        *("a.txt", "b.txt", "c.txt", "checkpoint", "e.h5", "log.txt", "parent", "renamed", "result.json")
    ]


def test_diff_sees_every_file_and_changes_none(project, tmp_path):
    before = snapshot(project)
    reference = helpers.write(tmp_path / "other/reference.py", TRAINS)
    helpers.succeeded(helpers.tlbook("diff", project / "src/mine.py", reference, cwd=tmp_path))
    assert snapshot(project) == before


def test_a_path_given_as_an_argument_does_not_lead_to_the_original(tmp_path):
    helpers.write(
        tmp_path / "src/mine.py", "import sys\nlog = ''\nopen(log, 'a').write('1')\nopen(sys.argv[1], 'a').write('2')"
    )
    log = helpers.write(tmp_path / "log.txt", "old")
    helpers.succeeded(helpers.tlbook("run", "src/mine.py", "--set=log=log.txt", "--out=out", "log.txt", cwd=tmp_path))
    assert (log.read_text(), (tmp_path / "out/parent/log.txt").read_text()) == ("old", "old12")


def test_what_was_not_copied_is_read_in_every_usual_way(tf, tmp_path):
    import h5py

    data = tmp_path / "project/data"
    for number in range(files.SMALL_FILES + 1):
        helpers.write(data / f"pictures/{number}.txt", str(number))
    np.save(data / "numbers.npy", np.arange(5))
    with h5py.File(data / "numbers.h5", "w") as file:
        file["numbers"] = np.arange(5)
    with tf.python_io.TFRecordWriter(str(data / "one.tfrecord")) as writer:
        writer.write(b"record")
    with tf.Session() as sess:
        sess.run(tf.Variable(7.0, name="weight").initializer)
        tf.train.Saver(save_relative_paths=True).save(sess, str(data / "ckpt/model"))
    code = f"""
        import glob, os, pathlib, h5py, numpy as np, tensorflow as tf, tensorlayer as tl
        os.chdir("../data")
        counts = [
            len(os.listdir("pictures")), len(glob.glob("pictures/*.txt")), len(tf.gfile.Glob("pictures/*")),
            len(tf.gfile.ListDirectory("pictures")), len(list(pathlib.Path().rglob("*.txt"))),
            sum(name.endswith(".txt") for _, _, names in os.walk("..") for name in names),
            len(tl.files.load_file_list("pictures", ".txt", printable=False)),
        ]
        assert counts == [{files.SMALL_FILES + 1}] * 7, counts
        assert pathlib.Path("pictures/3.txt").read_text() == tf.gfile.GFile("pictures/3.txt").read() == "3"
        assert np.load("numbers.npy", mmap_mode="r").sum() == h5py.File("numbers.h5")["numbers"][:].sum() == 10
        assert list(tf.python_io.tf_record_iterator("one.tfrecord")) == [b"record"]
        weight, sess = tf.Variable(0.0, name="weight"), tf.Session()
        tf.train.Saver().restore(sess, tf.train.latest_checkpoint("ckpt"))
        records = tf.data.TFRecordDataset("one.tfrecord").make_one_shot_iterator().get_next()
        assert sess.run([weight, tf.read_file("pictures/5.txt"), records]) == [7, b"5", b"record"]
        import pyarrow
        pyarrow.OSFile("pictures/6.txt")
    """
    process = helpers.tlbook("run", helpers.write(tmp_path / "project/src/mine.py", code), "--out=out", cwd=tmp_path)
    assert "pyarrow.OSFile" in process.stderr, process.stderr
    assert f"{data / 'pictures/6.txt'} exists, but" in process.stderr and "Give its full path" in process.stderr
    assert os.listdir(tmp_path / "out") == []


def test_a_crowded_folder_is_not_copied(tmp_path):
    for number in range(files.SMALL_FILES + 1):
        helpers.write(tmp_path / f"home/pictures/{number}.png", "")
    helpers.write(tmp_path / "home/notes.txt", "")
    overlay = files.Overlay(tmp_path / "home", tmp_path / "out")
    overlay.create()
    assert sorted(path.name for path in overlay.folder.rglob("*")) == ["notes.txt", "pictures"]


def test_a_plain_run_works_in_the_scripts_folder_and_a_trial_is_told_of_an_earlier_ones_file(tmp_path):
    saves = "import matplotlib.pyplot as plt, tensorlayer as tl\nplt.plot([1])\n"
    saves += "tl.files.save_npz([weight], 'model.npz', sess)"
    helpers.write(tmp_path / "code/train.py", TRAINS + saves)
    helpers.write(tmp_path / "code/test.py", "import tensorlayer as tl\nprint('weight', tl.files.load_npz()[0])")
    helpers.succeeded(helpers.tlbook("run", "code/train.py", "--max-steps=1", cwd=tmp_path))
    [trial] = tmp_path.glob("runs/*")
    assert (
        f"An earlier run saved that file: {trial / 'model.npz'}"
        in helpers.tlbook("run", "code/test.py", cwd=tmp_path).stderr
    )

    helpers.succeeded(helpers.tlbook("run", "code/train.py", cwd=tmp_path))
    assert sorted(os.listdir(tmp_path / "code")) == ["model.npz", "test.py", "train.py"]
    assert sorted(os.listdir(max(tmp_path.glob("runs/train-*")))) == ["figure_1.png", "result.json"]
    assert "weight 0.32" in helpers.succeeded(helpers.tlbook("run", "code/test.py", cwd=tmp_path))
    assert "weight 0.8" in helpers.succeeded(helpers.tlbook("run", "code/test.py", "--out", trial, cwd=tmp_path))


def started(*arguments):
    return subprocess.Popen(
        [sys.executable, "-u", "-m", "tlbook", *arguments],
        env=helpers.ENVIRONMENT,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # a background job ignores it
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no preexec_fn")
def test_a_held_folder_is_refused_and_a_killed_run_leaves_its_work_and_no_stale_copy(tmp_path):
    helpers.write(tmp_path / "out/result.json", '{"format": 1, "target": "mine.py", "metrics": {}}')
    helpers.write(tmp_path / "input.txt", "old")
    helpers.write(
        tmp_path / "mine.py", "import time\nopen('saved.txt', 'w').write('work')\nprint('ready')\ntime.sleep(99)"
    )
    helpers.write(tmp_path / "next.py", "print('read', open('input.txt').read(), open('saved.txt').read())")
    with started("run", "mine.py", "--out=out") as first:
        next(line for line in first.stdout if line.startswith("ready"))
        second = helpers.tlbook("run", "next.py", "--out=out", cwd=tmp_path)
        first.kill()
    assert (second.returncode, "Another run is working in" in second.stderr) == (2, True)
    assert not (tmp_path / "out/result.json").exists()
    helpers.write(tmp_path / "input.txt", "new")
    helpers.write(tmp_path / "out/.partial-0123abcd-model.npz", "")
    assert "read new work" in helpers.succeeded(helpers.tlbook("run", "next.py", "--out=out", cwd=tmp_path))
    assert sorted(os.listdir(tmp_path / "out")) == ["result.json", "saved.txt"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_in_diff_is_no_verdict(tmp_path):
    helpers.write(tmp_path / "mine.py", "while True: pass")
    with started("diff", "mine.py") as process:
        while not psutil.Process(process.pid).children():
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_a_folder_that_cannot_be_written_is_refused_at_the_start(tmp_path, monkeypatch):
    from tlbook.messages import TlbookError
    from tlbook.runner import folders

    def refuse(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.touch", refuse)  # root may write anywhere
    with pytest.raises(TlbookError, match="Cannot write to .*Permission denied"):
        folders.create(tmp_path, tmp_path, "mine")
