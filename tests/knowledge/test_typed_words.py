import pytest

from vidtext.knowledge import Knowledge, typed_words


@pytest.fixture(scope="module")
def lexicon():
    return Knowledge().lexicon


@pytest.mark.parametrize(
    ("typed", "words"),
    [("The old_man", ["old", "man"]), ("his dog", ["dog"]), ("vitamin a", ["vitamin", "a"]), ("the", ["the"])],
)
def test_only_leading_determiners_are_dropped(typed, words):
    assert typed_words.without_leading(typed_words.split_words(typed)) == words


@pytest.mark.parametrize(
    ("typed", "parts"),
    [("Running from", ("running", "from")), ("pick up", ("pick up", None)), ("with", ("with", None))],
)
def test_a_preposition_leaves_its_verb_and_a_particle_stays(typed, parts):
    assert typed_words.trailing_preposition(typed) == parts


def test_a_preposition_of_two_words_is_taken_whole():
    assert typed_words.leading_preposition(["out", "of", "a", "car"]) == ("out of", ["a", "car"])


@pytest.mark.parametrize(("lemma", "part_of_speech"), [("mouse", "NOUN"), ("person", "NOUN"), ("run", "VERB")])
def test_each_typed_form_leads_back_to_its_lemma(lexicon, lemma, part_of_speech):
    forms = typed_words.typed_forms(lemma, part_of_speech)
    assert len(set(forms)) > 1
    assert all(lemma in typed_words.possible_lemmas(form, part_of_speech, lexicon) for form in forms)


def test_generalisations_run_from_the_noun_to_its_category(lexicon):
    general = lexicon.generalisations("sleepy puppy")
    assert (general[0], general[-1], "dog" in general) == ("puppy", "animal", True)
    assert lexicon.generalisations("qwzx") == []
