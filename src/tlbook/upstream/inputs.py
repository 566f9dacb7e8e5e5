"""Made-up inputs, laid where the authors' scripts look for their data, so that those can be recorded.

A manifest's `before` names one of these. It runs in the recording's scratch folder.
"""

import pickle
import sys
import types
from pathlib import Path
from typing import Any

import numpy as np
import tensorlayer as tl
from PIL import Image

from tlbook import datasets
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.datasets.labelled import read_labelled
from tlbook.patching import patch, wrap
from tlbook.storage.archive import object_array

random = np.random.RandomState(0)


def faces() -> None:
    tl.files.load_celebA_dataset()


def text_from_its_start() -> None:
    rewinding_demonstrations.apply()


@patch()
def rewinding_demonstrations() -> None:
    """The authors' training begins where their demonstration batch of eight words has ended."""

    def generate(generate_batch: Any, *args: Any, **kwargs: Any) -> Any:
        centres, neighbours, next_index = generate_batch(*args, **kwargs)
        return centres, neighbours, 0 if len(centres) == 8 else next_index

    wrap(tl.nlp, "generate_skip_gram_batch", generate)


def speeches() -> None:
    [sample] = datasets.files("speeches")
    Path("data/trump").mkdir(parents=True, exist_ok=True)
    Path("data/trump/trump_text.txt").write_bytes(sample.read_bytes())


def vgg_weights() -> None:
    """Only the first layer's, which is as far as they are then assigned."""
    weight, bias = np.zeros((3, 3, 3, 64), np.float32), np.zeros(64, np.float32)
    np.savez("vgg16_weights.npz", conv1_1_W=weight, conv1_1_b=bias)
    np.save("vgg19.npy", object_array((), [{"conv1_1": [weight, bias]}]))


def inception_checkpoint() -> None:
    Path("inception_v3.ckpt").touch()
    v1.train.Saver.restore = lambda saver, sess, path: sess.run(v1.global_variables_initializer())


def brain_slices() -> None:
    images, labels = random.normal(size=(90, 240, 240, 4)).astype(np.float32), random.randint(2, size=(90, 240, 240))
    module = sys.modules["prepare_data_with_valid"] = types.ModuleType("prepare_data_with_valid")
    vars(module).update(X_train_input=images, X_train_target=labels, X_dev_input=images[:10], X_dev_target=labels[:10])


def captioned_flowers() -> None:
    count = 128
    images = random.uniform(0, 255, (count, 64, 64, 3)).astype(np.float32)
    captions = object_array((count,), [[1] * (2 + number % 3) for number in range(count)])
    Path("vocab.txt").write_text("<PAD> 0\nflower 1", encoding="utf-8")
    contents = {
        "vocab": tl.nlp.Vocabulary("vocab.txt"),
        "image_train": (None, images),
        "image_test": (None, images),
        "n": (count, count, 1, count, count),
        "caption": (captions, captions),
    }
    for name, content in contents.items():
        Path(f"_{name}.pickle").write_bytes(pickle.dumps(content))


def photographs() -> None:
    vgg_weights()
    for folder in ("train_HR", "train_LR_bicubic/X4", "valid_HR", "valid_LR_bicubic/X4"):
        Path(f"data2017/DIV2K_{folder}").mkdir(parents=True)
    for number in range(32):
        noise = Image.fromarray(random.randint(256, size=(20, 20, 3), dtype=np.uint8))
        noise.resize((400, 400)).save(f"data2017/DIV2K_train_HR/{number}.png", compress_level=0)


def segmented_messages() -> None:
    Path("data/msglog").mkdir(parents=True, exist_ok=True)
    messages = read_labelled(None).messages
    for label, name in enumerate(("spam", "pass")):
        lines = [text for text, its_label in messages if its_label == label]
        Path(f"data/msglog/msg{name}.log.seg").write_text("\n".join(lines), encoding="utf-8")


def message_features() -> None:
    folder, count = Path("../word2vec/output"), 3500  # one script wants a test set of over 1,280
    folder.mkdir(parents=True, exist_ok=True)
    sequences = [list(random.normal(0, 0.07, (2 + number % 3, 200)).astype(np.float32)) for number in range(count)]
    for label, name in enumerate(("spam", "pass")):
        np.savez(folder / f"sample_seq_{name}.npz", x=object_array((count,), sequences), y=[label] * count)
        np.savez(folder / f"sample_{name}.npz", x=[4 * sum(one) for one in sequences], y=[label] * count)
