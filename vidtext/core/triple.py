"""Who does what to whom: the currency between mining, the planner, the realizer and the mental states."""

from typing import NamedTuple


class Triple(NamedTuple):
    """Lemmas. A verb may have a particle ("pick up") and a noun several words ("jump rope")."""

    subject: str
    verb: str
    preposition: str | None = None
    object: str | None = None


class Hypothesis(NamedTuple):
    """One reading of a clip. A clip's hypotheses sum to 1."""

    triple: Triple
    probability: float
