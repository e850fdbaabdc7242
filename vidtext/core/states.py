"""Mental states and their reasons as text."""

from collections.abc import Mapping, Sequence
from typing import Any

ACTOR_ROLES = ("subject", "object")
LIKELIEST_STATES = 3


def likeliest(distribution: Mapping[str, float]) -> list[str]:
    """The states that are shown for one actor."""
    return sorted(distribution, key=lambda state: -distribution[state])[:LIKELIEST_STATES]


def format_states(state_reasons: Sequence[Mapping[str, Any]]) -> str:
    """As in "policeman: determined, angry; man: scared, desperate". Empty if nobody has a mind."""
    states: dict[str, list[str]] = {}
    for reason in state_reasons:
        states.setdefault(reason["who"], []).append(reason["state"])
    return "; ".join(f"{who}: {', '.join(words)}" for who, words in states.items())


def format_reason(reason: Mapping[str, Any]) -> str:
    """One line: the cues that led to a state, each with the factor by which it changed the state's odds."""
    lifts = reason["lifts"]
    cues = [
        cue + (f' "{reason[cue]}"' if cue in reason else "") + (f" x{lifts[cue]:.1f}" if cue in lifts else "")
        for cue in dict.fromkeys(("activity", "actor", *lifts))
    ]
    return f"{reason['who']}, {reason['state']} {reason['probability']:.0%}: {', '.join(cues)}"
