"""A classifier as a SavedModel with the book's signature, with its word vectors inside the same folder."""

from pathlib import Path
from typing import Any

import numpy as np

from tlbook.bridge.tensorflow.namespace import v1
from tlbook.lessons.antispam.vectors import Vectors
from tlbook.messages import TlbookError, say
from tlbook.paths import atomic_folder

FORMAT = 1
EXTRAS = "assets.extra/word_vectors.npz"  # TensorFlow Serving leaves this folder alone
SIGNATURES = ("predict_text", "serving_default")


def export(folder: Path, sess: Any, x: Any, y: Any, network: str, vectors: Vectors, names: list[str]) -> None:
    """The weights become constants, which TensorFlow 2 loads as they are."""
    frozen = v1.graph_util.convert_variables_to_constants(sess, sess.graph.as_graph_def(), [y.op.name])
    with atomic_folder(folder) as whole, v1.Graph().as_default():
        inputs, outputs = v1.import_graph_def(frozen, return_elements=[x.name, y.name], name="")
        signature = v1.saved_model.predict_signature_def({"x": inputs}, {"y": outputs})
        builder = v1.saved_model.Builder(str(whole))
        with v1.Session() as empty:
            builder.add_meta_graph_and_variables(empty, ["serve"], dict.fromkeys(SIGNATURES, signature))
        builder.save()
        (whole / EXTRAS).parent.mkdir()
        words = "\n".join(vectors.words)
        np.savez(whole / EXTRAS, format=FORMAT, network=network, names=names, words=words, vectors=vectors.table)
    say("spam.exported", path=folder.absolute())


class Classifier:
    """An export, loaded. Several threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        if not (folder / EXTRAS).is_file():
            raise TlbookError("spam.no_export", path=folder)
        with np.load(folder / EXTRAS) as extras:
            if extras["format"] > FORMAT:
                raise TlbookError("spam.newer_export", path=folder)
            self.network, self.names = str(extras["network"]), extras["names"].tolist()
            self.vectors = Vectors(str(extras["words"]).split("\n"), extras["vectors"])
        self.sess = v1.Session(graph=v1.Graph())
        with self.sess.graph.as_default():
            signature = v1.saved_model.load(self.sess, ["serve"], str(folder)).signature_def[SIGNATURES[0]]
        self.x, self.y = signature.inputs["x"].name, signature.outputs["y"].name

    def predict(self, words: list[str]) -> int:
        return int(self.sess.run(self.y, {self.x: self.vectors.features(self.network, [words])})[0])
