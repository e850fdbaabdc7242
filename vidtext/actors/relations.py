"""Decides who does what to whom, among the actors of one stretch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vidtext.actors.readings import Involvement, Readings
from vidtext.actors.tracks import ActorTrack
from vidtext.core.clause import Hypothesis
from vidtext.core.evidence import Evidence, TrackId

NEAR_SIZES = 1  # whoever an action is done to is within this of the doer, in their heights


class Doing(NamedTuple):
    readings: list[Hypothesis]  # of this actor alone; the first is said
    other: TrackId | None = None
    link: Evidence | None = None  # the tracker's word for it
    is_of_whole: bool = False  # the whole picture shows it
    received_action: Hypothesis | None = None  # what another does to this actor


def relate(
    tracks: Sequence[ActorTrack],
    own: Mapping[TrackId, list[Hypothesis]],
    whole: Sequence[Hypothesis],
    links: Sequence[Evidence],
    labels: Mapping[TrackId | None, str],
    readings: Readings,
) -> dict[TrackId, Doing]:
    """`tracks` come most prominent first. `whole` reads the whole picture, and `links` are a tracker's."""
    doings = {track.id: Doing(readings.of_one(own[track.id], labels[track.id])) for track in tracks}
    whole = [one for one in whole[:1] if one.clause]  # a reading with none only pairs up the nouns that were found
    settled: set[TrackId | None] = set()

    def does(doer: TrackId, reading: Hypothesis, other: TrackId | None, link: Evidence | None = None) -> None:
        rest = [one._replace(probability=one.probability * (1 - reading.probability)) for one in doings[doer].readings]
        doings[doer] = Doing([reading, *rest], other, link)
        settled.add(doer)

    def receives(target: TrackId, reading: Hypothesis, *, link_given: bool = False) -> None:
        """The crop of one who is touched shows the doer too, so only what is done to it is said."""
        own = doings[target].readings
        is_clear = own and readings.is_apart_from(own[0], reading) and link_given
        doings[target] = Doing(
            own if is_clear else [readings.passive(reading, labels[target])], received_action=reading
        )
        settled.add(target)

    for link in links:
        reading = readings.of_link(link, labels[link.track_id], labels[link.other_track_id])
        if link.track_id in doings and doings[link.track_id].link is None:
            does(link.track_id, reading, link.other_track_id, link)
        if link.other_track_id in doings and link.other_track_id not in settled:
            receives(link.other_track_id, reading, link_given=True)
    for track in tracks:
        free = [other for other in tracks if other is not track and other.id not in settled]
        if track.id in settled or not free:
            continue
        partner = min(free, key=track.gap_to)
        is_main_pair = {track, partner} == set(tracks[:2])
        for reading in [*(whole if is_main_pair else ()), *doings[track.id].readings[:1]]:
            how = readings.involvement(reading)
            if not (
                how
                and _is_in_reach(track, partner, how)
                and readings.fits(reading, labels[track.id], labels[partner.id])
            ):
                continue
            doer, target = sorted((track, partner), key=lambda one: -one.advance_on(partner if one is track else track))
            if not (how.is_mutual or readings.fits(reading, labels[doer.id], labels[target.id], either_way=False)):
                doer, target = target, doer
            is_of_whole = reading in whole
            reading = reading._replace(probability=reading.confidence or reading.probability)
            for one, other in ((doer, target), (target, doer))[: 1 + how.is_mutual]:
                does(one.id, readings.between(reading, how, labels[one.id], labels[other.id]), other.id)
                doings[one.id] = doings[one.id]._replace(is_of_whole=is_of_whole)
            if not how.is_mutual:
                receives(target.id, doings[doer.id].readings[0])
            break
    return doings


def _is_in_reach(track: ActorTrack, partner: ActorTrack, how: Involvement) -> bool:
    """An action that names nobody else is shared only with one who is touched."""
    return track.gap_to(partner) <= NEAR_SIZES if how.is_said else track.touches(partner)
