"""Chapter 10: each format of weights, against an implementation that is native to it."""

import csv

import helpers
import numpy as np
import pytest
import safetensors.numpy
from PIL import Image

from tlbook import paths
from tlbook.messages import TlbookError

SHOW = (
    "np.savez('seen.npz', picture=(p := loaded.read(next(iter(to_classify(pictures, loaded))))), chances=classify(p))"
)


def seen_by(listing, weights, folder):
    """The first example photograph as the listing read it, and the chances that it gave."""
    helpers.run_extended(f"ch10/{listing}", SHOW, f"--set=weights={weights}", cwd=folder)
    seen = np.load(folder / "out/seen.npz")
    return seen["picture"].astype(np.float32), seen["chances"]


def assert_same_logits(chances, logits):
    assert np.ptp(logits) > 1  # or any network would do
    assert np.log(chances) - np.log(chances).mean() == pytest.approx(logits - logits.mean(), abs=2e-3)


def torchvision_vgg(saved, picture):
    """VGG as PyTorch computes it, channels first, in NumPy."""
    x = ((picture / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1).astype(np.float32)
    numbers = sorted({int(name.split(".")[1]) for name in saved if name.startswith("features")})
    for number in numbers:
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, [(0, 0), (1, 1), (1, 1)]), (3, 3), (1, 2))
        x = np.einsum("chwij,ocij->ohw", windows, saved[f"features.{number}.weight"], optimize=True)
        x = np.maximum(x + saved[f"features.{number}.bias"][:, None, None], 0)
        if number + 2 not in numbers:  # a pooling layer follows the ReLU
            x = x.reshape(len(x), x.shape[1] // 2, 2, -1, 2).max(axis=(2, 4))
    for name in ("pre_logits.fc1", "pre_logits.fc2", "head.fc"):
        logits = saved[f"{name}.weight"].reshape(-1, x.size) @ x.ravel() + saved[f"{name}.bias"]
        x = np.maximum(logits, 0)
    return logits


def narrow_vgg(blocks):
    """Random layers in TensorFlow's layout, by the book's names."""
    random, layers, inputs = np.random.default_rng(0), {}, 3
    shapes = {}
    for block, (count, width) in enumerate(zip(blocks, [4, 8, 16, 32, 32], strict=True), 1):
        for n in range(1, count + 1):
            shapes[f"conv{block}_{n}"], inputs = (3, 3, inputs, width), width
    for name, shape in (shapes | {"fc6": (49 * 32, 20), "fc7": (20, 20), "fc8": (20, 1000)}).items():
        weight = random.normal(0, (2 / np.prod(shape[:-1])) ** 0.5, shape) / (60 if name == "conv1_1" else 1)
        layers[name] = [weight.astype(np.float32), random.normal(0, 0.1, shape[-1]).astype(np.float32)]
    return layers


def keras_vgg(layers):
    import tf_keras

    model = tf_keras.Sequential([tf_keras.Input((224, 224, 3))])
    for name, (weight, bias) in layers.items():
        if name == "fc6" or (name.endswith("_1") and name != "conv1_1"):
            model.add(tf_keras.layers.MaxPool2D())
        if name == "fc6":
            model.add(tf_keras.layers.Flatten())
        options = {"activation": None if name == "fc8" else "relu", "weights": [weight, bias]}
        is_dense = weight.ndim == 2
        model.add(
            tf_keras.layers.Dense(len(bias), **options)
            if is_dense
            else tf_keras.layers.Conv2D(len(bias), 3, padding="same", **options)
        )
    return model


@pytest.mark.hub
def test_the_real_vgg16_names_photographs_and_matches_an_independent_implementation(tf, tmp_path):
    from tlbook.lessons.pretrained import formats

    try:
        path = formats.from_hub("timm/vgg16.tv_in1k")
    except TlbookError as error:
        pytest.skip(str(error))
    picture, chances = seen_by("vgg16", "timm/vgg16.tv_in1k", tmp_path)
    assert_same_logits(chances, torchvision_vgg(safetensors.numpy.load_file(path), picture))
    with (tmp_path / "out/top5.csv").open(encoding="utf-8-sig") as table:
        assert [row["name"] for row in csv.DictReader(table)][::5] == ["Egyptian cat", "espresso", "moped"]


def test_vgg19_in_timms_format(tmp_path):
    layers, saved, number = narrow_vgg((2, 2, 4, 4, 4)), {}, -3
    dense = {
        "fc6": ("pre_logits.fc1", (20, 32, 7, 7)),
        "fc7": ("pre_logits.fc2", (20, 20, 1, 1)),
        "fc8": ("head.fc", (1000, 20)),
    }
    for name, (weight, bias) in layers.items():
        number += 3 if name.endswith("_1") else 2
        key, shape = dense.get(name, (f"features.{number}", (*weight.shape[:1:-1], 3, 3)))
        saved |= {f"{key}.weight": weight.reshape(shape) * (60 if number == 0 else 1), f"{key}.bias": bias}
    safetensors.numpy.save_file(saved, tmp_path / "model.safetensors")
    picture, chances = seen_by("vgg19", "model.safetensors", tmp_path)
    assert_same_logits(chances, torchvision_vgg(saved, picture))


@pytest.mark.parametrize(("listing", "file"), [("vgg16", "book.npz"), ("vgg16", "keras.h5"), ("vgg19", "book.npy")])
def test_a_vgg_from_the_books_files_and_from_keras(tf, listing, file, tmp_path):
    from tf_keras.applications.vgg16 import preprocess_input

    layers = narrow_vgg((2, 2, 3, 3, 3) if listing == "vgg16" else (2, 2, 4, 4, 4))
    model = keras_vgg(layers)
    model.save_weights("keras.h5")
    np.save("book.npy", layers)
    np.savez(
        "book.npz", **{f"{name}_{part}": layer["Wb".index(part)] for name, layer in layers.items() for part in "bW"}
    )
    picture, chances = seen_by(listing, file, tmp_path)
    prepared = preprocess_input(picture[None].copy())  # BGR; the book's VGG16 alone takes RGB
    assert_same_logits(chances, model.predict(prepared[..., ::-1] if file == "book.npz" else prepared)[0])


def test_inception_from_keras_and_from_a_checkpoint(tf, tmp_path):
    import tf_keras

    model = tf_keras.applications.InceptionV3(weights=None, classifier_activation=None)
    random = np.random.default_rng(0)
    model.set_weights(
        [
            random.uniform(0.5, 1.5, shape) if "variance" in one.name else random.normal(0, spread, shape)
            for one, shape in ((one, one.shape.as_list()) for one in model.weights)
            for spread in [(2 / np.prod(shape[:-1])) ** 0.5 if len(shape) > 1 else 0.1]
        ]
    )
    model.save_weights("keras.h5")
    save = SHOW + "; tf.train.Saver().save(sess, 'inception_v3.ckpt', write_meta_graph=False)"
    helpers.run_extended("ch10/inception_v3", save, "--set=weights=keras.h5", cwd=tmp_path)
    first = dict(np.load("out/seen.npz"))
    prepared = tf_keras.applications.inception_v3.preprocess_input(first["picture"][None].astype(np.float32))
    assert_same_logits(first["chances"], model.predict(prepared)[0])
    assert (seen_by("inception_v3", "out/inception_v3.ckpt", tmp_path)[1] == first["chances"]).all()


def test_wrong_weights_are_refused_by_name(tf, tmp_path):
    from tlbook.lessons import pretrained

    for name in ("page.h5", "page.safetensors", "page.npz", "page.ckpt"):
        (tmp_path / name).write_text("<html>Not found</html>")
        with pytest.raises(TlbookError, match=name):
            pretrained.load("inception_v3" if name.endswith("ckpt") else "vgg16", name)
    with pytest.raises(TlbookError, match="models/vgg19.npy"):
        pretrained.load("vgg19", "models/vgg19.npy")
    Image.new("RGB", (9, 9)).save("dot.png")
    options = ["--set=pictures=dot.png", f"--set=weights={paths.DATA}/samples/weights/vgg16.npz"]
    assert (
        "has 32 arrays for this network, which needs 38"
        in helpers.tlbook("run", "ch10/vgg19", *options, cwd=tmp_path).stderr
    )
