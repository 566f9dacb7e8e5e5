"""Tells a reader what is wrong: explained errors, typing slips, errata, and `tlbook doctor`."""
