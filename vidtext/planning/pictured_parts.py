"""Ranks nouns and the clause table's rows by the word model, so that a picture can propose its own words."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from vidtext.core.ranking import largest
from vidtext.knowledge.clauses import ClauseTable
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.word_model import WordModel

RANKED_ROWS = 12_000  # the commonest of each kind; rarer ones are left to the labels
TOP_NOUNS = 30
RANK_COST = 0.02  # for the log of a row's rank, since the commoner wording of the same words is the better


class PicturedParts:
    """A part is ranked by its mean word and its weakest. Similar captions give common words, so rare ones lead here."""

    def __init__(self, table: ClauseTable, lexicon: Lexicon, model: WordModel) -> None:
        self._weights = np.sqrt(model.rarities / model.rarities.max())

        column = cache(lambda name: model.columns.get(lexicon.lemma(name.rpartition(" ")[2]), -1))

        def columns(names: Iterable[str]) -> np.ndarray:
            return np.fromiter(map(column, names), int)

        self._nouns = [
            noun
            for noun, entry in lexicon.nouns.items()
            if entry.visible and lexicon.lemma(noun) == noun and model.is_mostly_a_noun(noun)
        ]
        self._noun_columns = columns(self._nouns)
        actions, adjuncts = table.actions[:RANKED_ROWS], table.adjuncts[: RANKED_ROWS // 4]
        # Those with a second verb or an attribute have words that this would not weigh.
        rows = [row for row, (_, _, target, second, _) in enumerate(actions) if not (second or (target and target[3]))]
        verbs = [actions[row][0].partition(" ")[0] for row in rows]
        targets = (actions[row][2][0] if actions[row][2] else verb for row, verb in zip(rows, verbs, strict=True))
        self._action_rows, self._action_columns = np.array(rows, int), np.array([columns(verbs), columns(targets)])
        rows = [row for row, (_, _, target) in enumerate(adjuncts) if not target[3]]
        self._adjunct_rows, self._adjunct_columns = (
            np.array(rows, int),
            columns(adjuncts[row][2][0] for row in rows)[None],
        )

    def nouns(self, uses: np.ndarray) -> list[str]:
        return [self._nouns[place] for place in largest(self._merits(uses)[self._noun_columns], TOP_NOUNS)]

    def actions(self, uses: np.ndarray, count: int) -> list[int]:
        return self._best_rows(uses, self._action_rows, self._action_columns, count)

    def adjuncts(self, uses: np.ndarray, count: int) -> list[int]:
        return self._best_rows(uses, self._adjunct_rows, self._adjunct_columns, count)

    def _best_rows(self, uses: np.ndarray, rows: np.ndarray, columns: np.ndarray, count: int) -> list[int]:
        merits = self._merits(uses)[columns]
        return rows[largest(merits.mean(axis=0) + merits.min(axis=0) - RANK_COST * np.log1p(rows), count)].tolist()

    def _merits(self, uses: np.ndarray) -> np.ndarray:
        return uses * self._weights
