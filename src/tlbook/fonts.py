"""Chinese in plots. matplotlib's own font has no such characters, and draws boxes."""

import contextlib
import functools
from typing import Any

import matplotlib
from matplotlib import _text_helpers, font_manager

from tlbook.messages import say

FAMILIES = (
    *("Microsoft YaHei", "SimHei", "SimSun"),  # Windows
    *("PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"),  # macOS
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei"),
    "Noto Sans CJK JP",  # the first in the file that holds them all
)
CHINESE = range(0x3000, 0xA000)


def chinese_family() -> str | None:
    """matplotlib lists the fonts once and for all, so any that were installed since then are added."""
    fonts = font_manager.fontManager
    if not set(FAMILIES) & set(fonts.get_font_names()):
        for path in set(font_manager.findSystemFonts()) - {font.fname for font in fonts.ttflist}:
            with contextlib.suppress(OSError, RuntimeError):  # not every font file is one that it can draw
                fonts.addfont(path)
    return next((family for family in FAMILIES if family in fonts.get_font_names()), None)


@functools.cache
def name_the_font() -> None:
    say("pictures.no_chinese_font")


@functools.cache
def install() -> None:
    if family := chinese_family():
        matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], family]  # for what the first lacks
        return
    warn = _text_helpers.warn_on_missing_glyph

    def explain_once(codepoint: int, *rest: Any) -> None:
        if codepoint in CHINESE:
            name_the_font()
        else:
            warn(codepoint, *rest)

    vars(_text_helpers).update(warn_on_missing_glyph=explain_once)
