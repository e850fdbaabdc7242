"""A tag is found however it is typed, and only by words that mean it."""

import pytest

from vidtext.collection.filters import Filters


def finds(typed, tag):
    return Filters(tag=typed).accept({"tags": {"sky": 0.9, tag: 0.5}})


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        (" The KNIVES ", "knife"),
        ("couches", "sofa"),
        ("sofa", "couch"),
        ("vehicles", "car"),
        ("dog", "puppy"),
        ("games", "video game"),
        ("cups", "cup of tea"),
        ("cups of tea", "cup of tea"),
        ("café robots", "Café_Robot"),
        ("zorbs", "Zorb"),
        ("zorb", "Zorbs"),
        ("t-shirts", "t-shirt"),
        ("candle", "lit candles"),
        ("No Helmets", "no helmet"),
    ],
)
def test_words_that_find_a_tag(typed, tag):
    assert finds(typed, tag)


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("puppy", "dog"),
        ("dog", "hot dog"),
        ("animal", "teddy bear"),
        ("video", "video game"),
        ("car", "cartoon"),
        ("helmet", "no helmet"),
        ("helmet", "man without a helmet"),
        ("helmet", "_"),
    ],
)
def test_words_that_do_not(typed, tag):
    assert not finds(typed, tag)
