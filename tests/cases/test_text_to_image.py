"""Chapter 12: pairing captions, and drawing for a sentence."""

import helpers
import numpy as np
import pytest
from PIL import Image

from tlbook import current
from tlbook.datasets.captions import find_examples
from tlbook.messages import TlbookError


def flowers(folder, count=12):
    """In Oxford's layout, where the order of the captions' folders is not that of the pictures."""
    (folder / "jpg").mkdir()
    for number in range(1, count + 1):
        Image.new("RGB", (20, 30), (20 * number, 0, 0)).save(folder / f"jpg/image_{number:05}.jpg")
        caption = f"\ufeffFlower, number {number}.\r\n\r\n这朵花是红色的\r\n"
        helpers.write(folder / f"text_c10/class_{number % 3:05}/image_{number:05}.txt", caption)


def test_captions_pair_with_their_own_pictures(tmp_path, capsys):
    flowers(tmp_path)
    (tmp_path / "text_c10/class_00000/image_00012.txt").unlink()
    examples = find_examples("jpg", "text_c10")
    assert [one.captions[0] for one in examples] == [["flower", "number", str(n)] for n in range(1, 12)]
    assert [one.picture.stem for one in examples] == [f"image_{n:05}" for n in range(1, 12)]
    assert current.run.observed.datasets == {str(tmp_path / name): "own" for name in ("jpg", "text_c10")}
    assert "红色" in examples[0].captions[1]
    assert examples[0].group == examples[3].group != examples[1].group
    assert "image_00012.jpg" in capsys.readouterr().out


def test_a_fault_names_its_file(tmp_path):
    flowers(tmp_path)
    with pytest.raises(TlbookError, match="Only 0 picture"):
        find_examples("jpg", None)
    (tmp_path / "text_c10/class_00001/image_00001.txt").write_bytes("红色的花".encode("gbk"))
    with pytest.raises(TlbookError, match="image_00001.txt is not utf-8"):
        find_examples("jpg", "text_c10")
    helpers.write(tmp_path / "text_c10/image_00001.txt", "a copy")
    with pytest.raises(TlbookError, match="Both .* could be the captions of .*image_00001.jpg"):
        find_examples("jpg", "text_c10")


def test_it_draws_a_typed_sentence_only_once_it_is_trained(tmp_path):
    flowers(tmp_path)
    command = ["run", "ch12/gan_cls", "--quick", "--set=pictures=.", "--set=sentence=a red $ flower", "--out=.out"]
    assert "untrained weights" in helpers.tlbook(*command, "--set=train=false", cwd=tmp_path).stderr
    helpers.succeeded(helpers.tlbook(*command, "--max-steps=6", cwd=tmp_path))
    trained = helpers.result_in(tmp_path / ".out")
    assert "meaning here: a, red" in helpers.succeeded(helpers.tlbook(*command, "--set=train=false", cwd=tmp_path))
    drawn = helpers.result_in(tmp_path / ".out")
    assert (drawn["steps"], drawn["metrics"], drawn["data"]) == (0, trained["metrics"], "own")


def test_steering_is_one_half_for_a_generator_that_ignores_its_sentence(tf):
    from tlbook.lessons.evaluation import share_nearer

    real = np.random.default_rng(0).normal(size=(20, 16, 16, 3))
    assert (share_nearer(real, real), share_nearer(real[:1].repeat(20, axis=0), real)) == (1, 0.5)
