import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext.evaluation.feeling_metrics import bootstrap_p_value, cwsa_f1, f1, sa_f1
from vidtext.evaluation.feeling_similarity import hirst_st_onge

# The paper's Table 2.
GOLD = {"irate": 0.8, "afraid": 0.2}
R1 = {"angry": 0.6, "mad": 0.4}
R2 = {"irate": 0.2, "afraid": 0.8}
R3 = {"mad": 0.4, "irate": 0.4, "scared": 0.2}
SYNONYMS = [{"irate", "angry"}, {"irate", "mad"}, {"afraid", "scared"}]

WORDS = st.sampled_from(["angry", "irate", "mad", "afraid", "scared", "happy", "sad", "calm", "joy", "zzz"])
DISTRIBUTIONS = st.dictionaries(WORDS, st.integers(1, 20), min_size=1).map(
    lambda counts: {word: count / sum(counts.values()) for word, count in counts.items()}
)


def table_3_similarity(first, second):
    return float(first == second or {first, second} in SYNONYMS)


@pytest.mark.parametrize(
    ("response", "plain", "aligned", "weighted"),
    [
        (R1, (0, 0, 0), (1, 0.5, 2 / 3), (1, 0.8, 0.89)),
        (R2, (1, 1, 1), (1, 1, 1), (0.4, 0.4, 0.4)),
        (R3, (1 / 3, 0.5, 0.4), (1, 1, 1), (1, 1, 1)),
    ],
)
def test_the_papers_table_3(response, plain, aligned, weighted):
    assert f1(response, GOLD) == pytest.approx(plain)
    assert sa_f1(response, GOLD, table_3_similarity) == pytest.approx(aligned)
    assert cwsa_f1(response, GOLD, table_3_similarity) == pytest.approx(weighted, abs=0.005)


@pytest.mark.parametrize(
    ("first", "second", "sixteenths"),
    [
        ("scared", "frightened", 16),  # one synset
        ("angry", "irate", 16),  # one similar-to link
        ("irate", "livid", 6),  # two links, both through "angry"
        ("fear", "emotion", 7),  # one link up
        ("fear", "anger", 5),  # up, then down
        ("happy", "unhappy", 6),  # not 16: the antonym link is not followed, only those through "happiness"
        ("angry", "calm", 0),
        ("excited", "excite", 0),
        ("zzz", "zzz", 16),
    ],
)
def test_hirst_st_onge(first, second, sixteenths):
    assert hirst_st_onge(first, second) == sixteenths / 16


@given(DISTRIBUTIONS, DISTRIBUTIONS)
def test_scores_are_bounded_and_only_improve_with_similarity(response, gold):
    assert all(0 <= value <= 1 + 1e-9 for value in cwsa_f1(response, gold))
    assert sa_f1(response, gold).f1 >= f1(response, gold).f1
    assert cwsa_f1(gold, gold).f1 == pytest.approx(1)


def test_saying_nothing_scores_nothing():
    assert cwsa_f1({}, GOLD) == (0, 0, 0)


def test_the_bootstrap_tells_a_steady_gain_from_noise():
    scores = np.random.default_rng(1).random(26)
    noise = np.tile([0.1, -0.1], 13)
    assert bootstrap_p_value(scores + 0.1 + noise / 2, scores) == 0
    assert 0.3 < bootstrap_p_value(scores + noise, scores) < 0.7
    assert bootstrap_p_value(scores, scores) == 1
