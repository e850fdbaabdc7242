"""The small table by which the report's page filters, orders and charts its clips."""

from typing import Any

from vidtext.collection.store.records import Record
from vidtext.collection.store.statements import field_of, picture_during, predates_tags, span_of
from vidtext.core.states import LIKELIEST_STATES
from vidtext.knowledge import Knowledge
from vidtext.knowledge.typed_words import typed_forms

ROLES = ("subject", "verb", "object")


class PageIndex:
    def __init__(self) -> None:
        self.clips: list[dict[str, Any]] = []
        self._total_seconds = 0.0
        self._clips_before_tags = 0

    def add(self, record: Record) -> None:
        """A clip is found by its own statement, or by one event of its timeline or of an actor, in the page's order."""
        done = [event for actor in record.get("actors") or [] for event in events_of_actor(actor, record)]
        statements = [_entry(one) for one in (record, *(record.get("timeline") or []), *done)]
        self._clips_before_tags += predates_tags(record)
        self.clips.append({"path": record["path"], "title": record.get("title") or "", "statements": statements})
        self._total_seconds += record.get("duration_seconds") or 0.0

    def to_dict(self) -> dict[str, Any]:
        return {
            "clips": self.clips,
            "lemmas": list(self._lemmas_by_form().items()),
            "total_seconds": self._total_seconds,
            "clips_before_tags": self._clips_before_tags,
            "likeliest_states": LIKELIEST_STATES,
        }

    def _lemmas_by_form(self) -> dict[str, list[str]]:
        """Each way to type the page's nouns and verbs, synonyms too, since the page has no dictionary of its own."""
        lemmas: dict[str, list[str]] = {}
        statements, verbs = [one for clip in self.clips for one in clip["statements"]], Knowledge().lexicon.verbs
        for role in (*ROLES, "tag"):
            words = {word for one in statements for lemma in one[role] for word in lemma.lower().split()}
            for word in sorted(words):
                synonyms = verbs[word].synonyms if role == "verb" and word in verbs else ()
                for same in (one for one in (word, *synonyms) if " " not in one):
                    for form in typed_forms(same, "VERB" if role == "verb" else "NOUN"):
                        lemmas[form] = _distinct([*lemmas.get(form, []), word])
        return lemmas


def events_of_actor(actor: Record, record: Record) -> list[Record]:
    """Each with the tags and people of the picture at the time."""
    events = record.get("timeline") or [record | span_of(record)]
    return [event | picture_during(event, events) for event in actor["events"]]


def _entry(statement: Record) -> dict[str, Any]:
    facets = {role: _distinct([statement.get(role)]) for role in ROLES} | {
        "feeling": _distinct([*field_of(statement, "feelings")]),
        "tag": list(field_of(statement, "tags") or ()),
    }
    texts = [statement["sentence"], *(word for words in facets.values() for word in words)]
    texts += [word["word"] for word in statement.get("words") or [] if word["role"] != "count"]
    confidence = float(statement.get("confidence") or 0) if statement["sentence"] else None
    return facets | {"text": " ".join(_distinct(texts)), "confidence": confidence, "people": statement.get("people")}


def _distinct(words: list[Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, words)))
