"""Chinese in plots. matplotlib's own font has no such characters, and draws boxes."""

import contextlib
from typing import Any

from tlbook.messages import say_once
from tlbook.patching import patch, wrap

FAMILIES = (
    *("Microsoft YaHei", "SimHei", "SimSun"),  # Windows
    *("PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"),  # macOS
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
    "Noto Sans CJK JP",  # the first in the file that holds them all
)
CHINESE = range(0x3000, 0xA000)


def chinese_family() -> str | None:
    """matplotlib lists the fonts once and for all, so any that were installed since then are added."""
    from matplotlib import font_manager

    fonts = font_manager.fontManager
    if not set(FAMILIES) & set(fonts.get_font_names()):
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in fonts.ttflist}:
            with contextlib.suppress(OSError, RuntimeError):  # not every font file is one that it can draw
                fonts.addfont(path)
    return next((family for family in FAMILIES if family in fonts.get_font_names()), None)


def explain_once(warn: Any, codepoint: int, *rest: Any) -> None:
    say_once("pictures.no_chinese_font") if codepoint in CHINESE else warn(codepoint, *rest)


@patch("matplotlib>=3.9", after="matplotlib.pyplot")
def chinese_font(plt: Any) -> None:
    """Pictures fall back on a Chinese font, or say which one to install."""
    if family := chinese_family():
        plt.rcParams["font.family"] = [*plt.rcParams["font.family"], family]
    else:
        wrap(plt.matplotlib._text_helpers, "warn_on_missing_glyph", explain_once)
