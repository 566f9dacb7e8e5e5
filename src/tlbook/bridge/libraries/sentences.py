"""NLTK's `punkt` download has a host that many readers cannot reach."""

import functools
from typing import Any

from tlbook.messages import say
from tlbook.patching import patch, wrap


@patch("nltk>=3.9", after="nltk.tokenize")
def sentences_without_punkt(tokenize: Any) -> None:
    """NLTK's tokenizers work without the `punkt` download."""

    @functools.cache
    def splitter(downloaded: Any, language: str = "english") -> Any:
        try:
            return downloaded(language)
        except LookupError:  # this is the same algorithm, without its list of abbreviations
            say("data.no_punkt")
            return tokenize.PunktSentenceTokenizer()

    wrap(tokenize, "_get_punkt_tokenizer", splitter)
