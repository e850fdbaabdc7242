"""The word model's fit and its file."""

import numpy as np

from scripts.planner_fitting import word_model
from scripts.planner_fitting.clips import Clip
from vidtext import Embedding
from vidtext.knowledge import Knowledge
from vidtext.knowledge.word_model import FILE, WordModel


def test_it_learns_a_pictures_words_and_predicts_the_same_from_its_file(tmp_path):
    lexicon, generator = Knowledge().lexicon, np.random.default_rng(0)
    nouns = ["dog", "guitar", "onion", "car", "horse", "boat"]
    looks = generator.normal(size=(len(nouns), 24))

    def picture(kind):
        return Embedding((looks[kind] + generator.normal(size=24) / 2).astype(np.float32), 0, "test")

    kinds = generator.integers(len(nouns), size=(900, 2))
    stills = [
        Clip(tmp_path, "test", row % 5, [f"a {nouns[seen]}", f"a {nouns[unseen]}"], pictures=[picture(seen)])
        for row, (seen, unseen) in enumerate(kinds)
    ]
    model, new = word_model.fit(stills, lexicon)[None], np.array([picture(kind).vector for kind in range(len(nouns))])
    assert [model.lemmas[column] for column in model.uses(new).argmax(axis=1)] == nouns
    model.save(tmp_path)
    assert np.abs(WordModel.load(tmp_path / FILE).uses(new) - model.uses(new)).max() < 0.02
