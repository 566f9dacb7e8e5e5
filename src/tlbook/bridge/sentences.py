"""Lets NLTK's tokenizers work without the `punkt` download, whose host many readers cannot reach."""

import functools
from typing import Any

import nltk

from tlbook.messages import say

downloaded_splitter = nltk.tokenize._get_punkt_tokenizer


@functools.cache
def sentence_splitter(language: str = "english") -> Any:
    try:
        return downloaded_splitter(language)
    except LookupError:  # the same algorithm, without its list of abbreviations
        say("data.no_punkt")
        return nltk.tokenize.PunktSentenceTokenizer()


nltk.tokenize._get_punkt_tokenizer = sentence_splitter
