"""Mental states and their reasons as text."""

from collections.abc import Mapping, Sequence
from typing import Any

SECOND_SUBJECT = "second_subject"  # only a sentence with two clauses has one
ACTOR_ROLES = ("subject", "object", SECOND_SUBJECT)
LIKELIEST_STATES = 3
GUESS_WARNING = "Feelings are what a viewer would guess, not a measurement of anyone's mind."


def likeliest(distribution: Mapping[str, float]) -> list[str]:
    """The states that are shown for one actor."""
    return sorted(distribution, key=lambda state: -distribution[state])[:LIKELIEST_STATES]


def format_states(state_reasons: Sequence[Mapping[str, Any]]) -> str:
    """As in "policeman: determined, angry; man: calm, focused (weak)". Empty if nobody has a mind."""
    states: dict[str, list[str]] = {}
    for reason in state_reasons:
        states.setdefault(reason["who"], []).append(reason["state"])
    weak = {reason["who"] for reason in state_reasons if reason.get("weak")}
    return "; ".join(f"{who}: {', '.join(words)}{' (weak)' * (who in weak)}" for who, words in states.items())


def format_reason(reason: Mapping[str, Any]) -> str:
    """One line: how much of a state is visible, and the cues of the situation, each with its factor on the odds."""
    lifts = reason["lifts"]
    cues = ", ".join(
        cue + (f' "{reason[cue]}"' if cue in reason else "") + (f" x{lifts[cue]:.1f}" if cue in lifts else "")
        for cue in dict.fromkeys(("activity", "actor", *lifts))
    )
    sources = [
        reason.get("weak") and "weak, as nothing points anywhere",
        reason.get("look") and f'{reason["visible"]:.0%} from what is visible, "{reason["look"]}"',
        f"from the situation, {cues}",
    ]
    return f"{reason['who']}, {reason['state']} {reason['probability']:.0%}: {'; '.join(filter(None, sources))}"
