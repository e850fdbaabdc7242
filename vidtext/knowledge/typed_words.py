"""The one parser of words as people type them: in labels, in search filters and in `feel`.

The lexicon is asked before the dictionary, which is slow to load.
"""

import re
from collections.abc import Collection

from vidtext.knowledge.function_words import DETERMINERS, PREPOSITIONS, RELATION_PREPOSITIONS
from vidtext.knowledge.inflection import base_forms, conjugate, guess_verb, plural_of
from vidtext.knowledge.lexicon import PLAIN_PEOPLE, Lexicon

# A number that only puts folders in order: "01-walk", "2_run", "3-lifting weights". That of "18-wheeler" stays.
FOLDER_NUMBER = re.compile(r"^(?:0\d*[_-]|\d+_|\d{1,2}-(?=[a-z]+ing\b))(?=\w)", re.IGNORECASE)
_SOMEBODY = rf"(?:(?:an? )?(?:someone|somebody|people|{'|'.join(PLAIN_PEOPLE)}) )?"
DENIAL = re.compile(rf"{_SOMEBODY}(?:(?:is|are|does|do)(?:n['\u2019]?t| not)|not) (?=\w)", re.IGNORECASE)
ABSENCE = re.compile(rf"{_SOMEBODY}(?:(?:with )?no|non|without|missing)[ -](?:an? )?(?=\w)", re.IGNORECASE)


def split_words(text: str) -> list[str]:
    """An underscore counts as a space."""
    return text.replace("_", " ").split()


def split_label(label: str) -> list[str]:
    """The words of a label, which may be a folder's name: "01_walk", "PlayingGuitar"."""
    if re.fullmatch(r"(?:[A-Z][a-z]+){2,}|[a-z]{3,}(?:[A-Z][a-z]+)+", label):
        return [word.lower() for word in re.findall(r"[A-Za-z][a-z]*", label)]
    return split_words(FOLDER_NUMBER.sub("", label)) or [label]


def without_leading(words: list[str], unwanted: Collection[str] = DETERMINERS) -> list[str]:
    """The last word always stays."""
    start = next((at for at, word in enumerate(words) if word.lower() not in unwanted), len(words) - 1)
    return words[start:]


def leading_preposition(words: list[str]) -> tuple[str | None, list[str]]:
    """Split a preposition from the words that follow it: "out of a car"."""
    for length in (2, 1):
        if len(words) > length and (preposition := " ".join(words[:length]).lower()) in PREPOSITIONS:
            return preposition, words[length:]
    return None, words


def trailing_preposition(activity: str) -> tuple[str, str | None]:
    """Split a verb from the preposition that relates it to its object: "running from". A particle stays on."""
    verb, _, last = activity.lower().strip().rpartition(" ")
    return (verb, last) if verb and last in RELATION_PREPOSITIONS else (activity, None)


def singular(word: str, lexicon: Lexicon) -> str:
    """A word that is not the plural of one of the lexicon's nouns stays as it was typed."""
    return lexicon.singulars.get(word.lower(), word)


def verb_lemma(word: str, lexicon: Lexicon) -> str | None:
    """The likeliest base form, or None if the word does not look like a verb."""
    if word in lexicon.verb_bases:
        return lexicon.verb_bases[word]
    if bases := base_forms(word, "VERB"):
        return bases[0]
    return guess_verb(word) if re.fullmatch(r"[a-z-]{2,}ing", word) else None


def likely_lemmas(word: str, part_of_speech: str, lexicon: Lexicon) -> list[str]:
    """The lexicon's base form of a NOUN or VERB; failing that, the dictionary's, and the word itself."""
    known = lexicon.verb_bases if part_of_speech == "VERB" else lexicon.singulars
    return [known[word]] if word in known else [*base_forms(word, part_of_speech), word]


def possible_lemmas(word: str, part_of_speech: str, lexicon: Lexicon) -> set[str]:
    """Every NOUN or VERB that the word could be a form of: "leaves" is of "leaf" and of "leave"."""
    lemmas = {word, *likely_lemmas(word, part_of_speech, lexicon), *base_forms(word, part_of_speech)}
    if part_of_speech == "NOUN":
        lemmas |= {name for name, noun in lexicon.nouns.items() if noun.plural == word}
    return lemmas


def possible_states(word: str) -> set[str]:
    """The adjectives that a typed feeling could mean. Many are participles: "worry" gives "worried"."""
    return {word, *base_forms(word, "ADJ"), *(conjugate(verb, "VBN") for verb in base_forms(word, "VERB"))}


def typed_forms(lemma: str, part_of_speech: str) -> list[str]:
    """The reverse of `possible_lemmas`: each way in which a NOUN or VERB may be typed."""
    if lemma not in base_forms(lemma, part_of_speech):
        return [lemma, f"{lemma}s"]
    if part_of_speech == "NOUN":
        return [lemma, plural_of(lemma)]
    return [lemma, *(conjugate(lemma, tag) for tag in ("VBZ", "VBG", "VBD"))]


def denied(label: str) -> str | None:
    """What a label says is not so: "wearing a helmet" for "not wearing a helmet", and "helmet" for "no helmet"."""
    text = " ".join(split_label(label))
    return text[match.end() :] if (match := DENIAL.match(text) or ABSENCE.match(text)) else None


def guess_kind(label: str, lexicon: Lexicon) -> str:
    """Object, scene or activity. A known concrete noun is never an activity, even with -ing: "frying pan"."""
    words = split_words((denied(label) or label).lower())
    name = " ".join([*words[:-1], singular(words[-1], lexicon)])
    noun = lexicon.nouns.get(lexicon.synonyms.get(name, name))
    if noun and noun.category != "abstract":
        return "scene" if noun.category == "place" else "object"
    starts_with_verb = re.fullmatch(r"\w*[aeiouy]\w*ing", words[0]) and (
        words[0] in lexicon.verb_bases or words[0] not in lexicon.nouns
    )
    ends_with_verb = words[-1].endswith("ing") and lexicon.verb_bases.get(words[-1], words[-1]) != words[-1]
    return "activity" if starts_with_verb or ends_with_verb else "object"
