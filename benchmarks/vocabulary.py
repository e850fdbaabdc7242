"""How much of what video users expect to be named is in the mined vocabulary.

python benchmarks/vocabulary.py ../shared/data/labels
"""

import re
import sys
from pathlib import Path

from vidtext.knowledge import Knowledge
from vidtext.knowledge.labels import LabelReader

knowledge = Knowledge()
lexicon, reader, sought = knowledge.lexicon, LabelReader(knowledge), set(knowledge.vectors.labels)
print(
    f"{len(lexicon.nouns)} nouns, {len(lexicon.verbs)} verbs, {(knowledge.vectors.kinds == 'activity').sum()} phrases"
)


def has_noun(label):
    noun = reader.noun(label)
    return lexicon.synonyms.get(noun, noun) in sought, lexicon.known_noun(noun) in sought


def has_activity(label):
    verb, _, target, _ = reader.activity(label)
    return verb in lexicon.verbs and (not target or bool(lexicon.known_noun(target))), verb in lexicon.verbs


for name, check in {
    "lvis": has_noun,
    "places365": has_noun,
    "kinetics700": has_activity,
    "moments339": has_activity,
}.items():
    labels = [
        re.sub(r"\(.*?\)|/.*|\+", " ", line) for line in Path(sys.argv[1], f"{name}.txt").read_text().splitlines()
    ]
    whole, head = (sum(column) / len(labels) for column in zip(*map(check, labels), strict=True))
    print(f"{name}: {whole:.0%} whole, {head:.0%} by head noun or verb")
