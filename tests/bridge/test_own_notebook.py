"""A reader's own notebook, in a real kernel."""

import helpers

NETWORK = """
net = tl.layers.DenseLayer(tl.layers.InputLayer(x, name="in"), {units}, tf.nn.relu, name="hidden")
net = tl.layers.DenseLayer(net, 1, name="out")
cost = tf.reduce_mean(tf.square(net.outputs - 3))
train_op = tf.train.AdamOptimizer(0.1).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
for _ in range(200):
    train_op.run({{x: [[1, 1]]}})
print("learned", cost.eval({{x: [[1, 1]]}}) < 1e-3, len(tf.trainable_variables()))
"""


def test_one_line_sets_up_and_a_network_cell_runs_again(tmp_path):
    notebook = helpers.notebook_of(
        "import tlbook; tlbook.setup(device='cpu')",
        "import tensorflow as tf, tensorlayer as tl\nx = tf.placeholder(tf.float32, [None, 2])",
        NETWORK.format(units=8),
        NETWORK.format(units=8),
        NETWORK.format(units=5),
        "tf.train.Saver().save(sess, './model')\nprint('saved', dict(tf.train.list_variables('.'))['hidden/W'])",
        "tf.get_variable('twice', [1])\ntf.get_variable('twice', [1])",
    )
    outputs = helpers.execute(notebook, tmp_path, allow_errors=True)
    assert outputs[0] == outputs[1] == []
    assert all("learned True 4" in helpers.printed(cell) for cell in outputs[2:5])
    assert [output for cell in outputs for output in cell if output.get("name") == "stderr"] == []
    assert "saved [2, 5]" in helpers.printed(outputs[5])
    assert "already exists" in helpers.printed(outputs[6])
