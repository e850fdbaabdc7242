"""Loads WordNet, which mining and evaluation use and describing does not."""

from functools import cache
from typing import Any

from vidtext.core.errors import ModelError, require


@cache
def load_wordnet() -> Any:
    wordnet = require("nltk.corpus", extra="mine").wordnet
    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        raise ModelError("WordNet is missing: run python -m nltk.downloader wordnet wordnet_ic omw-1.4") from error
    return wordnet
