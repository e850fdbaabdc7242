"""The subjects, actions and adjuncts that captions use, and which of them go together."""

import gzip
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from vidtext.core.clause import Action, Adjunct, Participant

FILE = "clauses.json.gz"
ANY_PERSON, ANY_ANIMAL, ONLY_SEVERAL = "#person", "#animal", "#several"


@dataclass(frozen=True)
class ClauseTable:
    """Each list is in order of use, and a thing's number is its place there. Rows become objects when asked for."""

    subjects: list[Any] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    adjuncts: list[Any] = field(default_factory=list)
    doers: list[list[str]] = field(default_factory=list)  # by action: nouns, and the three marks above
    stands_alone: list[bool] = field(default_factory=list)  # by action: "putting rice" does not
    action_adjuncts: list[list[int]] = field(default_factory=list)  # by action
    verb_settings: dict[str, list[int]] = field(default_factory=dict)  # by verb: the places and media it is done in

    @classmethod
    def load(cls, folder: Path) -> "ClauseTable":
        """Empty for a folder that was mined before there was such a table."""
        path = folder / FILE
        return cls(**json.loads(gzip.decompress(path.read_bytes()))) if path.exists() else cls()

    def save(self, folder: Path) -> None:
        text = json.dumps({name: getattr(self, name) for name in self.__dataclass_fields__}, separators=(",", ":"))
        (folder / FILE).write_bytes(gzip.compress(text.encode(), mtime=0))

    def subject(self, number: int) -> tuple[Participant, ...]:
        return tuple(Participant(*one) for one in self.subjects[number])

    def action(self, number: int) -> Action:
        verb, preposition, target, *rest = self.actions[number]
        return Action(verb, preposition, target and Participant(*target), *rest)

    def adjunct(self, number: int) -> Adjunct:
        role, preposition, participant = self.adjuncts[number]
        return Adjunct(role, preposition, Participant(*participant))

    @cached_property
    def subject_rows(self) -> dict[tuple[Participant, ...], int]:
        return {self.subject(row): row for row in range(len(self.subjects))}

    @cached_property
    def by_verb(self) -> dict[str, list[int]]:
        """The active actions that stand alone, commonest first, each in its commonest form. Particles are left off."""
        rows: dict[str, dict[tuple, int]] = {}
        for number, (verb, preposition, target, second, passive) in enumerate(self.actions):
            if self.stands_alone[number] and not (second or passive):
                key = verb, preposition, target and (target[0], target[-1])
                rows.setdefault(verb.split()[0], {}).setdefault(key, number)
        return {verb: list(found.values()) for verb, found in rows.items()}

    @cached_property
    def by_phrase(self) -> dict[tuple[str, str | None, str | None], int]:
        """The commonest plain action for each verb, preposition and object."""
        return {
            (verb, preposition, target and target[0]): number
            for number, (verb, preposition, target, second, passive) in reversed(list(enumerate(self.actions)))
            if not (second or passive or (target and any(target[2:])))
        }
