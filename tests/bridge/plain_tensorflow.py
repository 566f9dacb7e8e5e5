"""Opens each export under a folder without tlbook, and writes what it computes."""

import pickle
import sys
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf


def from_meta_graph(sess, folder, feed, loss):
    tf.train.import_meta_graph(str(folder / "model.meta")).restore(sess, str(folder / "model"))
    new_gradient = tf.gradients(sess.graph.as_graph_element(loss), tf.trainable_variables()[0])
    return sess.run(["output:0", loss, new_gradient], feed)


def from_saved_model(sess, folder, feed, loss):
    tf.saved_model.loader.load(sess, ["serve"], str(folder / "saved"))
    return sess.run("output:0", feed)


def import_frozen(sess, folder, feed):
    """Gives the part of the feed that the frozen graph still has."""
    tf.import_graph_def(tf.GraphDef.FromString((folder / "frozen.pb").read_bytes()), name="")
    return {op.outputs[0]: feed[f"{op.name}:0"] for op in sess.graph.get_operations() if op.type == "Placeholder"}


def from_frozen_graph(sess, folder, feed, loss):
    return sess.run("output:0", import_frozen(sess, folder, feed))


def from_tflite(sess, folder, feed, loss):
    values = import_frozen(sess, folder, feed)
    for tensor, value in values.items():
        tensor.set_shape(np.shape(value))
    model = tf.lite.TFLiteConverter.from_session(sess, list(values), [sess.graph.as_graph_element("output:0")])
    interpreter = tf.lite.Interpreter(model_content=model.convert())
    interpreter.allocate_tensors()
    for place in interpreter.get_input_details():
        interpreter.set_tensor(place["index"], np.array(feed[place["name"] + ":0"], place["dtype"]))
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def opened(way, folder):
    with tf.Graph().as_default(), tf.Session() as sess:
        try:
            return way(sess, folder, *pickle.loads((folder / "feed.pickle").read_bytes()))
        except Exception as error:  # some graphs have no TFLite form, with speed-ups or without
            return type(error).__name__


tf.disable_v2_behavior()
ways = from_meta_graph, from_saved_model, from_frozen_graph, from_tflite
for folder in Path(sys.argv[1]).glob("*/*/"):
    (folder / "opened.pickle").write_bytes(pickle.dumps({way.__name__: opened(way, folder) for way in ways}))
