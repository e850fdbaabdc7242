"""The terms of the score, and the choice among readings."""

import numpy as np
import pytest

from vidtext import Evidence
from vidtext.core.clause import Hypothesis, Triple
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader
from vidtext.planning.closed_vocabulary import consensus
from vidtext.planning.closed_vocabulary.findings import by_detector, log_odds, promote_fitting

KNOWLEDGE = Knowledge()


def test_a_findings_strength_is_its_log_odds_over_the_unlisted():
    evidence = [Evidence("dogs", "object", 0.5, detector="a"), Evidence("dog", "object", 0.1, detector="a")]
    (finding,) = by_detector(evidence, LabelReader(KNOWLEDGE))["a"].nouns.values()
    assert (finding.strength, finding.evidence.label) == (pytest.approx(np.log(49)), "dogs")
    assert np.isfinite([log_odds(0), log_odds(1)]).all()


def test_only_the_best_label_of_a_kind_is_promoted_and_only_if_it_fits():
    labels = [Evidence("cat", "object", 0.9), Evidence("lynx", "object", 0.6), Evidence("yodel", "activity", 0.2)]
    assert [item.label for item in promote_fitting(labels)] == ["cat"]


@pytest.mark.parametrize(
    ("readings", "chosen"),
    [
        ({("man", "run"): 0.9, ("woman", "run"): 0.1}, ("man", "run")),
        ({("man", "run"): 0.34, ("woman", "run"): 0.33, ("boy", "run"): 0.33}, ("person", "run")),
        ({("dog", "bark"): 0.4, ("man", "run"): 0.35, ("man", "run", "on", "road"): 0.25}, ("man", "run")),
    ],
)
def test_consensus_says_what_agrees_most_with_all_readings(readings, chosen):
    hypotheses = [Hypothesis(Triple(*triple), probability) for triple, probability in readings.items()]
    assert consensus.choose(hypotheses, 1, KNOWLEDGE.lexicon)[0].triple == Triple(*chosen)
