"""Clusters verbs by their Resnik similarity, as Motwani and Mooney (2012) did to discover activities."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from vidtext.core.errors import ModelError, require
from vidtext.mining.wordnet import load_wordnet

SAME_ACTIVITY_NATS = 5.0  # clusters this alike always merge
RELATED_NATS = 3.3  # clusters this alike, as two ways of travelling are, merge if one is too small


def resnik(first: str, second: str) -> float:
    """The information content, in nats, of the most specific thing that both verbs are a way of doing."""
    ours, theirs = _ancestors(first), _ancestors(second)
    return max((ours[synset] for synset in ours.keys() & theirs.keys()), default=0.0)


def cluster_verbs(videos_of_verb: Mapping[str, int], min_videos: int) -> dict[str, list[str]]:
    """Agglomerate with average linkage over videos; leave out the clusters that stay too small.

    Each cluster lists its verbs, commonest first, and is named after the first.
    """
    verbs = sorted(videos_of_verb, key=lambda verb: (-videos_of_verb[verb], verb))
    members, sizes = [[verb] for verb in verbs], np.array([videos_of_verb[verb] for verb in verbs])
    similarity = np.array([[resnik(first, second) for second in verbs] for first in verbs])
    while len(members) > 1:
        needed = np.where(np.minimum.outer(sizes, sizes) < min_videos, RELATED_NATS, SAME_ACTIVITY_NATS)
        allowed = np.triu(similarity * (similarity >= needed), 1)
        if not allowed.any():
            break
        kept, absorbed = divmod(int(allowed.argmax()), len(members))
        merged = np.average(similarity[[kept, absorbed]], axis=0, weights=sizes[[kept, absorbed]])
        similarity[kept] = similarity[:, kept] = merged
        sizes[kept] += sizes[absorbed]
        members[kept] = sorted(members[kept] + members.pop(absorbed), key=verbs.index)
        similarity, sizes = np.delete(np.delete(similarity, absorbed, 0), absorbed, 1), np.delete(sizes, absorbed)
    return {cluster[0]: cluster for cluster, size in zip(members, sizes, strict=True) if size >= min_videos}


@cache
def _ancestors(verb: str) -> dict[Any, float]:
    wordnet, counts = load_wordnet(), _sense_counts()
    senses = wordnet.synsets(verb.replace(" ", "_"), "v") or wordnet.synsets(verb.split()[0], "v")
    # Only the commonest sense: through their rare ones, nearly any two common verbs are alike.
    above = {synset for sense in senses[:1] for synset, _ in sense.hypernym_distances()}
    return {synset: float(np.log(counts[0] / counts.get(synset.offset(), 1))) for synset in above}


@cache
def _sense_counts() -> Any:
    """SemCor's counts, plus one each; a few senses are missing. Key 0 is the total."""
    try:
        return require("nltk.corpus", extra="mine").wordnet_ic.ic("ic-semcor-add1.dat")["v"]
    except LookupError as error:
        raise ModelError("WordNet's counts are missing: run python -m nltk.downloader wordnet_ic") from error
