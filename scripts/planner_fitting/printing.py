"""Prints words on stills, to learn what print does to an embedding, and that a printed word is no event."""

import io
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sklearn.linear_model import Ridge

from scripts.reading import still_embeddings
from scripts.stills import Still
from vidtext.core.parallel import ordered_map, usable_cores
from vidtext.knowledge.lexicon import Lexicon

from .clips import Clip

COLLECTION = "stills/printed"
STRIDE, VERBS, NOUNS = 2, 700, 1500  # every second still gets one of the commonest words
RIDGE = 0.2


def printed_stills(stills: Sequence[Still], clips: Sequence[Clip], lexicon: Lexicon) -> dict[Clip, Clip]:
    """Each copy with a word on it, under its original. It keeps the original's captions."""
    verbs = [verb.participle for verb in lexicon.verbs.values()][:VERBS]
    doers = [noun for noun in lexicon.nouns if noun.endswith(("er", "or"))][:VERBS]
    words = [verbs, verbs, doers, list(lexicon.nouns)[:NOUNS]]
    pairs = [pair for pair in zip(stills, clips, strict=True) if len(pair[0].members) == 1][::STRIDE]
    pictures = ordered_map(lambda pair: still_embeddings([_with_a_word(pair[0], words)]), pairs, usable_cores())
    return {
        clip: replace(clip, collection=COLLECTION, pictures=found)
        for (_, clip), found in zip(pairs, pictures, strict=True)
    }


def fit(printed: dict[Clip, Clip], mean: np.ndarray) -> np.ndarray:
    """A matrix from an embedding, about the mean, to the part of it that is due to print."""
    plain, marked = (np.array([one.pictures[0].vector for one in some]) for some in (printed, printed.values()))
    changes = np.vstack([marked - plain, np.zeros_like(plain)])
    return Ridge(RIDGE, fit_intercept=False).fit(np.vstack([marked, plain]) - mean, changes).coef_.astype(np.float32)


def _with_a_word(still: Still, words: Sequence[Sequence[str]]) -> bytes:
    """As a sign or a caption might have it: of any size and colour, on a panel or straight on the picture."""
    generator, image = random.Random(still.name), Image.fromarray(still.images()[0])
    word = generator.choice([str.lower, str.title, str.upper])(generator.choice(generator.choice(words)))
    font, draw = ImageFont.load_default(image.height * generator.uniform(0.06, 0.14)), ImageDraw.Draw(image)
    centre = image.width * generator.uniform(0.3, 0.7), image.height * generator.uniform(0.1, 0.9)
    ink, ground = generator.sample([tuple(generator.randrange(low, low + 100) for _ in "rgb") for low in (0, 156)], 2)
    edges, margin = draw.textbbox(centre, word, font, "mm"), font.size * generator.uniform(0.2, 1.5)
    if has_panel := generator.random() < 0.7:
        draw.rectangle(np.add(edges, [-margin, -margin, margin, margin]).tolist(), ground)
    draw.text(centre, word, ink, font, "mm", stroke_width=1, stroke_fill=ink if has_panel else ground)
    image.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()
