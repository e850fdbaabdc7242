"""Chooses between copying and encoding, and puts the pictures and the sound into one MP4."""

import heapq
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import av
from av.container import OutputContainer

from vidtext.audio import Sound
from vidtext.collection.cutting import sound_track
from vidtext.collection.cutting.display_tags import add_boxes
from vidtext.collection.cutting.encoded_pictures import EncodedPictures
from vidtext.collection.cutting.remuxed_pictures import plan_remux
from vidtext.collection.cutting.source import Clip, Track
from vidtext.core.files import writing
from vidtext.video.folders import only_playlist_in
from vidtext.video.reader import check_range, check_track
from vidtext.video.unreadable import named_errors

# FFmpeg writes the tags for 360 degrees, stereo and Dolby Vision only if it may go beyond the standard.
# With bitexact, it leaves out its own name.
_MP4_OPTIONS = {"strict": "unofficial", "fflags": "+bitexact"}


def cut(
    source: str | os.PathLike[str], start_seconds: float, end_seconds: float, target: Path, *, track: int | None = None
) -> None:
    """It is encoded anew, so it starts on the very frame, not on a keyframe. `track` counts video tracks from 1."""
    check_range(start_seconds, end_seconds)
    with _opened(source, track) as clip:
        _encode(clip, start_seconds, end_seconds, target, upright=True)


def copy_whole(source: str | os.PathLike[str], target: Path, *, track: int | None = None) -> None:
    """The packets are copied where they hold exactly what is shown. Otherwise the video is encoded anew."""
    with _opened(source, track) as clip:
        if not (pictures := plan_remux(clip)):
            _encode(clip, 0, math.inf, target, upright=False)
            return
        sound = Sound(clip.path, track=track)
        with _mp4(target) as (output, tracks):
            tracks.append(pictures.add_to(output))
            if sound.exists and sound_track.can_remux(sound):
                tracks.append(sound_track.add_remuxed(output, sound))
            elif sound.exists:
                tracks.append(sound_track.add_encoded(output, sound, 0, math.inf, lambda: pictures.end_seconds))


def _encode(clip: Clip, start_seconds: float, end_seconds: float, target: Path, *, upright: bool) -> None:
    sound = Sound(clip.path, track=clip.track)
    with closing(EncodedPictures(clip, start_seconds, end_seconds, upright=upright)) as pictures:
        with _mp4(target) as (output, tracks):
            tracks.append(pictures.add_to(output))
            if sound.exists:
                tracks.append(sound_track.add_encoded(output, sound, start_seconds, end_seconds, pictures.end_seconds))
        with writing(target):
            add_boxes(target, pictures.tags.boxes())


@contextmanager
def _opened(source: str | os.PathLike[str], track: int | None) -> Iterator[Clip]:
    check_track(track)
    with named_errors(os.fspath(source)):
        yield Clip(os.fspath(only_playlist_in(source) or source), track)


@contextmanager
def _mp4(target: Path) -> Iterator[tuple[OutputContainer, list[Track]]]:
    """The block adds the tracks, which are then written. What goes wrong with the target is an OSError."""
    tracks: list[Track] = []
    with writing(target), target.open("wb", buffering=0) as file, ExitStack() as stack:
        output = av.open(file, "w", format="mp4", container_options=_MP4_OPTIONS)
        stack.callback(_abandon, output, tracks)
        yield output, tracks
        for packet in heapq.merge(*tracks, key=lambda packet: float((packet.dts or 0) * packet.time_base)):
            output.mux(packet)
        output.close()


def _abandon(output: OutputContainer, tracks: list[Track]) -> None:
    """After a failed write, closing fails too. Its error must not take the place of the first."""
    with suppress(av.FFmpegError, OSError):
        output.close()
    for track in tracks:
        track.close()
