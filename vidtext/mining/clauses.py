"""Reads who does what to whom from a dependency parse."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vidtext.mining.lemmas import noun_lemma, verb_lemma
from vidtext.mining.senses import travels

PRONOUNS = {
    "he": "man",
    "him": "man",
    "she": "woman",
    "her": "woman",
    "someone": "person",
    "somebody": "person",
}
PLURAL_PRONOUNS = {"they": "person"}
# Before "of", these two sets give way to the noun that follows: "a herd of cows", "a slice of bread".
COLLECTIVES = {"bunch", "couple", "crowd", "flock", "group", "herd", "lot", "number", "pack", "pair", "team"}
PARTS = {
    "piece",
    "slice",
    "bit",
    "chunk",
    "kind",
    "type",
    "sort",
    "variety",
    "clip",
    "video",
    "picture",
    "image",
}
DIRECTIONS = {"around", "down", "in", "on", "up"}
POSITIONS = {"back", "bottom", "center", "edge", "end", "front", "left", "middle", "right", "side", "top"}
POSSESSIVES = {"his", "her", "its", "their", "my", "your", "our"}
DETERMINER_FORMS = {"a": "a", "an": "a", "one": "a", "the": "the"} | dict.fromkeys(POSSESSIVES, "own")
# With a complement, these leave the action to it: "is seen running", "begins to run".
LIGHT_VERBS = {
    "appear", "attempt", "be", "begin", "continue", "finish", "get", "go", "have", "keep", "proceed", "see",
    "seem", "show", "start", "stop", "try", "want",
}  # fmt: skip
# These say how things are, or that they are on screen, and not what anyone does.
STATES = {"appear", "be", "dress", "feature", "have", "include", "see", "seem", "wear"}


class Mention(NamedTuple):
    """A noun as it was used. `determiner` is a, the, own (a possessive), none, or other."""

    lemma: str
    plural: bool = False
    determiner: str = "other"


class ParsedClause(NamedTuple):
    """A verb and its arguments, as lemmas. An imperative, or "is being cut", has no subject."""

    subject: str | None
    verb: str
    preposition: str | None
    object: str | None
    subject_mention: Mention | None = None
    object_mention: Mention | None = None
    beside_object: bool = False  # a prepositional phrase after a direct object: "cuts bread with a knife"
    completion: tuple[str, str] | None = None  # that phrase, on the direct object's own clause


def extract_clauses(doc: Any) -> list[ParsedClause]:
    """Each verb gives one clause for its direct object, and one for each prepositional object."""
    return [clause for token in doc if token.tag_.startswith("VB") for clause in _clauses_of(token)]


def _clauses_of(token: Any) -> Iterator[ParsedClause]:
    children = {child.dep_: child for child in reversed(list(token.children))}
    if token.dep_ in ("aux", "auxpass", "amod", "compound") or "neg" in children:
        return
    particle = children["prt"].lower_ if "prt" in children else None
    verb = verb_lemma(token.lower_, particle)
    direction = particle if verb and particle in DIRECTIONS and travels(verb) else None
    if direction:  # after a verb of travel it is a preposition, whatever the parser says: "drives down a street"
        verb = verb_lemma(token.lower_)
    if verb is None or verb in STATES or (verb in LIGHT_VERBS and has_complement(token)):
        return
    actor, acted_on = subject_of(token), children.get("dobj")
    if verb.split()[0] == "lay" and acted_on is None and token.tag_ != "VBN":
        verb = verb.replace("lay", "lie")  # people write "laying on a bed"
    if token.tag_ == "VBN" and not any(child.lemma_ == "have" for child in token.lefts):
        agents = [child for child in children["agent"].children if child.dep_ == "pobj"] if "agent" in children else []
        actor, acted_on = next(iter(agents), None), actor
        if actor is None and not any(child.lower_ == "being" for child in token.lefts):
            return  # a participle with no agent is a state: "a man dressed in red"
    subject = mention(actor) if actor is not None else None
    if actor is not None and subject is None:
        return

    def clause(preposition: str | None, target: Mention | None, beside_object: bool = False) -> ParsedClause:
        return ParsedClause(
            subject and subject.lemma,
            verb,
            preposition,
            target and target.lemma,
            subject,
            target,
            beside_object,
        )

    phrases = [(word, found) for word, noun in prepositional_objects(token) if (found := mention(noun))]
    if acted_on is not None:
        if target := mention(acted_on):
            yield clause(direction, target)._replace(
                completion=next(((word, found.lemma) for word, found in phrases), None)
            )
    elif token.dep_ != "advcl" and not phrases and not {"ccomp", "xcomp", "acomp", "prep"} & children.keys():
        yield clause(None, None)
    for position, (preposition, target) in enumerate(phrases):
        yield clause(preposition, target, beside_object=acted_on is not None or position > 0)


def has_complement(verb: Any) -> bool:
    return any(child.dep_ in ("xcomp", "ccomp", "advcl") for child in verb.rights)


def subject_of(verb: Any) -> Any:
    """The grammatical subject, followed through relative clauses, conjunctions and complements."""
    own = next((child for child in verb.children if child.dep_ in ("nsubj", "nsubjpass")), None)
    if own is not None and own.tag_ not in ("WP", "WDT"):
        return own
    if verb.dep_ in ("acl", "relcl"):
        noun = verb.head
        # The parser often hangs the verb on the nearest noun, so climb to the first: "a man in a hat playing".
        while noun.dep_ == "pobj" and noun.head.lower_ in ("in", "with") and noun.head.head.tag_.startswith("NN"):
            noun = noun.head.head
        return noun
    if verb.dep_ in ("conj", "xcomp", "advcl") and verb.head.tag_.startswith("VB"):
        return subject_of(verb.head)
    return None


def prepositional_objects(verb: Any) -> Iterator[tuple[str, Any]]:
    for preposition in verb.rights:
        if preposition.dep_ != "prep":
            continue
        words = [preposition]
        while inner := next((child for child in words[-1].children if child.dep_ == "prep"), None):
            if inner.i != words[-1].i + 1:
                break
            words.append(inner)  # "out of"
        noun = next((child for child in words[-1].children if child.dep_ == "pobj"), None)
        if noun is not None:
            yield " ".join(word.lower_ for word in words), noun


def mention(token: Any) -> Mention | None:
    """The noun that a token heads, or None if WordNet knows no such noun."""
    if token.lower_ in PRONOUNS:
        return Mention(PRONOUNS[token.lower_])
    if token.lower_ in PLURAL_PRONOUNS and token.dep_ == "nsubj":
        return Mention(PLURAL_PRONOUNS[token.lower_], plural=True)
    if not token.tag_.startswith("NN") or (token.tag_.startswith("NNP") and token.is_title and token.i > 0):
        return None
    modifiers = [child for child in token.lefts if child.dep_ in ("compound", "amod", "nmod")]
    before = modifiers[-1].lower_ if modifiers and modifiers[-1].i == token.i - 1 else None
    found = noun_lemma(token.lower_, before if before and modifiers[-1].dep_ == "compound" else None, before)
    if found is None:
        return None
    lemma, plural = found
    if lemma in POSITIONS and token.head.dep_ == "prep" and not any(child.dep_ == "poss" for child in token.lefts):
        return None
    of = next((child for child in token.rights if child.lower_ == "of"), None)
    members = next((child for child in of.children if child.dep_ == "pobj"), None) if of is not None else None
    if members is not None and lemma in PARTS | COLLECTIVES:
        inner = mention(members)
        return inner and inner._replace(determiner="other")
    markers = [child.lower_ for child in token.lefts if child.dep_ in ("det", "poss", "nummod")]
    determiner = DETERMINER_FORMS.get(markers[0], "other") if markers else "none"
    # An adjective changes the article: "the floor" but "a wooden floor", "sauce" but "a thick sauce".
    is_described = len(modifiers) > lemma.count(" ")
    return Mention(lemma, plural, "other" if is_described and determiner != "own" else determiner)
