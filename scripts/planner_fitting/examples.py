"""A clip's candidate words and clauses, with what its captions or its label say of them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from scripts.entailment import entailed
from vidtext.core.clause import EXISTS, Clause, WordKey
from vidtext.knowledge.lexicon import Lexicon
from vidtext.planning.observation import Observation
from vidtext.planning.scoring import Candidates

from . import actions, everyday
from .captions import word_keys, word_shares
from .clips import Clip

LABEL_SHARE = 0.6  # of a clip's captions, had it any, that are taken to use its label's words
ASKED_CAPTIONS = 4  # those that share most words with a sentence. The others seldom entail it


@dataclass(eq=False)
class Example:
    clip: Clip
    seen: Observation
    candidates: Candidates
    # By word: whether some caption implies it, the share that use it, and the share that imply it. NaN if unknown.
    word_truths: np.ndarray
    clause_truths: dict[int, float] = field(default_factory=dict)  # by proposal, for those that have been judged
    rewards: dict[int, float] = field(default_factory=dict)  # likewise


def word_truths(clip: Clip, words: Sequence[WordKey], lexicon: Lexicon) -> np.ndarray:
    if clip.captions:
        used, implied = word_shares(clip.captions, lexicon)
        return np.array([(word in implied, used.get(word, 0), implied.get(word, 0)) for word in words], np.float32)
    if clip.collection == everyday.COLLECTION:
        named = {key for phrase in everyday.PHRASES[clip.action] for key in word_keys(phrase, lexicon)}
        unused = {word for word in words if word[1]}
    else:
        verbs = actions.verbs_of(clip)
        named = {(verb, True) for verb in verbs}
        unused = {(verb, True) for verb in actions.EVENTS - (actions.FIGHTING if verbs & actions.FIGHTING else verbs)}
    truths = [
        (1, LABEL_SHARE, LABEL_SHARE) if word in named else [0 if word in unused else np.nan] * 3 for word in words
    ]
    return np.array(truths, np.float32)


def judge(asked: Iterable[tuple[Example, int]], worded: Callable[[Clause], str], lexicon: Lexicon) -> None:
    """Adds these proposals' truths: by entailment where there are captions, and otherwise by the label."""
    captioned = []
    for example, place in dict.fromkeys(asked):
        clip, clause = example.clip, example.candidates.proposals[place].clause
        if place in example.clause_truths:
            continue
        if clip.captions:
            captioned.append((example, place, worded(clause)))
        else:
            example.clause_truths[place] = by_label(clip, clause, worded(clause), lexicon)
    sentences, captions = [one[2] for one in captioned], [one[0].clip.captions for one in captioned]
    for (example, place, _), verdict in zip(
        captioned, entailed(sentences, captions, most_captions=ASKED_CAPTIONS), strict=True
    ):
        example.clause_truths[place] = float(verdict)


def by_label(clip: Clip, clause: Clause, sentence: str, lexicon: Lexicon) -> float:
    """A clause's truth, or NaN where the clip's label does not settle it."""
    if clause.action == EXISTS:
        return np.nan
    if clip.collection == everyday.COLLECTION:
        return _by_everyday_label(clip, clause, sentence, lexicon)
    return _by_action_label(clip, clause, lexicon)


def _by_everyday_label(clip: Clip, clause: Clause, sentence: str, lexicon: Lexicon) -> float:
    """A label tells nothing of a place, or of who the person is."""
    is_named = everyday.is_named(clip, sentence) and lexicon.category(clause.triple.subject) == "person"
    return np.nan if is_named and clause.adjuncts else float(is_named)


def _by_action_label(clip: Clip, clause: Clause, lexicon: Lexicon) -> float:
    """These actions are done alone or to a person, so no thing is their object."""
    _, verb, preposition, target = clause.triple
    has_a_thing = target and lexicon.category(target) not in ("person", "body")
    if clip.action == actions.OTHER:
        return np.nan if actions.allows(clip, verb) else 0.0
    if not actions.allows(clip, verb) or (has_a_thing and not preposition):
        return 0.0
    return np.nan if clause.adjuncts or has_a_thing else 1.0
