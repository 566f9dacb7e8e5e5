"""The record of patches, and TensorFlow's private names."""

import ast
import re
import types

import helpers
import numpy as np
import pytest

from tlbook import current, generate, paths
from tlbook.bridge import internals
from tlbook.messages import TlbookError
from tlbook.patching import Patch, original, replace, wrap


def patch_of(install, fits=()):
    return Patch(install, fits, needs=(), after="")


class Greeter:
    def greet(self, name):
        return f"hello {name}"


def test_patches_stack_and_come_off_in_any_order():
    class Child(Greeter):
        pass

    loud = patch_of(lambda: wrap(Child, "greet", lambda greet, self, name: greet(self, name).upper()))
    asking = patch_of(lambda: wrap(Child, "greet", lambda greet, self, name: greet(self, name) + "? yes"))
    for patch in (loud, asking, loud):
        patch.apply()
    assert Child().greet("you") == Child.greet(Child(), "you") == "HELLO YOU? yes"
    assert original(Child, "greet") is Greeter.greet and Greeter().greet("you") == "hello you"
    loud.undo()
    assert Child().greet("you") == "hello you? yes"
    asking.undo()
    assert "greet" not in vars(Child)


def test_a_patch_that_fails_or_does_not_fit_changes_nothing():
    module = types.SimpleNamespace(size=1)
    with pytest.raises(AttributeError):
        patch_of(lambda: (replace(module, size=2, new=3), wrap(module, "gone", print))).apply()
    with pytest.raises(TlbookError, match="numpy<1"):
        patch_of(lambda: replace(module, size=2), fits=["numpy<1"]).apply()
    assert vars(module) == {"size": 1}


def test_the_manual_lists_the_patches_that_there_are():
    assert generate.BRIDGE_PAGE.read_text(encoding="utf-8") == generate.bridge_page(), "run python -m tlbook.generate"


def every_name():
    found = [one for value in vars(internals).values() for one in (value if isinstance(value, list) else [value])]
    return {str(one): one for one in found if isinstance(one, internals.Name)}


def test_private_names_exist_and_stand_nowhere_else(tf):
    assert [text for text, name in every_name().items() if not name.exists] == []
    private = {name.attribute for name in every_name().values() if name.attribute.startswith("_")}
    for path in paths.PACKAGE.rglob("*.py"):
        code = path.read_text(encoding="utf-8")
        assert not re.search(r"(from|import) tensorflow\.(python|core)", code), path
        assert not private & {node.attr for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Attribute)}, path


def trained_losses(tf, tl):
    with tf.Graph().as_default(), tf.Session() as sess:
        pictures = tf.nn.lrn(tf.ones([2, 3, 1, 4]), 1, 1.0, 1.0, 0.5)
        net = tl.layers.InputLayer(tf.nn.dropout(tf.reshape(pictures, [2, 3, 4]), keep := tf.placeholder(tf.float32)))
        start = tf.constant_initializer(0.1)
        net = tl.layers.RNNLayer(net, tf.contrib.rnn.BasicLSTMCell, n_hidden=2, n_steps=3, initializer=start)
        loss = tf.reduce_sum(net.outputs)
        step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
        sess.run(tf.global_variables_initializer())
        return [sess.run([loss, step], {keep: 1})[0] for _ in range(3)]


def test_without_any_one_private_name_the_speed_ups_that_need_it_are_off_and_training_is_the_same(tf, tl, monkeypatch):
    from tlbook.bridge import speed

    speed_ups = [speed.running.twins_kept_up, *speed.EVERYWHERE, *speed.ON_THE_CPU]
    expected = trained_losses(tf, tl)
    try:
        for name in {str(name): name for patch in speed_ups for name in patch.needs}.values():
            with monkeypatch.context() as hidden:
                for patch in speed_ups:
                    patch.undo()
                hidden.setattr(name, "attribute", "renamed")
                speed.switch(True)
                off = [patch for patch in speed_ups if patch.state == "off"]
                assert off == [patch for patch in speed_ups if any(one is name for one in patch.needs)] != []
                assert np.allclose(trained_losses(tf, tl), expected, rtol=1e-5), name
    finally:
        speed.switch(current.run.settings.speed_ups)


def test_doctor_names_the_speed_up_that_is_off(tmp_path):
    hiding = """
        import wrapt
        wrapt.register_post_import_hook(
            lambda module: delattr(module, "_GradientsHelper"), "tensorflow.python.ops.gradients_util"
        )
    """
    helpers.write(tmp_path / "site/sitecustomize.py", hiding)
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    off = r"bridge.needed_gradients\W+switched off, since this TensorFlow has no ops.gradients_util._GradientsHelper"
    assert re.search(off, helpers.succeeded(helpers.tlbook("doctor", **options)))
    listed = helpers.succeeded(helpers.tlbook("doctor", "--patches", **options))
    assert re.search(off, listed) and re.search(r"bridge.fast_lstms +in force", listed)
