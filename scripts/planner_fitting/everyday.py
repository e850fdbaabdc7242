"""The photographs of everyday actions, and the phrases that name each. They fit only weights that all words share."""

from scripts.planner_fitting.captions import share_using, stems_by_caption

from .clips import Clip

COLLECTION = "stills/everyday"
PHONING = "phoning"
# By folder. A sentence names the action if it has every word of one of them, in any form.
PHRASES = {
    "applauding": ["applauding", "clapping"],
    "brushing_teeth": ["brushing teeth"],
    "climbing": ["climbing"],
    "cutting_trees": ["cutting tree", "cutting wood", "trimming tree", "chopping", "sawing"],
    "drinking": ["drinking"],
    "fishing": ["fishing"],
    "fixing_a_car": ["fixing", "repairing", "working car", "working engine"],
    "holding_an_umbrella": ["holding umbrella", "carrying umbrella", "with umbrella", "under umbrella"],
    "looking_through_a_microscope": [
        "looking microscope",
        "using microscope",
        "operating microscope",
        "working microscope",
    ],
    PHONING: ["talking phone", "speaking phone", "using phone", "talking cellphone"],
    "playing_violin": ["playing violin"],
    "pushing_a_cart": ["pushing"],
    "riding_a_bike": ["riding bike", "riding bicycle", "cycling", "biking", "bicycling"],
    "rowing_a_boat": ["rowing", "paddling"],
    "shooting_an_arrow": ["shooting", "aiming", "firing arrow"],
    "taking_photos": ["taking photo", "taking picture", "photographing"],
    "throwing_frisby": ["throwing frisbee", "playing frisbee", "throwing disc"],
    "walking_the_dog": ["walking dog"],
    "watching_tv": ["watching"],
    "writing_on_a_board": ["writing"],
}


def is_named(photograph: Clip, sentence: str) -> bool:
    stems = stems_by_caption([sentence])
    return any(share_using(phrase, stems) for phrase in PHRASES[photograph.action])
