"""The bridge against losses recorded on the real 2018 stack."""

import json
import runpy
import sys

import helpers
import pytest

STACK_2018 = helpers.TESTS / "stack_2018"
RECORDED = json.loads((STACK_2018 / "losses.json").read_text())
AS_RECORDED = {case: pytest.approx(losses, rel=1e-4) for case, losses in RECORDED.items()}


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_losses_are_those_of_2018(device, tmp_path):
    command = ["run", STACK_2018 / "losses.py", f"--device={device}", "--out=.", "--", "now.json"]
    helpers.succeeded(helpers.tlbook(*command, cwd=tmp_path))
    assert json.loads((tmp_path / "now.json").read_text()) == AS_RECORDED


@pytest.fixture
def updates_meant_for_a_gpu(tf, monkeypatch):
    from tlbook.bridge.tensorflow import optimizers

    monkeypatch.setattr(optimizers, "has_gpu", lambda: True)


def test_the_updates_meant_for_a_gpu_do_the_same_sums(updates_meant_for_a_gpu, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["losses.py", "now.json"])
    runpy.run_path(str(STACK_2018 / "losses.py"))
    assert json.loads((tmp_path / "now.json").read_text()) == AS_RECORDED


def test_every_optimizer_touches_the_table_only_with_ops_that_have_a_gpu_kernel(updates_meant_for_a_gpu, tf, tl):
    """One op without a kernel pulls the table to the CPU. The registry can be read with no GPU at hand."""
    from tensorflow.python.framework.kernels import get_registered_kernels_for_op

    from tlbook.lessons.optimizers import OPTIMIZERS, make_optimizer

    if not tf.test.is_built_with_cuda():
        pytest.skip("this build of TensorFlow has no GPU kernels")

    def runs_on_gpu(op):
        kernels = [
            kernel
            for kernel in get_registered_kernels_for_op(op.type).kernel
            if kernel.device_type in ("GPU", "DEFAULT")
        ]
        return any(
            all(
                op.get_attr(limit.name).as_datatype_enum in limit.allowed_values.list.type
                for limit in kernel.constraint
            )
            for kernel in kernels
        )

    def cpu_only_ops(optimizer):
        with tf.Graph().as_default() as graph:
            inputs = tf.placeholder(tf.int32, [4]), tf.placeholder(tf.int32, [4, 1])
            optimizer.minimize(tl.layers.Word2vecEmbeddingInputlayer(*inputs, 50, 8, 3).nce_cost)
        tied = [op for op in graph.get_operations() if "_class" in op.node_def.attr and op.type != "Const"]
        return {op.type for op in tied if not runs_on_gpu(op)}

    assert cpu_only_ops(tf.compat.v1.train.MomentumOptimizer(0.1, 0.9)) == {"SparseApplyMomentum"}
    assert {name: cpu_only_ops(make_optimizer(name)) for name in OPTIMIZERS} == dict.fromkeys(OPTIMIZERS, set())
