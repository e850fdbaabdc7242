"""Learns how a noun is worded: with a, the or a possessive, bare, or in the plural."""

from collections import Counter
from typing import Any

from vidtext.mining.clauses import Mention
from vidtext.mining.senses import ancestors

STUFF = {"substance.n.01", "foodstuff.n.02", "meat.n.01", "beverage.n.01", "sport.n.01", "material.n.01"}


def _count_forms(mentions: Counter[Mention]) -> Counter[str]:
    forms: Counter[str] = Counter()
    for mention, count in mentions.items():
        if mention.plural:
            forms["own plural" if mention.determiner == "own" else "plural"] += count
        else:
            forms[{"none": "bare"}.get(mention.determiner, mention.determiner)] += count
    return forms


def is_mass(sense: Any, mentions: Counter[Mention]) -> bool:
    """Whether the noun is bare far more often than counted. The margin is wide, since captions drop articles."""
    forms = _count_forms(mentions)
    is_stuff = any(above.name() in STUFF for above in ancestors(sense))
    is_made = not is_stuff and any(above.name() == "instrumentality.n.03" for above in ancestors(sense))
    counted = forms["a"] + forms["plural"] + forms["own plural"] + 0.2 * is_made * forms["the"]  # "on screen"
    return forms["bare"] + (3 if is_stuff else -3) > 2.5 * counted


def likely_forms(mentions: Counter[Mention], mass: bool) -> list[str]:
    """The forms fit for a first mention, likeliest first."""
    forms = _count_forms(mentions)
    singular = "bare" if mass or forms["bare"] > 3 * forms["a"] + forms["the"] + 4 else "a"  # "playing ball"
    # "The" mostly points back to an earlier mention, and a possessive is seldom something that one can see.
    # They count where the noun hardly comes without them: "the floor", "her hair".
    weights = {
        singular: forms["a"] + forms["bare"] + 1,
        "plural": 0 if mass else 0.6 * forms["plural"],
        "the": 0.15 * forms["the"],
        "own": 0.3 * forms["own"],
        "own plural": 0.6 * forms["own plural"],
    }
    best = max(weights.values())
    return [form for form in sorted(weights, key=lambda form: -weights[form]) if weights[form] >= 0.75 * best]
