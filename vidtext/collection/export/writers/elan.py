"""An ELAN document for each video.

Events have tiers for the sentence, feelings, tags and the count of people. Each actor has the first two.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from vidtext.collection.export.rows import Row
from vidtext.collection.export.writers.shared import write_each_video
from vidtext.collection.store.statements import feelings_of
from vidtext.subtitles import one_line

DOCUMENT = {
    "AUTHOR": "vidtext",
    "DATE": "1970-01-01T00:00:00Z",  # so that the same rows give the same bytes
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
FEELINGS = "feelings (a viewer's guess)"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write(rows: Iterable[Row], columns: Mapping[str, type], target: Path) -> None:
    write_each_video(rows, target, [".eaf"], _document)


def _document(rows: list[Row], depth: int) -> str:
    root = Element("ANNOTATION_DOCUMENT", DOCUMENT)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(header, "MEDIA_DESCRIPTOR", _media(rows[0].file, depth))
    slots, tiers = SubElement(root, "TIME_ORDER"), dict[str, Element]()
    for name, start_seconds, end_seconds, text in _annotations(rows):
        if name not in tiers:
            tiers[name] = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="text", TIER_ID=name)
        start, number = round(1000 * start_seconds), len(slots)
        for place, time in enumerate((start, max(round(1000 * end_seconds), start + 1)), start=1):
            SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=f"ts{number + place}", TIME_VALUE=str(time))
        times = {"TIME_SLOT_REF1": f"ts{number + 1}", "TIME_SLOT_REF2": f"ts{number + 2}"}
        parent = SubElement(tiers[name], "ANNOTATION")
        annotation = SubElement(parent, "ALIGNABLE_ANNOTATION", times, ANNOTATION_ID=f"a{number // 2 + 1}")
        SubElement(annotation, "ANNOTATION_VALUE").text = one_line(text)
    SubElement(root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="text", TIME_ALIGNABLE="true")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _media(video: Path, depth: int) -> dict[str, str]:
    """ELAN takes both URLs as plain paths, with no percent escapes. The relative one must start with ./ or ../.

    No absolute path is given, since it can hold the user's name. Where none is found, ELAN asks for the video.
    """
    link = video.name if video.is_absolute() else "../" * depth + video.as_posix()
    link = _NOT_IN_XML.sub("\ufffd", link if link.startswith("../") else f"./{link}")
    kind = "video/mp4" if video.suffix.lower() == ".mp4" else "video/*"
    return {"MEDIA_URL": f"file:///{link.rpartition('/')[2]}", "RELATIVE_MEDIA_URL": link, "MIME_TYPE": kind}


def _annotations(rows: list[Row]) -> Iterable[tuple[str, float, float, str]]:
    """Each one's tier, start, end and text."""
    for row in rows:
        values, who, tiers = row.values, "", {}
        events = [(values, values["subject_feels"])]
        if "actor_id" in values:
            who = one_line(f"{values['label']} {values['actor_id']}:") + " "
            events = [(one, feelings_of(one, "subject")) for one in row.statements if "sentence" in one]
            yield f"{who}in view", values["start_seconds"], values["end_seconds"], values["label"]
        else:
            people = "" if values["people"] is None else str(values["people"])
            tiers = {"tags": ", ".join(values["tags"]), "people": people}
        for event, feelings in events:
            for tier, text in (("sentence", event["sentence"]), (FEELINGS, feelings), *tiers.items()):
                if text:
                    yield who + tier, event["start_seconds"], event["end_seconds"], text
