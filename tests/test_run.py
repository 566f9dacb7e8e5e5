"""`tlbook run`, from the outside."""

import os
import signal
import subprocess
import sys

import helpers
import pytest

from tlbook import storage

WORD2VEC = ["run", "ch05/word2vec", "--quick", "--device=cpu"]
TINY_TEXT = " ".join(f"word{index % 12}" for index in range(600))


@pytest.fixture
def tiny(tmp_path):
    """word2vec on a text with far fewer words than the vocabulary, or even the negative samples."""
    helpers.write(tmp_path / "语料.txt", TINY_TEXT)
    return [*WORD2VEC, "--set", "corpus=语料.txt", "--out=输出"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "ch05/word2vek"], "Did you mean ch05/word2vec?"),
        (["run", "mine.py"], "no file mine.py"),
        ([*WORD2VEC, "--set", "learning_rat=1"], "Did you mean learning_rate?"),
        ([*WORD2VEC, "--set", "optimizer=adagard"], "Did you mean adagrad?"),
        ([*WORD2VEC, "--set", "batch_size=many"], "takes a number"),
        ([*WORD2VEC, "--set", "batch_size=0"], "at least 1"),
        ([*WORD2VEC, "--set", "optimizer"], "NAME=VALUE"),
        ([*WORD2VEC, "--preset", "five"], "no preset called five"),
        ([*WORD2VEC, "--set", "corpus=missing.txt"], "no text file missing.txt"),
        (["run", "ch05/reuse_embeddings"], "Run `tlbook run ch05/word2vec` first"),
        (["run", "ch01/placeholders", "--device=gpu"], "TensorFlow sees none"),
        (["run", "ch05/word2vek", "--lang=zh"], "是不是想写"),
    ],
)
def test_a_slip_gets_one_clear_line(arguments, message, tmp_path):
    process = helpers.tlbook(*arguments, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": "-1"})
    assert process.returncode == 2
    [line] = process.stderr.splitlines()
    assert message in line
    assert list(tmp_path.glob("runs/*")) == []


def test_the_seed_decides_the_metrics(tmp_path):
    def metrics(name, seed):
        options = ["--max-steps=300", "--set=vocabulary_size=100", f"--seed={seed}", f"--out={name}"]
        process = helpers.tlbook(*WORD2VEC, *options, cwd=tmp_path)
        assert (process.returncode, process.stderr) == (0, "")
        return helpers.result_in(tmp_path / name)["metrics"]

    assert metrics("first", 5) == metrics("again", 5) != metrics("other", 6)


def test_a_small_corpus_trains_resumes_and_refuses_other_settings(tiny, tmp_path):
    helpers.succeeded(helpers.tlbook(*tiny, "--max-steps=40", cwd=tmp_path))
    first, at_40 = helpers.result_in(tmp_path / "输出"), storage.load(tmp_path / "输出/checkpoint.npz")
    assert (first["data"], first["steps"], first["parameters"]["vocabulary_size"]) == ("own", 40, 13)

    assert "Resuming" in helpers.succeeded(helpers.tlbook(*tiny, "--max-steps=1", cwd=tmp_path))
    at_41 = storage.load(tmp_path / "输出/checkpoint.npz")
    assert at_41["progress"][0] == {"steps": 41}
    assert helpers.result_in(tmp_path / "输出")["metrics"]["initial_loss"] == first["metrics"]["initial_loss"]
    accumulated = "word2vec_layer/embeddings/Adagrad"  # only ever grows, unless it was reset
    assert (at_41["variables"][accumulated] >= at_40["variables"][accumulated]).all()

    refused = helpers.tlbook(*tiny, "--set=optimizer=SGD", cwd=tmp_path)
    assert (refused.returncode, "optimizer: adagrad -> sgd" in refused.stderr) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_the_last_checkpoint_whole(tiny, tmp_path):
    endless = [*tiny, "--set=n_epoch=1000000", "--set=print_freq=50"]
    saving_at_every_step = """if True:
        import wrapt, tlbook.cli
        at_once = {"SECONDS_BETWEEN_SAVES": 0, "SHARE_FOR_SAVING": 1e9}
        wrapt.register_post_import_hook(lambda module: vars(module).update(at_once), "tlbook.runner.checkpoints")
        tlbook.cli.main()
        """
    with subprocess.Popen(
        [sys.executable, "-u", "-c", saving_at_every_step, *endless],
        env=helpers.ENVIRONMENT,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # a background job ignores it
    ) as process:
        next(line for line in process.stdout if line.startswith("Step 100 "))
        process.send_signal(signal.SIGINT)
        assert "Interrupted" in process.stdout.read()
    assert process.returncode == 130
    assert os.listdir(tmp_path / "输出") == ["checkpoint.npz"]
    assert storage.load(tmp_path / "输出/checkpoint.npz")["progress"][0]["steps"] >= 99


TRAINER = """
import tensorflow as tf

weight = tf.Variable(0.0)
cost = tf.square(weight - 100)
train_op = tf.train.GradientDescentOptimizer(0.001).minimize(cost)
sess = tf.Session()
sess.run(tf.global_variables_initializer())

def train():
    while True:
        sess.run(train_op)
"""


def test_a_readers_script_runs_unchanged_among_its_own_files(tmp_path):
    folder = tmp_path / "我的代码"
    helpers.write(folder / "trainer.py", TRAINER)
    helpers.write(folder / "texts/title.txt", "a title")
    helpers.write(folder / "log.txt", "old")
    script = """
    import sys
    import matplotlib.pyplot as plt
    import tensorflow as tf
    from trainer import cost, sess, train, train_op, weight

    n_epoch = 5
    tf.flags.DEFINE_string("greeting", "", "")

    def main(_):
        train()
        after_three = sess.run(weight)
        for epoch in range(n_epoch):
            _, loss = sess.run([train_op, cost])
        title = tf.gfile.GFile("texts/title.txt").read()
        print(tf.flags.FLAGS.greeting, title, n_epoch, sess.run(weight) == after_three)
        open("log.txt", "w").write("new")
        plt.plot([loss])
        plt.pause(1000)

    tf.app.run()
    """
    helpers.write(folder / "main.py", script)
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    options = ["--max-steps=3", "--set=n_epoch=7", "--out=out", "--", "--greeting=hello"]
    process = helpers.tlbook("run", folder / "main.py", *options, cwd=tmp_path)
    assert "hello a title 7 True" in helpers.succeeded(process)
    assert process.stderr == ""
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    assert sorted(os.listdir(tmp_path / "out")) == ["figure_1.png", "log.txt", "result.json"]
    result = helpers.result_in(tmp_path / "out")
    assert (result["steps"], result["parameters"]) == (3, {"n_epoch": 7})
    assert set(result) >= {"target", "device", "data", "seed", "seconds", "metrics", "versions"}


def test_minutes_end_even_a_loop_that_cannot_be_watched(tmp_path):
    helpers.write(tmp_path / "endless.py", TRAINER + "[sess.run(train_op) for _ in iter(int, 1)]")
    output = helpers.succeeded(helpers.tlbook("run", "endless.py", "--minutes=0.005", "--out=out", cwd=tmp_path))
    assert "ends early" in output
    assert helpers.result_in(tmp_path / "out")["steps"] > 1


def test_a_script_past_the_limit_is_refused(tmp_path):
    (tmp_path / "data.py").write_text("#" * 5_000_001)
    process = helpers.tlbook("run", "data.py", cwd=tmp_path)
    assert process.returncode == 2 and "the limit for such a file is 5,000,000" in process.stderr
