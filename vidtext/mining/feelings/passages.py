"""Chooses the passages that are worth parsing for feelings. They stand for the paper's articles."""

import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from vidtext.knowledge.inflection import base_forms, conjugate
from vidtext.mining.corpus import read_lines, split_sentences
from vidtext.mining.feelings.reports import Report

SENTENCES_PER_PASSAGE = 7
MAX_SENTENCE_WORDS = 45
# Dialogue is left out: its "I" and "you" cannot be resolved, and "I am afraid not" is no feeling.
SPEECH = re.compile(r"[\"“”\u2018]|(?:^|\s)'|^(?:I|You)\b.*[?!]$")
# The word that follows a copula or an article, as in the event model's two patterns.
DESCRIBING = re.compile(
    r"\b(?:(?:am|is|are|was|were|be|been|being|feels?|felt|feeling|looks?|looked|looking|seems?|seemed|"
    r"becomes?|became|grows?|grew|gets?|got)(?: (?:very|so|too|quite|more|\w+ly))*|an?|the) (?=([a-z-]+))",
    re.IGNORECASE,
)
# The parser takes the verb of "The man hugs the woman" for a noun.
PRESENT_TENSE = re.compile(r"^(The (?:wo)?man )(\w+s)\b")


def story_passages(path: Path, states: Container[str]) -> Iterator[str]:
    """Runs of narration in which somebody or something is described by a state."""
    for line in read_lines(path):
        sentences = split_sentences(line)
        for start in range(0, len(sentences), SENTENCES_PER_PASSAGE):
            passage = " ".join(filter(_is_narration, sentences[start : start + SENTENCES_PER_PASSAGE]))
            if any(word.lower() in states for word in DESCRIBING.findall(passage)):
                yield passage


def report_passage(report: Report, states: Iterable[str]) -> str:
    """A table's row as a two-sentence story, so that one reader serves both."""
    who = report.who[:1].upper() + report.who[1:]
    situation = PRESENT_TENSE.sub(_in_the_past, report.situation)
    return f"{situation} {who} felt {' and '.join(dict.fromkeys(states))}."


def _in_the_past(verb: re.Match[str]) -> str:
    return verb[1] + next((conjugate(base, "VBD") for base in base_forms(verb[2], "VERB")), verb[2])


def _is_narration(sentence: str) -> bool:
    return sentence.count(" ") < MAX_SENTENCE_WORDS and not SPEECH.search(sentence)
