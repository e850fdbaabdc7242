"""The part of a statement that people are shown, in the report and in a notebook."""

import base64
from functools import cache
from typing import Any

import jinja2

from vidtext.core.clause import NUMBERS
from vidtext.core.states import ACTOR_ROLES

STATES_SHOWN = 6
EVIDENCE_SHOWN = 3  # for each word
SOURCES = {"siglip": "picture model", "xclip": "video model", "labels": "your labels"}
CUES = {"activity": "the activity", "actor": "the actor", "other": "the other party", "scene": "the place"}
MIN_LIFT = 1.15  # a smaller factor is not worth reading


@cache
def templates(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def jpeg_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def statement_view(statement: dict[str, Any]) -> dict[str, Any]:
    """Of a description or an event, in its JSON form."""
    reasons = statement.get("state_reasons") or []
    names = {reason["role"]: reason["who"] for reason in reasons}  # such as "car's driver"
    actors = [
        {
            "role": role,
            "name": names.get(role) or statement.get(role) or role,
            "states": _likeliest_first(states),
            "weak": any(reason.get("weak") for reason in reasons if reason["role"] == role),
        }
        for role in ACTOR_ROLES
        if (states := (statement.get("mental_states") or {}).get(role))
    ]
    return {name: statement[name] for name in ("start_seconds", "end_seconds") if name in statement} | {
        "sentence": statement["sentence"],
        "subject": statement.get("subject"),
        "verb": statement.get("verb"),
        "tags": list((statement.get("tags") or {}).items()),  # pairs, since JavaScript reorders keys such as "747"
        "people": _people_in_words(statement.get("people")),
        "confidence": statement.get("confidence") or 0.0,
        "alternatives": statement.get("alternatives") or [],
        "actors": actors,
        "words": [_word_view(word) for word in statement.get("words") or []],
        "reasons": [_in_plain_words(reason) for reason in reasons],
    }


def _people_in_words(count: int | None) -> str | None:
    return None if count is None else {0: "no people", 1: "1 person"}.get(count, f"{count} people")


def _word_view(word: dict[str, Any]) -> dict[str, Any]:
    """The models do not count beyond five."""
    is_number = word["role"] == "count" and word["word"].isdigit()
    text = NUMBERS.get(int(word["word"]), "several") if is_number else word["word"]
    return word | {"word": text, "evidence": _strongest(word["evidence"])}


def _in_plain_words(reason: dict[str, Any]) -> str:
    causes = ["nothing points anywhere, so this is a weak guess"] * bool(reason.get("weak"))
    if reason.get("look"):
        causes.append(f"{reason['visible']:.0%} of it is from seeming to be {reason['look']}")
    for cue, lift in reason["lifts"].items():
        if lift >= MIN_LIFT and reason.get(cue):
            causes.append(f'{CUES.get(cue, cue)} "{reason[cue]}" makes it {lift:.1f} times as likely')
    because = "; ".join(causes) or "no one cue stands out"
    return f"{reason['who']}, {reason['state']} {reason['probability']:.0%}: {because}"


def _likeliest_first(states: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(states.items(), key=lambda item: -item[1])[:STATES_SHOWN]


def _strongest(evidence: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"probability": round(item["probability"], 3)}
        | {"source": SOURCES.get(item.get("detector", ""), item.get("detector"))}
        | {name: item.get(name) for name in ("label", "seconds")}
        for item in sorted(evidence, key=lambda item: -item["probability"])[:EVIDENCE_SHOWN]
    ]
