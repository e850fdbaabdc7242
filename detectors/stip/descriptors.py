"""HOG and HOF (Laptev et al. 2008): histograms over a 3x3x2 grid of cells around each interest point."""

import math

import numpy as np

GRID = (2, 3, 3)  # time, y, x
CELLS = math.prod(GRID)
HOG_BINS, HOF_BINS = 4, 5  # four orientations; four directions and stillness
DESCRIPTOR_LENGTH = CELLS * (HOG_BINS + HOF_BINS)
PATCH_RADIUS_SIGMAS = 9
PATCH_RADIUS_TAUS = 4
SAMPLES_PER_SIDE = 4  # of a cell; the fields are smooth, so more would say the same
STILL_PIXELS_PER_FRAME = 0.15
POINTS_PER_BATCH = 128


def patch_radius_frames(temporal_variance: float) -> int:
    return round(PATCH_RADIUS_TAUS * math.sqrt(temporal_variance))


def sample_offsets(radius: float, cells: int) -> np.ndarray:
    """Evenly spread whole offsets from the middle of a patch, with a row for each cell."""
    count = cells * SAMPLES_PER_SIDE
    return np.rint(((np.arange(count) + 0.5) / count * 2 - 1) * radius).astype(int).reshape(cells, -1)


def describe_points(
    fields: np.ndarray, places: np.ndarray, spatial_variance: float, temporal_variance: float
) -> np.ndarray:
    """`fields` is frames x (response, gradient x, y, flow x, y) x height x width, at half resolution."""
    _, channels, height, width = fields.shape
    in_time = sample_offsets(patch_radius_frames(temporal_variance), GRID[0])
    in_space = sample_offsets(PATCH_RADIUS_SIGMAS * math.sqrt(spatial_variance) / 2, GRID[1])
    flat = fields.ravel()
    descriptors = np.empty((len(places), DESCRIPTOR_LENGTH), np.float32)
    for start in range(0, len(places), POINTS_PER_BATCH):
        frame, y, x = places[start : start + POINTS_PER_BATCH].T[..., None, None]
        # The axes are the point, the cell (time, y, x), and the sample in the cell (time, y, x).
        planes = np.expand_dims((frame + in_time) * channels * height * width, (2, 3, 5, 6))
        rows = np.expand_dims((y + in_space).clip(0, height - 1) * width, (1, 3, 4, 6))
        columns = np.expand_dims((x + in_space).clip(0, width - 1), (1, 2, 4, 5))
        index = (planes + (rows + columns)).reshape(len(frame), CELLS, -1)
        gradient_x, gradient_y, flow_x, flow_y = (
            flat[channel * height * width :].take(index) for channel in range(1, channels)
        )
        hog, hof = _hog(gradient_x, gradient_y), _hof(flow_x, flow_y)
        descriptors[start : start + len(frame)] = np.hstack([_unit(hog), _unit(hof)])
    return descriptors


def mirror(descriptors: np.ndarray) -> np.ndarray:
    """The descriptors of the same clip flipped left to right."""
    hog, hof = np.split(np.arange(DESCRIPTOR_LENGTH), [CELLS * HOG_BINS])
    hog = hog.reshape(*GRID, HOG_BINS)[..., ::-1, [0, 3, 2, 1]]
    hof = hof.reshape(*GRID, HOF_BINS)[..., ::-1, [2, 1, 0, 3, 4]]
    return descriptors[:, np.append(hog, hof)]


def _hog(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Magnitudes, summed by orientation: 0, 45, 90 and 135 degrees."""
    magnitude, slope = np.sqrt(x * x + y * y), math.tan(math.pi / 8)
    level, upright = abs(y) <= slope * abs(x), abs(x) < slope * abs(y)
    slanted, same_sign = ~(level | upright), (x > 0) == (y > 0)
    bins = (level, slanted & same_sign, upright, slanted & ~same_sign)
    return np.stack([np.vecdot(magnitude, inside) for inside in bins], axis=-1)


def _hof(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Samples, counted by direction: right, down, left, up and still."""
    moving, level = x * x + y * y > STILL_PIXELS_PER_FRAME**2, abs(x) >= abs(y)
    across, along = moving & level, moving & ~level
    bins = (across & (x > 0), along & (y > 0), across & (x < 0), along & (y < 0), ~moving)
    return np.stack([inside.sum(axis=-1, dtype=np.uint8) for inside in bins], axis=-1).astype(np.float32)


def _unit(histograms: np.ndarray) -> np.ndarray:
    rows = histograms.reshape(len(histograms), -1)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)
