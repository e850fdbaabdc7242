"""Scores each proposed clause by how likely it is to be true, and by how much it tells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vidtext.core.clause import Proposal, WordKey
from vidtext.core.probability import sigmoid
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import Scorers
from vidtext.planning.clause_features import ClauseFeatures
from vidtext.planning.observation import Observation
from vidtext.planning.participants import ClauseReader
from vidtext.planning.word_features import Columns, WordFeatures

# What the networks are told of a word that a finding gives. The finding's own probability is multiplied in afterwards.
AS_IF_CERTAIN = (0.97, 0.5, 0.5)
FINDINGS_WEIGHT = 8  # of the log of that probability, in a merit
MOST_BELIEVED = 0.97  # even of a detector that gives 1
TRUTH = "truth"


class Candidates(NamedTuple):
    """One clip's proposals, with all that needs no fitted scorer. A slot is one word of one clause."""

    proposals: list[Proposal]
    words: list[WordKey]
    word_features: Columns  # empty if there are no pictures
    rarities: np.ndarray  # by word
    clause_features: Columns
    starts: np.ndarray  # each clause's first slot, which is its subject
    slot_words: np.ndarray
    slot_roles: np.ndarray
    slot_findings: np.ndarray  # the probability that findings and text give it, or 0
    slot_evidence: np.ndarray  # the same, without what text gives
    links: np.ndarray  # by clause: the probability that its object is what the verb is done to, where text decides that
    noun_words: dict[str, list[int]]  # those of each noun that may be a tag


class Scores(NamedTuple):
    word_probabilities: np.ndarray  # that some person's caption would say it, or something that implies it
    word_shares: np.ndarray  # of captions that would use it
    truths: np.ndarray  # by clause, as is the next
    merits: np.ndarray


class Scorer:
    def __init__(self, knowledge: Knowledge, clauses: ClauseReader, features: WordFeatures) -> None:
        self._knowledge, self._clauses, self._features = knowledge, clauses, features
        self._clause_features = ClauseFeatures(knowledge, clauses)

    def candidates(self, proposals: list[Proposal], seen: Observation, nouns: Sequence[str]) -> Candidates:
        """`nouns` are scored too, for the tags."""
        slots = [self._clauses.words(one.clause) for one in proposals]
        numbers: dict[WordKey, int] = {}
        slot_words = np.array(
            [numbers.setdefault((lemma, role == "verb"), len(numbers)) for one in slots for role, lemma in one]
        )
        roles = np.array([role for one in slots for role, _ in one])
        lemmas_of = self._knowledge.lexicon.content_lemmas
        noun_words = {
            noun: [numbers.setdefault((lemma, False), len(numbers)) for lemma in lemmas_of(noun)] for noun in nouns
        }
        words, starts = list(numbers), np.cumsum([0, *map(len, slots[:-1])])
        found = evidence = np.zeros(len(roles))
        links = np.array([dict(one.text_probabilities).get("object", 1.0) for one in proposals])
        if seen.findings:
            evidence, found = np.array([pair for one in proposals for pair in self._found(one, seen)]).T
        model = self._features.model
        columns = model.columns_of([lemma for lemma, _ in words])
        word_features, clause_features = {}, {}
        if seen.pictures:
            word_features = self._features.of(words, seen)
            support = np.where(found > 0, 1, seen.relative_uses[:, columns[slot_words]])
            clause_features = self._clause_features.of(proposals, seen)
            clause_features["seen in one picture"] = np.minimum.reduceat(support, starts, axis=1).max(axis=0)
        return Candidates(
            proposals,
            words,
            word_features,
            model.rarities[columns],
            clause_features,
            starts,
            slot_words,
            roles,
            found,
            evidence,
            links,
            noun_words,
        )

    def _found(self, proposal: Proposal, seen: Observation) -> list[tuple[float, float]]:
        """For each of its slots: the findings' probability, and that together with the text's."""
        findings, clause, text = seen.findings, proposal.clause, dict(proposal.text_probabilities)
        said = (
            one.evidence
            for one in findings.activities
            if findings.is_said_by(one, clause) and one.predicate.verb == clause.action.verb
        )
        activity = proposal.activity or next(said, None)
        subject, _, _, target = clause.triple
        by_role = {"verb": activity.probability if activity else 0.0, "subject": findings.probability_of(subject)}
        if target:  # an activity that names its object has already answered for it
            is_named = proposal.activity is not None and "object" not in text
            by_role["object"] = 1.0 if is_named else findings.probability_of(target)
        with_text = by_role | {role: (by_role[role] or 1) * text[role] for role in text.keys() & {"subject", "verb"}}
        with_text["count"] = float(not seen.pictures or subject in findings.nouns)
        return [(by_role.get(role, 0.0), with_text.get(role, 0.0)) for role, _ in self._clauses.words(clause)]


def score(candidates: Candidates, scorers: Scorers) -> Scores:
    """A word that a finding is surer of than the pictures takes the finding's probability."""
    slots, starts, roles = candidates.slot_words, candidates.starts, candidates.slot_roles
    has_pictures = bool(candidates.word_features)
    beliefs = sigmoid(scorers.words(candidates.word_features)) if has_pictures else np.zeros((len(candidates.words), 3))
    is_found = candidates.slot_findings > beliefs[slots, 0]
    is_repeat = np.append(False, roles[1:] == roles[:-1])  # a noun of several words is one finding
    is_repeat[starts] = False
    given = (
        np.multiply.reduceat(np.where(is_found & ~is_repeat, candidates.slot_findings, 1), starts) * candidates.links
    )
    if has_pictures:
        columns = clause_columns(candidates, np.where(is_found[:, None], AS_IF_CERTAIN, beliefs[slots]))
        truths = sigmoid(scorers.truth(columns)[:, 0])
        merits = scorers.merit(columns | {TRUTH: truths})[:, 0]
    else:  # then a clause gains by each finding that it accounts for, the more the surer that is
        gains = -np.log1p(-MOST_BELIEVED * candidates.slot_evidence) * ~is_repeat
        truths, merits = np.ones(len(starts)), FINDINGS_WEIGHT * np.add.reduceat(gains, starts)
    return Scores(beliefs[:, 0], beliefs[:, 1], given * truths, merits + FINDINGS_WEIGHT * np.log(given + 1e-12))


def clause_columns(candidates: Candidates, beliefs: np.ndarray) -> Columns:
    """`beliefs` has the word scorer's three probabilities for each slot."""
    starts, roles, rarities = candidates.starts, candidates.slot_roles, candidates.rarities[candidates.slot_words] + 1
    (probabilities, shares, _), (logs, log_shares, log_implied) = beliefs.T, np.log(beliefs.T + 1e-3)

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values.astype(float), starts)

    columns = {
        "words": np.diff([*starts, len(roles)]),
        "all words": total(logs),
        "weakest word": np.minimum.reduceat(probabilities, starts),
        "all words' shares": total(log_shares),
        "all words' implied shares": total(log_implied),
        "least implied share": np.minimum.reduceat(log_implied, starts),
        "subject": logs[starts],
        "subject's share": log_shares[starts],
        "subject's implied share": log_implied[starts],
        "anybody": candidates.word_features["anybody"][candidates.slot_words[starts]],
        "verb": total(logs * (roles == "verb")),
        "verb's labels": total(
            candidates.word_features["most activity labels"][candidates.slot_words] * (roles == "verb")
        ),
        "verb's share": total(log_shares * (roles == "verb")),
        "rare words": np.sqrt(total(rarities**2)),
        "likely rare words": total(rarities * probabilities),
        "expected information": np.log(total(rarities**2 * shares**1.5) + 1e-2),
        "most telling word": np.maximum.reduceat(rarities * np.sqrt(shares), starts),
    }
    counts = {f"{role} words": total(roles == role) for role in ("verb", "object", "attribute", "place", "count")}
    return candidates.clause_features | columns | counts
