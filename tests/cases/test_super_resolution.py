"""Chapter 13: enlarging the reader's pictures."""

import helpers
import numpy as np
from PIL import Image
from test_pictures import save_every_kind


def test_tiles_leave_no_seams_and_saved_weights_enlarge_any_picture(tmp_path):
    save_every_kind(tmp_path / "图片")
    checks = """
        picture = upscaling.read_array(held_out[0], 1)[:, :203]
        whole = upscaling.as_bytes(sess.run(net_test.outputs, {any_size: [upscaling.as_signal(picture)]})[0])
        assert picture.shape[0] > upscaling.TILE and whole.std() > 10
        assert np.abs(enlarge(picture) - whole.astype(int)).max() <= 1
        assert enlarge(picture[:1, :1]).shape == (4, 4, 3)
        """
    helpers.run_extended("ch13/srgan", checks, "--max-steps=100", "--set=upscale=图片", cwd=tmp_path)
    command = ["run", "ch13/srgan", "--quick", "--set=upscale=图片", "--set=generator_weights=out/g_srgan.npz"]
    helpers.succeeded(helpers.tlbook(*command, "--out=again", cwd=tmp_path))
    first, second = (
        {p.name: np.asarray(Image.open(p)) for p in tmp_path.glob(f"{out}/upscaled/*")} for out in ("out", "again")
    )
    assert len(first) == 6 and "照片 1_x4.png" in first
    assert all(first[name].shape == (128, 192, 3) and (first[name] == second[name]).all() for name in first)
    assert "another network's weights" in helpers.tlbook(*command, "--set=n_blocks=2", cwd=tmp_path).stderr
