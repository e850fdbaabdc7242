"""Reads a caption's clauses whole, as far as the grammar can say them again: subjects, action and adjunct."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vidtext.core.clause import NUMBERS, Action, Participant
from vidtext.knowledge.function_words import COLOURS
from vidtext.knowledge.inflection import conjugate
from vidtext.mining.clauses import (
    COLLECTIVES,
    DETERMINER_FORMS,
    DIRECTIONS,
    LIGHT_VERBS,
    PARTS,
    PRONOUNS,
    STATES,
    mention,
    prepositional_objects,
    subject_of,
)
from vidtext.mining.lemmas import verb_lemma
from vidtext.mining.senses import travels

COUNTS = {word: count for count, word in NUMBERS.items() if count <= 3}
EACH_OTHER = Participant("person", wording="each other")
VISIBLE_ADJECTIVES = {"animated", "big", "large", "little", "small", "young"}
CLAUSAL = {"ccomp", "xcomp", "acomp", "oprd", "dative", "attr"}


class CaptionClause(NamedTuple):
    subjects: tuple[Participant, ...]  # none for an imperative, or a subject that is not understood
    verb: str
    action: Action | None  # None if what follows the verb is not understood
    adjunct: tuple[str, Participant] | None
    is_complete: bool  # whether the action stands with nothing after it
    is_asserted: bool = False  # "a game is starting" and "a map is being drawn", but not "a game starting"


def caption_clauses(docs: list[Any]) -> list[list[CaptionClause]]:
    return [[clause for token in doc if token.tag_.startswith("VB") for clause in _read(token)] for doc in docs]


def _read(token: Any) -> Iterator[CaptionClause]:
    children = {child.dep_: child for child in reversed(list(token.children))}
    if token.dep_ in ("aux", "auxpass", "amod", "compound") or "neg" in children:
        return
    particle = children["prt"].lower_ if "prt" in children else None
    verb, direct = verb_lemma(token.lower_, particle), children.get("dobj")
    if verb is None or verb in STATES or verb in LIGHT_VERBS - {"show", "go"}:
        return
    direction = particle if particle in DIRECTIONS and direct is not None and travels(verb) else None
    if direction:
        verb = verb.split()[0]
    if verb.split()[0] == "lay" and direct is None:
        verb = verb.replace("lay", "lie")
    actor = subject_of(token)
    # The parser often hangs a participle on the nearest noun, so only a sentence's own subject or head counts.
    subjects = _subjects(actor) if actor is not None and actor.dep_ in ("nsubj", "nsubjpass", "ROOT", "attr") else ()
    if token.tag_ == "VBN":
        if "auxpass" in children and "agent" not in children and not particle:
            is_ongoing = any(child.lower_ == "being" for child in token.lefts)
            if is_ongoing and token.lower_ == conjugate(verb, "VBN"):
                is_complete = not children.keys() & {"prep", *CLAUSAL}
                yield CaptionClause(subjects, verb, Action(verb, passive=token.lower_), None, is_complete, True)
        return
    is_asserted = "aux" in children
    phrases = [(direction, direct)] * (direct is not None) + list(prepositional_objects(token))
    if CLAUSAL & children.keys() or (not phrases and any(child.dep_ != "punct" for child in _after(token))):
        yield CaptionClause(subjects, verb, None, None, False)
    elif not phrases:
        partner = children.get("conj")
        second = None
        if partner is not None and (partner.i, partner.tag_) == (token.i + 2, token.tag_) and not partner.n_rights:
            second = verb_lemma(partner.lower_)
        is_complete = partner is None or bool(second)
        yield CaptionClause(subjects, verb, Action(verb, second_verb=second), None, is_complete, is_asserted)
    else:
        (preposition, noun), *rest = phrases
        target = _participant(noun)
        on_noun = list(prepositional_objects(noun))
        adjunct = next(((word, found) for word, other in on_noun + rest if (found := _participant(other))), None)
        action = target and Action(verb, preposition, target)
        yield CaptionClause(subjects, verb, action, adjunct, not (rest or on_noun), is_asserted)


def _after(verb: Any) -> Iterator[Any]:
    """What follows a verb, apart from its particle and any second clause."""
    return (child for child in verb.rights if child.dep_ not in ("prt", "cc", "conj", "advmod"))


def _subjects(token: Any) -> tuple[Participant, ...]:
    found = [_participant(one) for one in (token, *(child for child in token.rights if child.dep_ == "conj"))]
    return tuple(filter(None, found)) if all(found) and len(found) <= 2 else ()


def _participant(token: Any) -> Participant | None:
    if token.lower_ == "other" and any(child.lower_ == "each" for child in token.lefts):
        return EACH_OTHER
    if token.lower_ == "they" or not (found := mention(token)):
        return None
    if token.lower_ in PRONOUNS:
        return Participant(found.lemma, "a") if token.dep_.startswith("nsubj") else None
    members = next((noun for word, noun in prepositional_objects(token) if word == "of"), None)
    if members is not None and token.lemma_ in PARTS | COLLECTIVES:
        inner = _participant(members)
        return inner._replace(form="group") if inner and inner.form == "plural" and token.lemma_ == "group" else inner
    markers = [child.lower_ for child in token.lefts if child.dep_ in ("det", "poss", "nummod")]
    modifiers = [child for child in token.lefts if child.dep_ in ("compound", "amod", "nmod")]
    modifiers = modifiers[: len(modifiers) - found.lemma.count(" ")]
    only = modifiers[0] if len(modifiers) == 1 and not modifiers[0].n_lefts else None
    is_telling = only is not None and (only.dep_ == "compound" or only.lower_ in {*VISIBLE_ADJECTIVES, *COLOURS})
    attribute = modifiers[0].lower_ if is_telling else None
    form = DETERMINER_FORMS.get(markers[0], "a") if markers else "bare"
    if found.plural:
        count = next((COUNTS[marker] for marker in markers if marker in COUNTS), None)
        return Participant(found.lemma, "own plural" if form == "own" else "plural", count, attribute)
    return Participant(found.lemma, form, None, attribute)
