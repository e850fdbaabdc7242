"""Chooses the WordNet sense that a noun most likely has in a video, and what follows from it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from vidtext.knowledge.lexicon import CONCRETE_CATEGORIES, PLAIN_PEOPLE, Lexicon
from vidtext.mining.wordnet import load_wordnet

# What can be filmed outweighs what is merely common in WordNet's tagged text.
VISIBLE = {
    "noun.animal": 4, "noun.food": 4, "noun.artifact": 4, "noun.object": 3, "noun.body": 3, "noun.person": 2,
    "noun.substance": 2, "noun.plant": 1.5,
}  # fmt: skip
# The taxonomy's roots in WordNet. The first that a sense falls under gives its category.
CATEGORIES = (
    ("person", {"person.n.01", "operator.n.02", "homo.n.02"}),
    ("food", {"food.n.01", "food.n.02", "egg.n.01"}),
    ("animal", {"animal.n.01"}),
    ("vehicle", {"vehicle.n.01", "public_transport.n.01"}),
    ("body", {"body_part.n.01", "body_covering.n.01"}),
    ("thing", {"container.n.01", "furniture.n.01", "conduit.n.01"}),
    (
        "place",
        {
            "area.n.05", "body_of_water.n.01", "building.n.01", "establishment.n.04", "facility.n.01",
            "geographical_area.n.01", "geological_formation.n.01", "housing.n.01", "land.n.04", "platform.n.01",
            "road.n.01", "vegetation.n.01", "path.n.02", "passageway.n.01", "workplace.n.01", "stadium.n.01",
        },
    ),
    ("thing", {"artifact.n.01", "plant.n.02", "natural_object.n.01", "substance.n.01", "fungus.n.01", "material.n.01"}),
)  # fmt: skip
PERSON_TYPES = {
    "child": {"child.n.01", "child.n.02", "male_child.n.01", "female_child.n.01", "preschooler.n.01"},
    "policeman": {"lawman.n.01"},
}
# WordNet's commonest sense of these is not the everyday one, or is a group.
EVERYDAY_TYPES = (
    dict.fromkeys(("baby", "girl", "kid"), "child")
    | dict.fromkeys(("officer", "police"), "policeman")
    | dict.fromkeys(("audience", "band", "couple", "crowd", "driver", "family", "group", "team"), "person")
    | {"object": "thing", "people": "person"}
)
OCCASIONS = {"social_event.n.01", "social_gathering.n.01", "ceremony.n.01"}  # a wedding is a scene too
# A picture cannot show these of anyone, so nothing under these roots is ever a label or said.
NOT_TO_BE_SEEN = {
    "origin": {
        "african.n.01", "amerindian.n.01", "aristocrat.n.01", "black.n.05", "ethnic_group.n.01", "foreigner.n.01",
        "inhabitant.n.01", "migrant.n.01", "national.n.01", "native.n.01", "person_of_color.n.01", "race.n.03",
        "sovereign.n.01", "stranger.n.01", "white.n.01",
    },
    "faith": {
        "jew.n.01", "nonreligious_person.n.01", "religion.n.02", "religious_person.n.01", "spiritual_leader.n.01",
    },
    "desire": {"homosexual.n.01", "lover.n.01", "prostitute.n.01"},
    "kinship and other ties": {
        "adversary.n.01", "couple.n.01", "couple.n.02", "family.n.01", "friend.n.01", "kin.n.02", "owner.n.01",
        "owner.n.02", "peer.n.01", "relative.n.01", "spouse.n.01",
    },
    "misfortune": {"anomaly.n.02", "case.n.06", "dead_person.n.01", "exile.n.01", "simpleton.n.01", "unfortunate.n.01"},
    "guilt or worth": {
        "bad_person.n.01", "important_person.n.01", "killer.n.01", "radical.n.03", "unwelcome_person.n.01",
    },
}  # fmt: skip
GRAVE = {"die.v.01", "kill.v.01", "rape.v.01", "sleep_together.v.01"}
INDEPENDENT_USES = 3
REGISTER_ONLY = re.compile(r"^(an? )?(informal|polite|colloquial) (term|name|word)s? for|^a man of refinement")


def sense_weights(noun: str) -> dict[Any, float]:
    """How likely each sense is before the corpus is read. Names are left out."""
    entries = [entry for entry in load_wordnet().lemmas(noun.replace(" ", "_"), "n") if entry.name().islower()]
    weights = {}
    for rank, entry in enumerate(entries):
        synset = entry.synset()
        visible = VISIBLE.get(synset.lexname(), 1 if category_of(synset) == "abstract" else 4)
        named_after = 2 if synset.lemma_names()[0] == entry.name() else 1
        weights[synset] = (entry.count() + 3) ** 0.8 * visible * named_after * 0.75**rank
    return weights


@cache
def sense_of(noun: str) -> Any:
    """The likeliest sense with no context, or None."""
    weights = sense_weights(noun)
    return max(weights, key=weights.__getitem__, default=None)


def choose_senses(contexts: Mapping[str, Counter[str]]) -> dict[str, Any]:
    """Each noun's sense, by which category best fits the verbs that it is used with: "fry" suggests food."""
    priors = {noun: sense_weights(noun) for noun in contexts}
    senses = {noun: sense_of(noun) for noun in contexts}
    typical: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for noun, found in contexts.items():
        for context, count in found.items():
            typical[category_of(senses[noun])][context] += count / math.sqrt(found.total())
    totals = {category: sum(found.values()) for category, found in typical.items()}
    everywhere: Counter[str] = Counter()
    for shares in typical.values():
        everywhere.update(shares)
    overall = sum(totals.values())

    def fit(found: Counter[str], category: str) -> float:
        """The log-likelihood ratio of the noun's uses, counted as at most a few independent ones."""
        ratios = (
            count
            * math.log(0.1 + 0.9 * typical[category][context] / totals.get(category, 1) / everywhere[context] * overall)
            for context, count in found.items()
        )
        return sum(ratios) / (1 + found.total() / INDEPENDENT_USES)

    for noun, weights in priors.items():
        fits = {category: fit(contexts[noun], category) for category in set(map(category_of, weights))}
        senses[noun] = max(weights, key=lambda sense: math.log(weights[sense]) + fits[category_of(sense)])
    return senses


@cache
def ancestors(synset: Any) -> list[Any]:
    """Nearest first, starting with the synset itself."""
    ranked = sorted(synset.hypernym_distances(), key=lambda pair: (pair[1], pair[0].name()))
    return list(dict.fromkeys(above for above, _ in ranked))


@cache
def category_of(synset: Any) -> str:
    above = {ancestor.name() for ancestor in ancestors(synset)}
    return next((category for category, roots in CATEGORIES if above & roots), "abstract")


def actor_types(nouns: Iterable[str], lexicon: Lexicon) -> dict[str, str]:
    """Each noun's category as the mental states need it: people are split by type, and occasions are places."""
    types = {noun: _actor_type(noun, lexicon) for noun in sorted(nouns) if sense_of(noun)}
    return types | {name: name for name in (*CONCRETE_CATEGORIES, *PERSON_TYPES)} | EVERYDAY_TYPES


def _actor_type(noun: str, lexicon: Lexicon) -> str:
    category = lexicon.nouns[noun].category if noun in lexicon.nouns else category_of(sense_of(noun))
    above = {ancestor.name() for ancestor in ancestors(sense_of(noun))}
    if category == "person":
        return next((name for name, roots in PERSON_TYPES.items() if above & roots), category)
    return "place" if above & OCCASIONS else category if category in CONCRETE_CATEGORIES else "thing"


def can_be_seen(noun: str, sense: Any) -> bool:
    """Whether a picture can be evidence for it. Slurs and slang, which WordNet marks by usage, never are.

    A reader takes a word in its commonest sense, whichever sense the corpus suggests, so both must pass.
    """
    if noun in PLAIN_PEOPLE:
        return True
    senses = [sense, *load_wordnet().synsets(noun.replace(" ", "_"), "n")[:1]]
    above = {ancestor.name() for one in senses for ancestor in ancestors(one)}
    is_slang = category_of(sense) == "person" and bool(sense.usage_domains())
    return not is_slang and all(above.isdisjoint(roots) for roots in NOT_TO_BE_SEEN.values())


def plain_sense(synset: Any) -> Any:
    """The sense without its tone: WordNet has "guy" and "lady" as kinds of man and woman."""
    return synset.hypernyms()[0] if REGISTER_ONLY.search(synset.definition()) and synset.hypernyms() else synset


def verb_senses(verb: str) -> list[Any]:
    """The senses that account for most of its use."""
    entries = load_wordnet().lemmas(verb.replace(" ", "_"), "v")
    most = max((entry.count() for entry in entries), default=0)
    return [entry.synset() for entry in entries[:3] if entry.count() >= most / 4]


@cache
def is_grave(verb: str) -> bool:
    """Whether the verb is of death or sex, which is too grave to say of someone on a guess."""
    return any(above.name() in GRAVE for sense in verb_senses(verb)[:1] for above in ancestors(sense))


@cache
def travels(verb: str) -> bool:
    """Whether the verb's commonest sense is a way of going from place to place."""
    senses = load_wordnet().synsets(verb.split()[0], "v")
    return any(ancestor.name() == "travel.v.01" for ancestor in ancestors(senses[0]))
