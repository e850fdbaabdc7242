"""How much of what video users expect to be named is in the mined vocabulary."""

import argparse
import re
from functools import partial
from pathlib import Path

from scripts.paths import DATA
from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader


def has_noun(label, reader, lexicon, sought):
    noun = reader.noun(label)
    return lexicon.synonyms.get(noun, noun) in sought, lexicon.known_noun(noun) in sought


def has_activity(label, reader, lexicon):
    verb, _, target, _ = reader.activity(label)
    return verb in lexicon.verbs and (not target or bool(lexicon.known_noun(target))), verb in lexicon.verbs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, nargs="?", default=DATA / "labels", help="a folder of label lists")
    arguments = parser.parse_args()
    knowledge = Knowledge()
    lexicon, reader, sought = knowledge.lexicon, LabelReader(knowledge), set(knowledge.vectors.labels)
    phrases = (knowledge.vectors.kinds == "activity").sum()
    print(f"{len(lexicon.nouns)} nouns, {len(lexicon.verbs)} verbs, {phrases} phrases")
    noun = partial(has_noun, reader=reader, lexicon=lexicon, sought=sought)
    activity = partial(has_activity, reader=reader, lexicon=lexicon)
    for name, check in {"lvis": noun, "places365": noun, "kinetics700": activity, "moments339": activity}.items():
        labels = [
            re.sub(r"\(.*?\)|/.*|\+", " ", line) for line in (arguments.labels / f"{name}.txt").read_text().splitlines()
        ]
        whole, head = (sum(column) / len(labels) for column in zip(*map(check, labels), strict=True))
        print(f"{name}: {whole:.0%} whole, {head:.0%} by head noun or verb")


if __name__ == "__main__":
    main()
