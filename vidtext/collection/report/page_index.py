"""The small table by which the report's page filters, orders and charts its clips."""

from typing import Any

from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import field_of
from vidtext.core.states import LIKELIEST_STATES
from vidtext.knowledge import Knowledge
from vidtext.knowledge.typed_words import typed_forms

ROLES = ("subject", "verb", "object")


class PageIndex:
    def __init__(self) -> None:
        self.clips: list[dict[str, Any]] = []
        self._total_seconds = 0.0

    def add(self, record: Record) -> None:
        """A clip is found by its own statement, or by one event of its timeline or of an actor, in the page's order."""
        done = [event for actor in record.get("actors") or [] for event in actor["events"]]
        statements = [_entry(one) for one in (record, *(record.get("timeline") or []), *done)]
        self.clips.append({"path": record["path"], "title": record.get("title") or "", "statements": statements})
        self._total_seconds += record.get("duration_seconds") or 0.0

    def to_dict(self) -> dict[str, Any]:
        return {
            "clips": self.clips,
            "lemmas": list(self._lemmas_by_form().items()),
            "total_seconds": self._total_seconds,
            "likeliest_states": LIKELIEST_STATES,
        }

    def _lemmas_by_form(self) -> dict[str, list[str]]:
        """Each way to type the page's nouns and verbs, synonyms too, since the page has no dictionary of its own."""
        lemmas: dict[str, list[str]] = {}
        statements, verbs = [one for clip in self.clips for one in clip["statements"]], Knowledge().lexicon.verbs
        for role in ROLES:
            words = {word for one in statements for lemma in one[role] for word in lemma.lower().split()}
            for word in sorted(words):
                synonyms = verbs[word].synonyms if role == "verb" and word in verbs else ()
                for same in (one for one in (word, *synonyms) if " " not in one):
                    for form in typed_forms(same, "VERB" if role == "verb" else "NOUN"):
                        lemmas[form] = _distinct([*lemmas.get(form, []), word])
        return lemmas


def _entry(statement: Record) -> dict[str, Any]:
    facets = {role: _distinct([statement.get(role)]) for role in ROLES} | {
        "feeling": _distinct([*field_of(statement, "feelings")])
    }
    texts = [statement["sentence"], *(word for words in facets.values() for word in words)]
    texts += [word["word"] for word in statement.get("words") or [] if word["role"] != "count"]
    confidence = float(statement.get("confidence") or 0) if statement["sentence"] else None
    return facets | {"text": " ".join(_distinct(texts)), "confidence": confidence}


def _distinct(words: list[Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, words)))
