"""The small table by which the report's page filters, orders and charts its clips."""

from typing import Any

from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import likeliest_states
from vidtext.core.states import LIKELIEST_STATES
from vidtext.knowledge.typed_words import typed_forms

ROLES = ("subject", "verb", "object")


class PageIndex:
    def __init__(self) -> None:
        self.clips: list[dict[str, Any]] = []
        self._total_seconds = 0.0

    def add(self, record: Record) -> None:
        """A clip is found by anything that it or an event of its timeline says."""
        statements = [record, *(record.get("timeline") or [])]
        facets = {role: [statement.get(role) for statement in statements] for role in ROLES}
        facets["feeling"] = [state for statement in statements for state in likeliest_states(statement)]
        texts = [record["path"], record.get("title"), *(statement["sentence"] for statement in statements)]
        texts += [word for words in facets.values() for word in words]
        texts += [word["word"] for statement in statements for word in statement.get("words") or []]
        self.clips.append(
            {facet: _distinct(words) for facet, words in facets.items()}
            | {
                "text": " ".join(_distinct(texts)),
                "confidence": float(record.get("confidence") or 0) if record["sentence"] else None,
            }
        )
        self._total_seconds += record.get("duration_seconds") or 0.0

    def to_dict(self) -> dict[str, Any]:
        return {
            "clips": self.clips,
            "lemmas": list(self._lemmas_by_form().items()),
            "total_seconds": self._total_seconds,
            "likeliest_states": LIKELIEST_STATES,
        }

    def _lemmas_by_form(self) -> dict[str, list[str]]:
        """Each way to type the page's nouns and verbs, since the page has no dictionary of its own."""
        lemmas: dict[str, list[str]] = {}
        for role in ROLES:
            words = {word for clip in self.clips for lemma in clip[role] for word in lemma.lower().split()}
            for word in sorted(words):
                for form in typed_forms(word, "VERB" if role == "verb" else "NOUN"):
                    lemmas[form] = _distinct([*lemmas.get(form, []), word])
        return lemmas


def _distinct(words: list[Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, words)))
