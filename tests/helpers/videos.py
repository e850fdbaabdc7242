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


def tag_as_spherical(path):
    """Add the first version of Google's spherical metadata to an MP4 whose one track comes last."""
    fields = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "x", "ProjectionType": "equirectangular"}
    xml = "".join(f"<GSpherical:{name}>{value}</GSpherical:{name}>" for name, value in fields.items())
    body = b"uuid" + bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + xml.encode()
    box, data = (len(body) + 4).to_bytes(4) + body, bytearray(path.read_bytes())
    for name in (b"moov", b"trak"):
        start = data.rindex(name) - 4
        size = int.from_bytes(data[start : start + 4])
        data[start : start + 4] = (size + len(box)).to_bytes(4)
    data[start + size : start + size] = box
    path.write_bytes(data)
    return path


def insert_box(path, name, body):
    """Add a box to the H.264 sample entry of an MP4 whose index comes last, and whose first track is the video."""
    box, data = (len(body) + 8).to_bytes(4) + name + body, bytearray(path.read_bytes())
    start = data.rindex(b"moov") - 4
    for parent in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        start = data.index(parent, start) - 4
        size = int.from_bytes(data[start : start + 4])
        data[start : start + 4] = (size + len(box)).to_bytes(4)
    data[start + size : start + size] = box
    path.write_bytes(data)
    return path
