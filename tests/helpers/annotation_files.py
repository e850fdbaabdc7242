"""Annotation files whose words and embeddings a test chooses."""

import json
import os

from vidtext import Description, Event, Evidence, Word, export
from vidtext.collection.store.moments import MomentStore
from vidtext.collection.store.packing import pack
from vidtext.collection.store.stamps import stamp_of


def said(sentence, subject, verb, object=None, *, feels="calm", confidence=0.5, span=None, **fields):
    """A description, or with `span` an event. `feels` is likeliest, and "bored" is fourth."""
    seen = Evidence(subject, probability=0.87, seconds=1, detector="siglip")
    reason = {"role": "subject", "who": subject, "state": feels, "probability": 0.5, "activity": verb}
    fields |= {
        "sentence": sentence,
        "subject": subject,
        "verb": verb,
        "object": object,
        "confidence": confidence,
        "mental_states": {"subject": {feels: 0.5, "curious": 0.25, "busy": 0.15, "bored": 0.1}, "object": {}},
        "state_reasons": [reason | {"actor": subject, "lifts": {"activity": 2.0}}],
        "words": [Word(subject, "subject", [seen], probability=0.93), Word(verb, "verb", [], text_probability=0.12)],
    }
    if span:
        return Event(start_seconds=span[0], end_seconds=span[1], **fields)
    return Description(**{"duration_seconds": 10.0} | fields)


def write_annotations(output, descriptions, folder="clips", **note):
    with MomentStore(output) as store, output.open("w") as file:
        for description in descriptions:
            if not description.error:
                store.put(description.path, pack(description))
            clip = output.parent / folder / description.path
            stamp = stamp_of(clip)._asdict() if os.path.isfile(clip) else {}  # noqa: PTH113 (Path.is_file can raise)
            print(json.dumps(description.to_dict() | {"annotation": {"folder": folder} | stamp | note}), file=file)
    return output


def remove_tags_and_people(output, *paths):
    """Make these clips' records as earlier releases wrote them."""
    records = [json.loads(line) for line in output.read_text().splitlines()]
    for record in records:
        for statement in (record, *record.get("timeline", ())) if record["path"] in paths else ():
            del statement["tags"], statement["people"]
    output.write_text("".join(json.dumps(record) + "\n" for record in records))
    return output


def exported_rows(annotations, folder, **options):
    export(annotations, folder / "rows.jsonl", **options)
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]
