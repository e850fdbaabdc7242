"""How likely text makes a subject, verb and object."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vidtext.knowledge.backoff import BackoffModel
from vidtext.knowledge.lexicon import Lexicon

NO_OBJECT, UNKNOWN, FIRST_WORD = 0, 1, 2  # tokens; nouns and verbs are numbered apart
TRUST_COUNT = 40  # a noun used this often in a role leans half on itself and half on its family
MODELS = ("verbs", "objects", "family_verbs", "family_objects")


def number(words: Sequence[str]) -> dict[str, int]:
    return {word: token for token, word in enumerate(words, start=FIRST_WORD)}


@dataclass(frozen=True)
class SvoTables:
    """Kneser-Ney models of (subject, verb) and (subject, verb, object), over nouns and over their families."""

    subject_counts: np.ndarray
    object_counts: np.ndarray
    verbs: BackoffModel
    objects: BackoffModel
    family_verbs: BackoffModel
    family_objects: BackoffModel

    @classmethod
    def load(cls, folder: Path) -> "SvoTables":
        with np.load(folder / "svo.npz") as arrays:
            models = (BackoffModel.from_arrays(arrays, name) for name in MODELS)
            return cls(arrays["subject_counts"], arrays["object_counts"], *models)

    def save(self, folder: Path) -> None:
        arrays = {"subject_counts": self.subject_counts, "object_counts": self.object_counts}
        for name in MODELS:
            arrays |= getattr(self, name).to_arrays(name)
        np.savez_compressed(folder / "svo.npz", allow_pickle=False, **arrays)


def families_of(lexicon: Lexicon) -> np.ndarray:
    """Each noun token's family token."""
    return np.array([NO_OBJECT, UNKNOWN, *(noun.family + FIRST_WORD for noun in lexicon.nouns.values())])


class SvoModel:
    """P(subject) P(verb | subject) P(object | subject, verb). Its methods take tokens, in arrays that broadcast."""

    def __init__(self, lexicon: Lexicon, tables: SvoTables) -> None:
        self.lexicon = lexicon
        self.tables = tables
        self._nouns, self._verbs = number(list(lexicon.nouns)), number(list(lexicon.verbs))
        self._family = families_of(lexicon)
        self._subject_trust = tables.subject_counts / (tables.subject_counts + TRUST_COUNT)
        self._object_trust = tables.object_counts / (tables.object_counts + TRUST_COUNT)
        self._object_share = self._share_of_family(tables.object_counts)
        by_family = np.bincount(self._family, tables.subject_counts) + 1
        family_prior = by_family[self._family] / by_family.sum()
        self._log_subject = np.log(family_prior * self._share_of_family(tables.subject_counts))

    def _share_of_family(self, counts: np.ndarray) -> np.ndarray:
        return (counts + 1) / np.bincount(self._family, counts + 1)[self._family]

    def noun_tokens(self, nouns: Sequence[str | None]) -> np.ndarray:
        return np.array([self._noun_token(noun) for noun in nouns], dtype=int)

    def _noun_token(self, noun: str | None) -> int:
        if noun is None:
            return NO_OBJECT
        return self._nouns.get(noun) or self._nouns.get(self.lexicon.known_noun(noun) or "", UNKNOWN)

    def verb_tokens(self, verbs: Sequence[str]) -> np.ndarray:
        return np.array([self._verbs.get(verb, UNKNOWN) for verb in verbs], dtype=int)

    def log_subject(self, subjects: np.ndarray) -> np.ndarray:
        return self._log_subject[subjects]

    def log_verb(self, subjects: np.ndarray, verbs: np.ndarray) -> np.ndarray:
        own = self.tables.verbs.log_probability(_rows(subjects, verbs))
        borrowed = self.tables.family_verbs.log_probability(_rows(self._family[subjects], verbs))
        trust = self._subject_trust[subjects]
        return np.log(trust * np.exp(own) + (1 - trust) * np.exp(borrowed))

    def log_object(self, subjects: np.ndarray, verbs: np.ndarray, objects: np.ndarray) -> np.ndarray:
        own = self.tables.objects.log_probability(_rows(subjects, verbs, objects))
        families = _rows(self._family[subjects], verbs, self._family[objects])
        borrowed = np.exp(self.tables.family_objects.log_probability(families)) * self._object_share[objects]
        trust = self._subject_trust[subjects] * self._object_trust[objects]
        return np.log(trust * np.exp(own) + (1 - trust) * borrowed)

    def log_probability(self, subjects: np.ndarray, verbs: np.ndarray, objects: np.ndarray) -> np.ndarray:
        return self.log_subject(subjects) + self.log_verb(subjects, verbs) + self.log_object(subjects, verbs, objects)


def _rows(*columns: np.ndarray) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*columns), axis=-1)
