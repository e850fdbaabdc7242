"""Copies the pictures' packets into an MP4, where they hold exactly what a viewer sees."""

from dataclasses import dataclass
from typing import Any

import av
import numpy as np
from av.container import OutputContainer

from vidtext.collection.cutting.private_data import CODECS, PrivateDataFilter
from vidtext.collection.cutting.source import TICK, Clip, Track
from vidtext.video.colour import has_alpha
from vidtext.video.container import open_stream
from vidtext.video.cropping import hidden_margins
from vidtext.video.framing import Framing
from vidtext.video.packets import Packets

_BLOCK_PIXELS = {"h264": 16, "hevc": 32}  # encoders pad a picture to whole blocks, and crop the padding away
_SOUND_X264_BUILD = 151  # before it, 4:4:4 decodes rightly only with the private message that names the build


@dataclass
class RemuxedPictures:
    clip: Clip
    decoding_ticks: np.ndarray
    end_seconds: float
    first: av.VideoFrame
    has_parameter_sets: bool

    def add_to(self, output: OutputContainer) -> Track:
        with open_stream(*self.clip) as source:
            # This brings the tags for rotation, HDR, 360 degrees and stereo, and none of those that are text.
            stream: Any = output.add_stream_from_template(source, opaque=True)
            stream.time_base, context = TICK, stream.codec_context
            context.extradata = _filter(source, self.first).clean_header() or None
            context.sample_aspect_ratio = source.sample_aspect_ratio or 0
            if context.name == "hevc" and not self.has_parameter_sets:
                context.codec_tag = "hvc1"  # Apple's players take no other
        return self._packets(stream)

    def _packets(self, stream: av.VideoStream) -> Track:
        with open_stream(*self.clip) as source:
            private_data = _filter(source, self.first)
            # A file that is still being written has grown since the plan.
            for picture, decoding_ticks in zip(Packets(source, self.clip.path), self.decoding_ticks, strict=False):
                packet = private_data.clean_packet(picture.packet)
                packet.pts, packet.dts = round(picture.seconds / TICK), int(decoding_ticks)
                packet.duration = round(picture.end_seconds / TICK) - packet.pts
                packet.time_base, packet.stream = TICK, stream
                yield packet


def plan_remux(clip: Clip) -> RemuxedPictures | None:
    """Reads every packet, and decodes only the first. None if the video must be encoded."""
    first = clip.first_picture().picture
    with open_stream(*clip) as stream:
        codec = stream.codec_context.codec.canonical_name
        if codec not in CODECS or has_alpha(first) or any(hidden_margins(stream)):
            return None
        packets, framing, private_data = Packets(stream, clip.path), Framing(stream), _filter(stream, first)
        if int(packets.x264_build or _SOUND_X264_BUILD) < _SOUND_X264_BUILD and "444" in first.format.name:
            return None
        shown_ticks: list[int] = []
        for picture in packets:
            packet = picture.packet
            is_whole = not framing.is_broken(packet) and private_data.clean(bytes(packet))
            if not picture.shown or not is_whole or packet.has_sidedata("new_extradata") or private_data.format_changes:
                return None
            if not shown_ticks and (not packet.is_keyframe or _is_cropped(stream, packet)):
                return None
            shown_ticks.append(round(picture.seconds / TICK))
    # AVI files and careless remuxes stamp B-frames in stored order, and an MP4 needs the true one.
    has_true_order = packets.reordered or (
        not private_data.has_b_slices if codec == "h264" else packets.has_true_stamps
    )
    is_one_recording = len(packets.clocks) == 1 and not packets.cut_short and not packets.holes.lost_seconds
    if not has_true_order or not is_one_recording or len(set(shown_ticks)) < len(shown_ticks):
        return None
    decoding_ticks = _decoding_ticks(np.array(shown_ticks))
    return RemuxedPictures(clip, decoding_ticks, packets.end_seconds, first, private_data.has_parameter_sets)


def _filter(stream: av.VideoStream, first: av.VideoFrame) -> PrivateDataFilter:
    context = stream.codec_context
    return PrivateDataFilter(context.codec.canonical_name, context.extradata, first)


def _is_cropped(stream: av.VideoStream, first: av.Packet) -> bool:
    """Whether the stream's own header hides more of the picture than its padding."""
    context = stream.codec_context
    if not (block := _BLOCK_PIXELS.get(context.name)):
        return False
    try:
        context.decode(first)  # the coded size is not known before
    except av.FFmpegError:
        return True
    return max(context.coded_width - context.width, context.coded_height - context.height) >= block


def _decoding_ticks(shown_ticks: np.ndarray) -> np.ndarray:
    """When to decode each picture: rising, and never after it is shown. Matroska does not store these times."""
    in_order = np.sort(shown_ticks)
    return in_order - (in_order - shown_ticks).max()
