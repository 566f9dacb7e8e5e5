"""A sentence that is typed after training, cut into the words that training had."""

from collections.abc import Container, Iterable

from tlbook.datasets.corpus import HAN, TOKEN, WORD, plain, segmented
from tlbook.messages import say

LONGEST_KNOWN_WORD = 20  # characters


def cut_sentence(sentence: str, vocabulary: Container[str], with_marks: bool = False) -> list[str]:
    runs = (TOKEN if with_marks else WORD).findall(plain(str(sentence)))
    return [
        word
        for run in runs
        for word in (cut_chinese(run, vocabulary) if HAN.search(run) and run not in vocabulary else [run])
    ]


def cut_chinese(run: str, vocabulary: Container[str]) -> list[str]:
    """As jieba cuts it, unless another cut has more of the vocabulary's words.

    jieba's cut depends on the neighbouring words, and a corpus that came with spaces was cut by something else.
    """
    jiebas, start = set(), 0
    for word in segmented([run]):
        jiebas.add((start, start + len(word)))
        start += len(word)
    longest = max(LONGEST_KNOWN_WORD, *(end - start for start, end in jiebas))
    # For each place, the best cut up to it: its unknown characters, its words that are not jieba's, and its last start.
    best = {0: (0, 0, 0)}
    for end in range(1, len(run) + 1):
        options = []
        for start in best.keys() & range(end - longest, end):
            is_known, is_jiebas = run[start:end] in vocabulary, (start, end) in jiebas
            if is_known or is_jiebas:
                # Spelling an unknown word out in known characters does not make it known.
                is_found = is_known and (is_jiebas or end - start > 1)
                options.append(
                    (best[start][0] + (end - start) * (not is_found), best[start][1] + (not is_jiebas), start)
                )
        if options:
            best[end] = min(options)
    words, end = [], len(run)
    while end:
        words.append(run[best[end][2] : end])
        end = best[end][2]
    return words[::-1]


def name_unknown(words: Iterable[str], vocabulary: Container[str]) -> None:
    if unknown := [word for word in dict.fromkeys(words) if word not in vocabulary]:
        say("data.unknown_words", words=", ".join(unknown))
