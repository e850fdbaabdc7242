"""The mined nouns and verb phrases as SigLIP text vectors."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LabelVectors:
    pass
