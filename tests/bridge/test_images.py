import io
import json
import pickle
import runpy
import sys
import tarfile

import helpers
import numpy as np
import pytest

from tlbook import datasets


def test_scipy_misc_gives_the_pixels_of_2018(tl, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["images.py", "now.json"])
    runpy.run_path(str(helpers.TESTS / "stack_2018/images.py"))
    assert json.loads((tmp_path / "now.json").read_text()) == json.loads(
        (helpers.TESTS / "stack_2018/images.json").read_text()
    )


def test_a_random_crop_reaches_every_offset_evenly(tl):
    rows = np.arange(32)[:, None].repeat(32, axis=1)
    offsets = tl.prepro.threading_data([rows] * 4500, tl.prepro.crop, wrg=24, hrg=24, is_random=True)[:, 0, 0]
    assert np.bincount(offsets).tolist() == [pytest.approx(500, rel=0.2)] * 9
    assert tl.prepro.crop(rows, 24, 24)[0, 0] == 4


def test_cifar10_is_read_from_its_real_format(tl, tmp_path, monkeypatch):
    """A row of a batch is a picture's red plane, then its green, then its blue."""
    names = [f"data_batch_{number}" for number in (3, 1, 5, 2, 4)] + ["test_batch"]
    with tarfile.open("cifar-10-python.tar.gz", "w:gz") as archive:
        for name in names:
            number = int(name[-1]) if name[-1].isdigit() else 9
            planes = np.zeros((2, 3, 32, 32), np.uint8)
            planes[:, 1, 4, 7] = number
            content = pickle.dumps({"data": planes.reshape(2, 3072), "labels": [number, 0]}, protocol=2)
            member = tarfile.TarInfo(f"cifar-10-batches-py/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    monkeypatch.setattr(datasets, "files", lambda *_: [tmp_path / "cifar-10-python.tar.gz"])
    images, labels, test_images, test_labels = tl.files.load_cifar10_dataset()
    assert (images.shape, images.dtype, test_labels.tolist()) == ((10, 32, 32, 3), np.float32, [9, 0])
    assert images[::2, 4, 7, 1].tolist() == labels[::2].tolist() == [1, 2, 3, 4, 5]
    assert test_images.sum() == 18


def test_the_cifar10_sample_is_called_a_stand_in(tl, capsys):
    assert tl.files.load_cifar10_dataset()[0].shape == (2000, 32, 32, 3)
    assert "stand-in" in capsys.readouterr().out


def test_an_elastic_warp_is_shared_by_its_planes_and_by_nothing_else(tl):
    places = np.indices((240, 240))[..., None].astype(float)
    first, second = (tl.prepro.elastic_transform_multi([*places, places[0]], 720, 24, is_random=True) for _ in range(2))
    down, across = (first[:2] - places)[:, 40:200, 40:200]
    assert (first[0] == first[2]).all()
    assert min(np.abs(down - across).mean(), np.abs(first - second).mean()) > 1
