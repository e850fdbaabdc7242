"""The one thing that a frame adds by itself: whether it looks pleasant or unpleasant.

The encoder's scores for single states are mostly bias: it finds all cooking "disgusted".
"""

from collections.abc import Sequence

import numpy as np

from vidtext.models.siglip import Encoder

WORDINGS = ("a person who is feeling {}.", "{} people.")


def find_mood(states: Sequence[str], main_shift: np.ndarray) -> tuple[str, np.ndarray, np.ndarray]:
    """The encoder's name, how pleasant each state is, and the pleasant direction in the encoder's space.

    `main_shift` is the way in which situations differ most, which runs from joy to anger and fear.
    """
    encoder = Encoder()
    vectors = np.mean(
        [encoder.embed_texts_cached([text.format(state) for state in states]) for text in WORDINGS], axis=0
    )
    pleasantness = (main_shift - main_shift.mean()) / main_shift.std()
    direction = pleasantness @ vectors
    happy, sad = encoder.embed_texts_cached([WORDINGS[0].format(state) for state in ("happy", "sad")])
    sign = np.sign(direction @ (happy - sad))
    return encoder.name, sign * pleasantness, sign * direction / np.linalg.norm(direction)
