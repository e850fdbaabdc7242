import itertools
import random
import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidtext import ModelError
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.knowledge.ngrams import KenlmModel
from vidtext.mining import kneser_ney
from vidtext.mining.similarity import wup

tokens = st.integers(0, 3)


@given(st.lists(st.tuples(tokens, tokens, tokens), min_size=1, max_size=40), st.integers(1, 3))
def test_kneser_ney_sums_to_one_in_every_context(trigrams, min_count):
    model = kneser_ney.train(Counter(trigrams), 5, min_count=min_count)
    for length in (1, 2, 3):
        grams = np.array(list(itertools.product(range(5), repeat=length))).reshape(-1, 5, length)
        assert np.exp(model.log_probability(grams)).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_kneser_ney_backs_off_to_what_follows_many_contexts():
    # Token 3 is the commoner, but only ever follows 0.
    model = kneser_ney.train({(0, 3): 50, (0, 4): 1, (1, 4): 1, (2, 4): 1}, 6)
    common, widespread = model.log_probability(np.array([[5, 3], [5, 4]]))
    assert widespread > common


def test_the_shipped_ngram_scores_equal_kenlms(tmp_path):
    folder = shutil.copytree(DEFAULT_FOLDER, tmp_path / "knowledge")
    ours = Knowledge().ngrams
    (folder / "ngrams.arpa").write_text("\n".join(ours.arpa_lines()) + "\n")
    theirs = Knowledge(folder).ngrams
    chance = random.Random(0)
    common = ["a", "the", "man", "is", "dog", "on", "riding", "with", "zzyzx"]
    sentences = ["A man is riding a horse.", "Run."]
    sentences += [" ".join(chance.choices(common + chance.sample(ours.words[3:], 3), k=7)) for _ in range(300)]
    assert isinstance(theirs, KenlmModel)
    assert ours.log_probabilities(sentences) == pytest.approx(theirs.log_probabilities(sentences), abs=1e-3)


def test_the_svo_model_knows_how_the_world_works():
    svo = Knowledge().svo

    def score(subject, verb, target):
        return svo.log_probability(svo.noun_tokens([subject]), svo.verb_tokens([verb]), svo.noun_tokens([target]))[0]

    assert score("person", "ride", "horse") > score("person", "ride", "house") + 3
    assert score("person", "ride", "horse") > score("horse", "ride", "person") + 3
    assert score("hedgehog", "eat", "apple") > score("hedgehog", "slice", "apple") + 1


def test_the_papers_similarities():
    assert wup("slice", "chop", "v") == pytest.approx(0.8)
    assert wup("slice", "go", "v") == pytest.approx(0.2857, abs=1e-4)
    assert wup("motorbike", "bicycle", "n") == pytest.approx(0.7826, abs=1e-4)


def test_the_papers_expansion_of_move():
    expansion = Knowledge().lexicon.verbs["move"].similar
    as_printed = {
        "go": 1.0,
        "walk": 0.8,
        "follow": 0.8,
        "fly": 0.8,
        "fall": 0.8,
        "come": 0.8,
        "ride": 0.8,
        "chase": 0.67,
    }
    assert {verb: expansion[verb] for verb in as_printed} == as_printed
    # The paper has 0.8, 0.67 and 0.67. docs/papers.md says which of WordNet's senses give more.
    assert [expansion[verb] for verb in ("pass", "run", "approach")] == [0.86, 1.0, 0.8]
    assert min(expansion.values()) >= 0.5


def test_newer_or_damaged_knowledge_is_refused(tmp_path):
    folder = shutil.copytree(DEFAULT_FOLDER, tmp_path / "knowledge")
    (folder / "svo.npz").write_bytes(b"PK torn")
    with pytest.raises(ModelError, match="damaged"):
        _ = Knowledge(folder).svo
    (folder / "manifest.json").write_text('{"format": "vidtext-knowledge", "version": 2}')
    with pytest.raises(ModelError, match="upgrade"):
        Knowledge(folder)
