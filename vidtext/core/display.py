"""The part of a statement that people are shown, in the report and in a notebook."""

import base64
from functools import cache
from typing import Any

import jinja2

from vidtext.core.states import ACTOR_ROLES, format_reason

STATES_SHOWN = 6
EVIDENCE_SHOWN = 3  # for each word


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
        }
        for role in ACTOR_ROLES
        if (states := (statement.get("mental_states") or {}).get(role))
    ]
    return {name: statement[name] for name in ("start_seconds", "end_seconds") if name in statement} | {
        "sentence": statement["sentence"],
        "verb": statement.get("verb"),
        "confidence": statement.get("confidence") or 0.0,
        "alternatives": statement.get("alternatives") or [],
        "actors": actors,
        "words": [word | {"evidence": _strongest(word["evidence"])} for word in statement.get("words") or []],
        "reasons": [format_reason(reason) for reason in reasons],
    }


def _likeliest_first(states: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(states.items(), key=lambda item: -item[1])[:STATES_SHOWN]


def _strongest(evidence: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {"probability": round(item["probability"], 3)}
        | {name: item.get(name) for name in ("label", "detector", "seconds")}
        for item in sorted(evidence, key=lambda item: -item["probability"])[:EVIDENCE_SHOWN]
    ]
