import pytest

from vidtext.core.clause import Details, Triple
from vidtext.knowledge import Knowledge
from vidtext.wording.paper import PaperRealizer
from vidtext.wording.realizer import Realizer


@pytest.fixture(scope="module")
def knowledge():
    return Knowledge()


@pytest.mark.parametrize(
    ("triple", "details", "sentence"),
    [
        (("elephant", "eat", None, "apple"), {}, "An elephant is eating an apple."),
        (("man", "ride", None, "unicycle"), {}, "A man is riding a unicycle."),
        (("man", "hold", None, "hourglass"), {}, "A man is holding an hourglass."),
        (("man", "play", None, "drum"), {}, "A man is playing drums."),
        (("boy", "play", None, "soccer"), {}, "A boy is playing soccer."),
        (("woman", "pour", None, "water"), {}, "A woman is pouring water."),
        (("girl", "wash", None, "hand"), {}, "A girl is washing her hands."),
        (("dog", "wag", None, "tail"), {}, "A dog is wagging its tail."),
        (("baby", "lie", "on", "floor"), {}, "A baby is lying on the floor."),
        (("man", "pick up", None, "box"), {}, "A man is picking up a box."),
        (("man", "hug", None, "man"), {}, "A man is hugging another man."),
        (("water", "boil"), {}, "Water is boiling."),
        (("child", "run"), {"subject_count": 3}, "Three children are running."),
        (("person", "dance"), {"subject_count": 20}, "People are dancing."),
        (("man", "drive", None, "car"), {"object_colour": "orange"}, "A man is driving an orange car."),
        (
            ("woman", "cut", None, "bread"),
            {"instrument": "knife", "place": "kitchen"},
            "A woman is cutting bread with a knife in a kitchen.",
        ),
    ],
)
def test_wording(knowledge, triple, details, sentence):
    assert str(Realizer(knowledge).realize(Triple(*triple), Details(**details))) == sentence


def test_the_papers_template_finds_the_preposition(knowledge):
    sentence = PaperRealizer(knowledge).realize(Triple("person", "sit", None, "bench"))
    assert sentence.preposition == "on"
    assert str(sentence).endswith(("on a bench.", "on the bench."))
