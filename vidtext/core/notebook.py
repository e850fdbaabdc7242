"""A description or an event as frames and text, for a notebook's cell."""

from typing import Any

from vidtext.core.clock import clock
from vidtext.core.display import jpeg_url, statement_view, templates
from vidtext.core.states import GUESS_WARNING, LIKELIEST_STATES
from vidtext.core.thumbnails import to_jpeg

FRAMES_SHOWN = 4
EVENTS_SHOWN = 50  # a notebook saves every picture in its own file


def to_html(statement: Any, clip: Any) -> str:
    """`clip` is the Description whose path, warnings and timeline are shown with the statement."""
    events = clip.timeline or []
    template = templates("vidtext.core").get_template("notebook.html")
    page = template.render(
        clip=clip,
        main=_view(statement, FRAMES_SHOWN),
        events=[_view(event, 1) for event in events[:EVENTS_SHOWN]],
        events_left_out=max(0, len(events) - EVENTS_SHOWN),
        states_shown=LIKELIEST_STATES,
        clock=clock,
        guess_warning=GUESS_WARNING,
    )
    return page.encode(errors="backslashreplace").decode()  # a file name need not be valid text


def _view(statement: Any, most_frames: int) -> dict[str, Any]:
    frames = statement.thumbnails
    count = min(most_frames, len(frames))
    spread = [frames[(2 * place + 1) * len(frames) // (2 * count)] for place in range(count)]
    pictures = [(jpeg_url(to_jpeg(frame)), frame.seconds) for frame in spread]
    return statement_view(statement.to_dict()) | {"frames": pictures}
