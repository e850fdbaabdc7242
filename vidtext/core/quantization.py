"""Keeps a matrix in 8 bits."""

import numpy as np


def quantize_rows(matrix: np.ndarray, largest: int = 127) -> tuple[np.ndarray, np.ndarray]:
    """int8 codes, and a column of the scales that turn each row back."""
    scales = np.abs(matrix).max(axis=1, keepdims=True).clip(1e-12) / largest
    return np.round(matrix / scales).astype(np.int8), scales
