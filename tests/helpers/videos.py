"""Makes test videos with the ffmpeg program."""

import subprocess

H264 = "-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p"


def ffmpeg(arguments, *paths, cwd=None):
    """`arguments` is split at spaces. Each {} in it stands for the next path."""
    remaining = iter(paths)
    words = [str(next(remaining)) if word == "{}" else word for word in arguments.split()]
    return subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-y", *words], cwd=cwd, check=True, stdout=subprocess.PIPE
    ).stdout
