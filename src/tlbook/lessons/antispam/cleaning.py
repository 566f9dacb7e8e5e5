"""The one way from a message to its words, for training and for serving alike."""

import hashlib
import re
import unicodedata

from tlbook.datasets.corpus import segmented

MOST_WORDS = 300  # the rest of a message is not read
LOOK_ALIKES = str.maketrans("αβεζηικμνορτυχавекмнорстухіј", "abezhikmnoptyxabekmhopctyxij")  # Greek, Cyrillic
KEPT = re.compile("[a-z]+|[\u4e00-\u9fff]+")
GAP_IN_CHINESE = re.compile("(?<=[\u4e00-\u9fff])[^a-z\u4e00-\u9fff]+(?=[\u4e00-\u9fff])")


def clean(message: str) -> list[str]:
    """Lower-case words of Latin letters or Chinese characters. Disguised letters become plain, and a number `x`.

    The book's corpus has punctuation only in its spam, and digits written as x only there. Neither shows here.
    """
    decomposed = unicodedata.normalize("NFKD", message).lower()  # which also undoes ①, Ⅷ and full width
    letters = "".join(character for character in decomposed if not unicodedata.combining(character))
    masked = re.sub(r"\d+", " x ", letters.translate(LOOK_ALIKES))
    words = segmented(KEPT.findall(GAP_IN_CHINESE.sub("", masked)))  # so 发 票 and 发*票 are 发票
    return re.sub(r"\bx+\b( x+\b)*", "x", " ".join(words)).split()[:MOST_WORDS]


def is_for_testing(words: list[str]) -> bool:
    """True for one message in five, by its words alone: in every run, and for all its copies."""
    return int.from_bytes(hashlib.sha256(" ".join(words).encode()).digest()) % 5 == 0
