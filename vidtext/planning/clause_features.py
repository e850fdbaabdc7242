"""The named features of a whole clause that do not depend on its words' scores."""

from collections.abc import Sequence

import numpy as np

from vidtext.core.clause import EXISTS, Proposal
from vidtext.core.probability import LIKELY
from vidtext.knowledge import Knowledge
from vidtext.knowledge.svo import UNKNOWN
from vidtext.planning.observation import Observation
from vidtext.planning.participants import ClauseReader
from vidtext.planning.word_features import UNLISTED_MARGIN, Columns, log_share

USUAL_SHARE = 0.05  # of similar captions, for an action that did not come from them


class ClauseFeatures:
    def __init__(self, knowledge: Knowledge, clauses: ClauseReader) -> None:
        self._knowledge, self._clauses = knowledge, clauses

    def of(self, proposals: Sequence[Proposal], seen: Observation) -> Columns:
        return self._from_pictures(proposals, seen) | self._from_text(proposals)

    def _from_text(self, proposals: Sequence[Proposal]) -> Columns:
        """How much likelier than usual text makes the verb after the subject, and the object after both."""
        svo, unknown = self._knowledge.svo, np.array([UNKNOWN])
        subjects, verbs, _, targets = zip(*(one.clause.triple for one in proposals), strict=True)
        doers, actions, things = svo.noun_tokens(subjects), svo.verb_tokens(verbs), svo.noun_tokens(targets)
        is_animal = np.array([self._knowledge.lexicon.category(noun) == "animal" for noun in subjects])
        against_people = svo.log_verb(doers, actions) - svo.log_verb(svo.noun_tokens(["person"]), actions)
        return {
            "animal's verb in text": is_animal * against_people.clip(-3, 0),
            "verb's lift in text": (svo.log_verb(doers, actions) - svo.log_verb(unknown, actions)).clip(-3, 3),
            "object in text": svo.log_object(doers, actions, things).clip(-10),
        }

    def _from_pictures(self, proposals: Sequence[Proposal], seen: Observation) -> Columns:
        people, at_once, animals = np.array([self._clauses.cast(one.clause) for one in proposals]).T
        at_least = np.array([1, 1, *seen.people[1:], 0])
        counts = np.array([one.clause.subjects[0].count or 0 for one in proposals]).clip(max=len(seen.people))
        action_rows, adjunct_rows = np.array([(one.action_row, one.adjunct_row) for one in proposals]).T
        named = ((one.clause.action.verb, one.clause.triple.object) for one in proposals)
        shares, margins = np.array([seen.action_labels.get(key, (0, UNLISTED_MARGIN)) for key in named]).T
        columns = {
            "action's labels": shares,
            "log of action's labels": log_share(shares),
            "action's labels' margin": margins.clip(UNLISTED_MARGIN),
            "people counted but not said": (people == 0) * seen.people[0],
            "animals counted but not said": (animals == 0) * seen.animals[0],
            "people": people.clip(max=len(seen.people)),
            "people counted": np.log(at_least[people.clip(max=len(seen.people))] + 0.02),
            "more people than said": (counts > 1) * at_least[counts + 1],
            "several as one": (at_once == 1) * seen.people[1],
            "animals": animals.clip(max=2),
            "two subjects": np.array([len(one.clause.subjects) > 1 for one in proposals]),
            "only there": np.array([one.clause.action == EXISTS for one in proposals]),
            "several": np.array([one.clause.subjects[0].least_count > 1 for one in proposals]),
            "preposition": np.array([one.clause.action.preposition is not None for one in proposals]),
            "action's rank": np.log1p(action_rows.clip(0)),
            "not in the table": action_rows < 0,
            "verb in motion": np.array([seen.movement_verbs.get(one.clause.action.verb, 0) for one in proposals]),
        }
        if seen.shares:
            is_found = [
                one.clause.action == EXISTS or (one.activity is not None and one.activity.probability > LIKELY)
                for one in proposals
            ]
            subjects, actions, adjuncts = (
                np.sum([one[name] for one in seen.shares.values()], axis=0)
                for name in ("subjects", "actions", "adjuncts")
            )
            rows = [self._knowledge.clauses.subject_rows.get(one.clause.subjects, -1) for one in proposals]
            columns["subject in similar captions"] = log_share(subjects[rows])
            columns["action in similar captions"] = log_share(np.where(is_found, USUAL_SHARE, actions[action_rows]))
            columns["adjunct in similar captions"] = log_share(adjuncts[adjunct_rows]) * (adjunct_rows >= 0)
        return columns
