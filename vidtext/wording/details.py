"""Words the sentences that --detail adds."""

from collections.abc import Sequence

from vidtext.core.clause import Clause
from vidtext.core.description import Word
from vidtext.wording.nouns import Nouns


def word_details(details: Sequence[Word], clause: Clause, nouns: Nouns) -> tuple[str, ...]:
    """At most two: one of what is in view, and one of how it is filmed."""
    said = {word.role: word.word for word in details}
    garment, colour, wearer = said.get("garment"), said.get("garment colour"), clause.subjects[0].noun
    clothes = nouns.phrase(garment, "a", attribute=colour).text if garment else colour
    place, shot, camera = map(said.get, ("setting", "shot", "camera"))
    in_view = [
        clothes and f"the {wearer} is wearing {clothes}",
        place and f"the setting is {nouns.phrase(place, _setting_form(place, nouns)).text}",
    ]
    filming = [shot and f"it is {nouns.phrase(shot, 'a').text}", camera and f"the camera is {camera}"]
    joined = (", and ".join(filter(None, clauses)) for clauses in (in_view, filming))
    return tuple(f"{text[0].upper()}{text[1:]}." for text in joined if text)


def _setting_form(place: str, nouns: Nouns) -> str:
    entry = nouns.entry(place)
    return "bare" if entry.mass else "the" if entry.form == "the" else "a"
