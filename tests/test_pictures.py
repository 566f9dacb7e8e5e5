"""Pictures as people really have them."""

import dataclasses
import hashlib
import zipfile

import helpers
import numpy as np
import pytest
import tifffile
from PIL import Image

from tlbook import current
from tlbook.datasets import manifest, store
from tlbook.datasets.pictures import find_pictures, read_picture, read_square
from tlbook.messages import TlbookError

UPRIGHT = Image.linear_gradient("L").resize((48, 32))


def save_every_kind(folder):
    (folder / "假期").mkdir(parents=True)
    turned = Image.Exif()
    turned[0x0112] = 6  # "turn it clockwise to show it"
    UPRIGHT.save(folder / "grey.png")
    UPRIGHT.convert("RGBA").save(folder / "假期/照片 1.PNG")
    UPRIGHT.convert("CMYK").save(folder / "cmyk.JPG", quality=98)
    UPRIGHT.convert("P").save(folder / "palette.gif")
    UPRIGHT.transpose(Image.Transpose.ROTATE_90).convert("RGB").save(folder / "phone.jpeg", exif=turned, quality=98)
    Image.fromarray(np.asarray(UPRIGHT, np.uint16) * 257).save(folder / "sixteen_bits.png")
    (folder / "notes.txt").write_text("not a picture")
    (folder / "._grey.png").write_text("what macOS leaves on a memory stick")


def test_every_kind_gives_the_same_picture(tmp_path, capsys):
    save_every_kind(tmp_path / "图片")
    files = find_pictures("图片")
    assert len(files) == 6
    assert "notes.txt" in capsys.readouterr().out
    for file in files:
        assert np.abs(np.asarray(read_picture(file), int) - np.asarray(UPRIGHT)[..., None]).max() <= 3, file.name


def test_what_is_transparent_is_white():
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save("clear.png")
    assert (read_square("clear.png", 2) == 255).all()


def test_resizing_keeps_the_contrast_and_takes_the_centre():
    values = np.zeros((218, 178), np.uint8)
    values[55:163, 35:143] = 100
    Image.fromarray(values).save("face.png")
    assert (read_square("face.png", 64, crop=108) == 100).all()


def test_a_fault_names_its_file(tmp_path):
    save_every_kind(tmp_path / "mine")
    with pytest.raises(TlbookError, match="6 picture.*at least 64"):
        find_pictures("mine", least=64)
    with pytest.raises(TlbookError, match="cmyk.JPG has only 48×32"):
        find_pictures("mine", least_side=96)
    (tmp_path / "mine/page.jpg").write_text("<html>")
    with pytest.raises(TlbookError, match="page.jpg cannot be read"):
        find_pictures("mine")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "mine/cmyk.JPG").read_bytes()[:-60])
    with pytest.raises(TlbookError, match="cut.jpg cannot be read"):
        read_picture("cut.jpg")


def test_celeba_from_its_zip(tl, tmp_path, monkeypatch):
    with zipfile.ZipFile(archive := tmp_path / "download.zip", "w") as zipped:
        for name in ("000002.jpg", "000001.jpg"):
            UPRIGHT.resize((178, 218)).convert("RGB").save(name)
            zipped.write(name, f"img_align_celeba/{name}")
    file = manifest.DataFile("img_align_celeba.zip", digest=f"md5:{hashlib.md5(archive.read_bytes()).hexdigest()}")
    monkeypatch.setitem(manifest.datasets(), "celeba", dataclasses.replace(manifest.find("celeba"), files=[file]))
    current.start(current.Run(current.Settings(data="book")))
    with pytest.raises(TlbookError, match="(?s)CelebA.html.*tlbook data add celeba"):
        tl.files.load_celebA_dataset()
    store.add([manifest.find("celeba")], archive)
    paths = tl.files.load_celebA_dataset()
    assert [(path[-10:], read_picture(path).size) for path in paths] == [(f"00000{n}.jpg", (178, 218)) for n in (1, 2)]


def test_dcgan_on_a_folder_resumes_and_refuses_other_settings(tmp_path):
    save_every_kind(tmp_path / "图片")
    command = ["run", "ch08/dcgan", "--quick", "--set=pictures=图片", "--set=batch_size=3", "--out=out"]
    helpers.succeeded(helpers.tlbook(*command, "--set=n_epoch=1", cwd=tmp_path))
    assert "Resum" in helpers.succeeded(helpers.tlbook(*command, "--set=n_epoch=3", cwd=tmp_path))
    result = helpers.result_in(tmp_path / "out")
    assert (result["data"], result["steps"]) == ("own", 2 * 2 * 3)
    assert "beta1: 0.5 -> 0.9" in helpers.tlbook(*command, "--set=beta1=0.9", cwd=tmp_path).stderr


def test_the_distance_sees_sameness_and_collapse(tf):
    from tlbook.lessons.evaluation import thumbnail_distance

    real = np.random.default_rng(0).normal(size=(50, 16, 16, 3))
    assert thumbnail_distance(real[::-1], real) == pytest.approx(0, abs=1e-9)
    assert thumbnail_distance(real.mean(axis=0)[None].repeat(9, axis=0), real) == pytest.approx(1)
    assert thumbnail_distance(real[:1].repeat(9, axis=0), real) > 1.5


RAMP = np.tile(np.arange(256.0), (4, 1))


@pytest.mark.parametrize(
    ("white", "black", "kind"),
    [(255, 0, "i4"), (4095, 0, "u2"), (1023, 0, ">u2"), (2**31 - 1, 0, "i4"), (2**32 - 1, 0, "u4"), (3000, -1000, "i2")]
    + [(1, 0, "f4"), (255, 0, "f4"), (1, -1, "f4"), (1.02, 0, "f4"), (0.003, 0, "f4"), (310, 290, "f4")],
)
def test_a_deep_grey_keeps_its_contrast(white, black, kind, tl):
    import scipy.misc

    tifffile.imwrite("deep.tif", (black + RAMP / 255 * (white - black)).astype(kind))
    assert np.abs(np.asarray(read_picture("deep.tif"))[..., 0] - RAMP).max() <= 1
    assert np.abs(scipy.misc.imread("deep.tif", mode="L") - RAMP).max() <= 1


def test_a_deep_grey_keeps_its_brightness_and_survives_missing_values():
    values = RAMP[:, 60:180]
    Image.fromarray((values * 257).astype(np.uint16)[:, :2]).save("dark.png")
    assert (np.asarray(read_picture("dark.png"))[..., 0] == values[:, :2]).all()
    Image.fromarray(np.float32(np.where(values == 61, np.nan, values / 255))).save("holes.tif")
    assert (np.asarray(read_picture("holes.tif"))[..., 0] == np.where(values == 61, 0, values)).all()
