"""Lets a trial or `diff` see the files around a script, while nothing that it writes or deletes reaches them.

The script works in a stand-in for its folder, which holds copies and never a link, so it is safe whatever does the
writing. `files` keeps it, and `reads` and `native_reads` serve the rest. A gap there costs a read, not a file.
"""
