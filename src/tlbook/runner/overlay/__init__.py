"""Lets a trial or `diff` see the files around a script, while nothing that it writes or deletes reaches them.

The script works in a stand-in for its folder, which holds copies and never a link, so it is safe whatever does the
writing. `files` keeps that stand-in. `reads` serves what was too large to copy; a gap there costs a read, not a file.
"""

from tlbook.runner.overlay.files import Overlay, settle

__all__ = ["Overlay", "settle"]
