"""A picture cannot show anyone's faith, origin, kinship or misfortune, so vidtext has no word for them."""

import pytest

from vidtext.knowledge import Knowledge
from vidtext.knowledge.function_words import COLOURS
from vidtext.knowledge.lexicon import PLAIN_PEOPLE
from vidtext.mining.senses import NOT_TO_BE_SEEN, ancestors
from vidtext.mining.wordnet import load_wordnet

# Apart from WordNet, so that a root missing from NOT_TO_BE_SEEN shows.
EXAMPLES = """
    priest nun monk pastor preacher pope rabbi imam muslim christian jew buddhist hindu pilgrim worshiper
    refugee immigrant migrant foreigner native asian indian african american european arab gypsy tribesman
    mother father mom dad parent son daughter sister brother wife husband bride groom grandmother uncle widow orphan
    girlfriend boyfriend lover friend couple family
    victim patient beggar cripple addict prisoner slave corpse hostage survivor
    terrorist thief criminal murderer robber suspect
"""


@pytest.fixture(scope="module")
def sayable():
    """Every noun in a label of either model, or in the table of clauses."""
    knowledge = Knowledge()
    table, vectors = knowledge.clauses, knowledge.vectors
    parts = [one for row in range(len(table.subjects)) for one in table.subject(row)]
    parts += filter(None, (table.action(row).object for row in range(len(table.actions))))
    parts += (table.adjunct(row).participant for row in range(len(table.adjuncts)))
    named = ("actor", "object", "scene", "intangible")
    nouns = {label for label, kind in zip(vectors.labels, vectors.kinds, strict=True) if kind in named}
    nouns |= {*vectors.nouns, *knowledge.motion_vectors.nouns}
    return nouns | {word for one in parts for word in (one.noun, one.attribute) if word and word not in COLOURS}


def test_no_noun_is_of_a_kind_that_cannot_be_seen(sayable):
    roots = set().union(*NOT_TO_BE_SEEN.values())
    senses = {noun: load_wordnet().synsets(noun.replace(" ", "_"), "n")[:1] for noun in sayable - {*PLAIN_PEOPLE}}
    assert len(senses) > 5000
    assert [noun for noun in senses for one in senses[noun] if roots & {above.name() for above in ancestors(one)}] == []


def test_the_everyday_words_of_those_kinds_are_in_no_label(sayable):
    singulars = Knowledge().lexicon.singulars
    words = {singulars.get(word, word) for label in Knowledge().motion_vectors.labels for word in label.split()[1:]}
    assert (sayable | words) & set(EXAMPLES.split()) == set()
