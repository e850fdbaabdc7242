"""STIP written plainly with scipy.ndimage, on a whole clip at once: the reference for the fast version."""

import itertools

import numpy as np
from scipy import ndimage

HARRIS_K = 0.0005
MIN_RESPONSE = 1e-14
SCALES = list(itertools.product(range(3), (4, 8), (2, 4)))


def reference_points(video):
    """For each scale, {(frame, y, x): descriptor}. `video` is frames x height x width, from 0 to 1."""
    pyramid = [video]
    for _ in range(2):
        blurred = pyramid[-1]
        for axis in (1, 2):
            blurred = ndimage.correlate1d(blurred, np.array([1, 4, 6, 4, 1]) / 16, axis, mode="mirror")
        pyramid.append(blurred[:, ::2, ::2])
    return [points_at_scale(pyramid[level], spatial, temporal) for level, spatial, temporal in SCALES]


def blur(video, spatial_variance, temporal_variance):
    sigmas = np.sqrt([temporal_variance, spatial_variance, spatial_variance])
    return ndimage.gaussian_filter(video, sigmas, mode=["nearest", "mirror", "mirror"], truncate=3)


def points_at_scale(video, spatial_variance, temporal_variance):
    smooth = blur(video, spatial_variance, temporal_variance)
    modes = ["nearest", "mirror", "mirror"]
    dt, dy, dx = (ndimage.correlate1d(smooth, [-0.5, 0, 0.5], axis, mode=modes[axis]) for axis in range(3))
    xx, yy, tt, xy, xt, yt = (
        blur(product, 2 * spatial_variance, 2 * temporal_variance)[:, ::2, ::2]
        for product in (dx * dx, dy * dy, dt * dt, dx * dy, dx * dt, dy * dt)
    )
    determinant = xx * yy * tt + 2 * xy * xt * yt - xx * yt**2 - yy * xt**2 - tt * xy**2
    response = determinant - HARRIS_K * (xx + yy + tt) ** 3
    peaks = (response == ndimage.maximum_filter(response, 3)) & (response > MIN_RESPONSE)
    flow_x = (xy * yt - yy * xt) / (xx * yy - xy**2 + 1e-10)
    flow_y = (xy * xt - xx * yt) / (xx * yy - xy**2 + 1e-10)
    fields = dx[:, ::2, ::2], dy[:, ::2, ::2], flow_x, flow_y
    radius_frames, radius_pixels = round(4 * temporal_variance**0.5), 9 * spatial_variance**0.5 / 2
    frames, height, width = response.shape
    return {
        (t, 2 * y, 2 * x): descriptor(fields, (t, y, x), radius_frames, radius_pixels)
        for t, y, x in np.argwhere(peaks).tolist()
        if radius_frames <= t < frames - radius_frames and 0 < y < height - 1 and 0 < x < width - 1
    }


def descriptor(fields, place, radius_frames, radius_pixels):
    """A patch of 2 x 3 x 3 cells, each sampled 4 times along each axis."""
    axes = [
        (middle + np.rint(radius * np.linspace(-1, 1, 2 * count + 1)[1::2]).astype(int)).clip(0, length - 1)
        for middle, radius, count, length in zip(
            place, (radius_frames, radius_pixels, radius_pixels), (8, 12, 12), fields[0].shape, strict=True
        )
    ]
    dx, dy, flow_x, flow_y = (field[np.ix_(*axes)].ravel() for field in fields)
    cell = np.arange(18).reshape(2, 3, 3).repeat(4, 0).repeat(4, 1).repeat(4, 2).ravel()
    orientation = np.rint(np.arctan2(dy, dx) / (np.pi / 4)).astype(int) % 4
    direction = np.rint(np.arctan2(flow_y, flow_x) / (np.pi / 2)).astype(int) % 4
    direction[np.hypot(flow_x, flow_y) <= 0.15] = 4
    hog = np.bincount(cell * 4 + orientation, np.hypot(dx, dy), 72)
    hof = np.bincount(cell * 5 + direction, minlength=90)
    return np.concatenate([hog / np.linalg.norm(hog), hof / np.linalg.norm(hof)])
