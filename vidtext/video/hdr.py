"""Tone-maps HLG and PQ pictures (ITU-R BT.2100) to the SDR that models are trained on."""

from functools import cache

import numpy as np

_WHITE_NITS = 203  # HDR's reference white, from ITU-R BT.2408
_KNEE = 0.75  # light below this share of white is left as it is
_LEVELS = 4096
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_BT2020_TO_LMS = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]], np.float32) / 4096
_LMS_TO_BT709 = _BT2020_TO_BT709 @ np.linalg.inv(_BT2020_TO_LMS)


def tone_map(image: np.ndarray, *, hlg: bool, lms: bool = False) -> np.ndarray:
    """From 16-bit BT.2020 RGB, or from the `lms` cone responses that ICtCp codes, to 8-bit BT.709 RGB."""
    light = np.maximum(_light_table(hlg)[image >> 4] @ (_LMS_TO_BT709 if lms else _BT2020_TO_BT709).T, 0)
    excess = np.maximum(light - _KNEE, 0)
    light += excess / (1 + excess / (1 - _KNEE)) - excess
    return (255 * light ** np.float32(1 / 2.4) + 0.5).astype(np.uint8)


@cache
def _light_table(hlg: bool) -> np.ndarray:
    """Displayed light, as a share of white, for each 12-bit signal level."""
    signal = np.linspace(0, 1, _LEVELS)
    if hlg:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    else:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610)
    return (nits / _WHITE_NITS).astype(np.float32)
