import sys

import helpers
import matplotlib.pyplot as plt
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

DRAW = """
    from tlbook.bridge.libraries import fonts
    fonts.FAMILIES = ("Stand-in Hei",)  # whatever this computer has

    import matplotlib.pyplot as plt
    for name in ("first", "second"):
        plt.figure(name).subplots().axis("off")
        plt.text(0, 0, "词", size=100)
        plt.show()
"""


def write_font(path):
    """Its one character is a black square, where a missing one is a hollow box."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in [(0, 900), (900, 900), (900, 0)]:
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "square"])
    font.setupCharacterMap({ord("词"): "square"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "square"], (1000, 0)))
    font.setupHorizontalHeader(ascent=900, descent=0)
    font.setupNameTable({"familyName": "Stand-in Hei", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    path.parent.mkdir(parents=True)
    font.save(path)


@pytest.mark.skipif(sys.platform != "linux", reason="it installs a font as Linux does")
def test_the_font_to_install_is_named_once_and_used_as_soon_as_it_is_there(tmp_path):
    script = helpers.write(tmp_path / "draw.py", DRAW)
    env = {"XDG_DATA_HOME": str(tmp_path / "share"), "MPLCONFIGDIR": str(tmp_path / "matplotlib")}

    def draw():
        process = helpers.tlbook("run", script, "--out=out", cwd=tmp_path, env=env)
        assert "Glyph" not in process.stderr
        black = (plt.imread(tmp_path / "out/first.png")[..., 0] < 0.1).sum()
        return helpers.succeeded(process).count("fonts-noto-cjk"), black > 15_000

    assert draw() == (1, False)
    write_font(tmp_path / "share/fonts/hei.ttf")
    assert draw() == (0, True)
