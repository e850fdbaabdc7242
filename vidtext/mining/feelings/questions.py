"""The situations that the state predictor is asked about, and the table rows that come of its answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from vidtext.feelings.index import ROLES
from vidtext.feelings.tables import ALONE, ANY, BEING, key
from vidtext.knowledge.inflection import conjugate
from vidtext.knowledge.lexicon import MINDS, UNGENDERED
from vidtext.knowledge.usage import DIRECT, Usage
from vidtext.mining.feelings.language_model import ask_about
from vidtext.mining.feelings.words import Words
from vidtext.mining.senses import travels

Questions = dict[str, list[str]]  # the prompts whose answers are averaged, by key
Rows = dict[str, np.ndarray]

# Who plays an actor of each kind, and who the other is. Both orders are asked, so that gender cancels out.
CASTS = {
    "person": (("man", "woman"), ("woman", "man")),
    "child": (("little boy", "little girl"), ("little girl", "little boy")),
    "policeman": (("policeman", "man"), ("police officer", "man")),
    "animal": (("dog", "man"),),
}
TYPICAL_OBJECTS = ("person", "man", "woman", "child", "boy", "girl", "dog")
MIN_PREPOSITION_SHARE = 0.3  # summed over TYPICAL_OBJECTS
DIRECTIONS = ("after", "from")  # captions seldom have them, but they swap who flees and who pursues
# A noun's effect is measured on one or two plain activities, so only part of it is trusted for all others.
NOUN_TRUST = 0.5
AS_ACTOR = ("running", "talking")
AS_OTHER = "approaching"
NEAR = {"place": ("at", "walking in"), "thing": ("holding",)}


def ask_all(predict: Callable[[Sequence[str]], np.ndarray], words: Words, usage: Usage) -> tuple[np.ndarray, Rows]:
    """The states' baseline log-probabilities, and each key's shift."""

    def answers(questions: Questions) -> Rows:
        if not questions:
            return {}
        predicted = predict([prompt for prompts in questions.values() for prompt in prompts])
        parts = np.split(predicted, np.cumsum([len(prompts) for prompts in questions.values()])[:-1])
        return {name: np.log(part.mean(axis=0)) for name, part in zip(questions, parts, strict=True)}

    kinds = words.kinds
    adults = answers(_activity_questions(words.verbs, "person", usage))
    baseline = np.mean(list(adults.values()), axis=0)
    rows = {name: row - baseline for name, row in (adults | answers(_phrase_questions(words, usage))).items()}
    # A verb's object that was not asked about goes as others of its kind do.
    rows |= _means(rows, lambda role, verb, other, _: other in kinds and key(role, verb, f"#{kinds[other]}"))
    beings = [noun for noun, kind in kinds.items() if kind in MINDS and UNGENDERED.get(noun, noun) != "person"]
    for kind, cast in CASTS.items():
        if kind != "person":
            changed = answers(_activity_questions(words.common_verbs, kind, usage))
            changes = {name + kind: row - adults[name] for name, row in changed.items()}
            rows |= changes | _means(changes, lambda role, _, frame, actor: key(role, ANY, frame, actor))
        usual = answers({kind: [prompt for actor, _ in cast for prompt in _as_actor(actor)]})[kind]
        nouns = [noun for noun in beings if kinds[noun] == kind and UNGENDERED.get(noun, noun) not in CASTS]
        special = answers({key(ANY, ANY, ANY, noun): _as_actor(noun) for noun in nouns})
        rows |= {name: NOUN_TRUST * (row - usual) for name, row in special.items()}
    for role in ROLES:
        usual = answers({role: [_prompt(role, "man", AS_OTHER, noun) for noun in ("woman", "other man", "person")]})[
            role
        ]
        met = answers(
            {key(role, ANY, noun): [_prompt(role, "man", AS_OTHER, UNGENDERED.get(noun, noun))] for noun in beings}
        )
        rows |= {name: NOUN_TRUST * (row - usual) for name, row in met.items()}
    for group, wordings in NEAR.items():
        nouns = [noun for noun, kind in kinds.items() if kind not in MINDS and (kind == "place") == (group == "place")]
        near = {key(ANY, ANY, noun): [_prompt("subject", "person", text, noun) for text in wordings] for noun in nouns}
        found = answers(near)
        usual = np.mean(list(found.values()), axis=0)
        rows |= {name: NOUN_TRUST * (row - usual) for name, row in found.items()}
    return baseline, dict(sorted(rows.items()))


def _activities(verb: str, usage: Usage) -> Iterator[tuple[str, str, str]]:
    """(name, frame, wording): the verb alone, done to somebody in the usual way, and in its other ways."""
    participle = conjugate(verb, "VBG")
    shares: dict[str, float] = defaultdict(float)
    for noun in TYPICAL_OBJECTS:
        for preposition, share in usage.prepositions.get(f"{verb}|{noun}", {}).items():
            shares[preposition] += share
    usual, *others = sorted(shares, key=lambda preposition: -shares[preposition]) or [DIRECT]
    others = [word for word in others if word != DIRECT and shares[word] >= MIN_PREPOSITION_SHARE]
    yield verb, ALONE, participle
    yield verb, BEING, f"{participle} {usual}".strip()
    for preposition in dict.fromkeys([*others, *(DIRECTIONS if " " not in verb and travels(verb) else ())]):
        yield f"{verb} {preposition}", BEING, f"{participle} {preposition}"


def _activity_questions(verbs: Iterable[str], kind: str, usage: Usage) -> Questions:
    return {
        key(role, name, frame): [
            _prompt(role, actor, wording, other if frame == BEING else None) for actor, other in CASTS[kind]
        ]
        for verb in verbs
        for name, frame, wording in _activities(verb, usage)
        for role in (ROLES if frame == BEING else ROLES[:1])
    }


def _phrase_questions(words: Words, usage: Usage) -> Questions:
    questions = {}
    for verb, noun in words.phrases:
        shares = usage.prepositions[f"{verb}|{noun}"]
        preposition = max(shares, key=shares.__getitem__)
        wording = f"{conjugate(verb, 'VBG')} {preposition}".strip()
        questions[key("subject", verb, noun)] = [_prompt("subject", "person", wording, noun)]
    return questions


def _means(rows: Rows, group_of: Callable[[str, str, str, str], str | bool]) -> Rows:
    groups = defaultdict(list)
    for name, row in rows.items():
        if group := group_of(*name.split("|")):
            groups[str(group)].append(row)
    return {name: np.mean(members, axis=0) for name, members in groups.items()}


def _as_actor(noun: str) -> list[str]:
    return [_prompt("subject", noun, wording) for wording in AS_ACTOR]


def _prompt(role: str, actor: str, wording: str, other: str | None = None) -> str:
    subject, target = (actor, other) if role == "subject" else (other, actor)
    return ask_about(f"The {subject} is {wording}{f' the {target}' if target else ''}.", f"the {actor}")
