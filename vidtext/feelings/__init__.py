"""How each actor probably feels: what a viewer would guess from the situation, not a measurement."""

from vidtext.core.states import format_reason, format_states, likeliest
from vidtext.feelings.asking import Feeling, feel
from vidtext.feelings.inference import MODELS, Feelings

__all__ = ["MODELS", "Feeling", "Feelings", "feel", "format_reason", "format_states", "likeliest"]
