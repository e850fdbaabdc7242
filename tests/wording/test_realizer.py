import pytest

from vidtext.core.clause import Action, Adjunct, Clause, Participant, Triple
from vidtext.knowledge import Knowledge
from vidtext.wording.paper import PaperRealizer
from vidtext.wording.realizer import Realizer


@pytest.fixture(scope="module")
def knowledge():
    return Knowledge()


@pytest.mark.parametrize(
    ("triple", "sentence"),
    [
        (("elephant", "eat", None, "apple"), "An elephant is eating an apple."),
        (("man", "ride", None, "unicycle"), "A man is riding a unicycle."),
        (("man", "hold", None, "hourglass"), "A man is holding an hourglass."),
        (("man", "play", None, "drum"), "A man is playing drums."),
        (("boy", "play", None, "soccer"), "A boy is playing soccer."),
        (("woman", "pour", None, "water"), "A woman is pouring water."),
        (("girl", "wash", None, "hand"), "A girl is washing her hands."),
        (("dog", "wag", None, "tail"), "A dog is wagging its tail."),
        (("baby", "lie", "on", "floor"), "A baby is lying on the floor."),
        (("man", "pick up", None, "box"), "A man is picking up a box."),
        (("man", "hug", None, "man"), "A man is hugging another man."),
        (("water", "boil"), "Water is boiling."),
    ],
)
def test_wording(knowledge, triple, sentence):
    assert str(Realizer(knowledge).realize(Clause.of(Triple(*triple)))) == sentence


MAN, WOMAN = Participant("man"), Participant("woman")
WITH_A_KNIFE = Adjunct("instrument", "with", Participant("knife", "a"))


@pytest.mark.parametrize(
    ("subjects", "action", "adjuncts", "sentence"),
    [
        ([Participant("child", count=3)], Action("run"), [], "Three children are running."),
        ([Participant("person", count=20)], Action("dance"), [], "People are dancing."),
        ([Participant("girl", "group")], Action("dance"), [], "A group of girls are dancing."),
        ([MAN, WOMAN], Action("sing", second_verb="dance"), [], "A man and a woman are singing and dancing."),
        ([MAN], Action("drive", None, Participant("car", attribute="orange")), [], "A man is driving an orange car."),
        ([MAN], Action("talk", "about", Participant("car", "plural")), [], "A man is talking about cars."),
        ([Participant("map")], Action("show", passive="shown"), [], "A map is being shown."),
        (
            [WOMAN],
            Action("cut", None, Participant("bread")),
            [WITH_A_KNIFE, Adjunct("place", "in", Participant("kitchen", "a"))],
            "A woman is cutting bread with a knife in a kitchen.",
        ),
    ],
)
def test_the_wider_grammar(knowledge, subjects, action, adjuncts, sentence):
    assert str(Realizer(knowledge).realize(Clause(tuple(subjects), action, tuple(adjuncts)))) == sentence


def test_the_papers_template_finds_the_preposition(knowledge):
    sentence = PaperRealizer(knowledge).realize(Clause.of(Triple("person", "sit", None, "bench")))
    assert sentence.preposition == "on"
    assert str(sentence).endswith(("on a bench.", "on the bench."))
