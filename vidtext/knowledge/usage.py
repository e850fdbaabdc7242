"""How text joins a verb to its object: the top prepositions, and the determiners after each."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from vidtext.knowledge.lexicon import Lexicon

Shares = dict[str, float]
DIRECT = ""  # stands for the preposition of a direct object


@dataclass(frozen=True)
class Usage:
    """Tables keyed by words joined with "|". A form is a, the, own, bare, plural or own plural."""

    prepositions: dict[str, Shares]  # by verb|object, by verb|#family and by verb|
    forms: dict[str, list[str]]  # by verb|preposition|object, where they differ from the noun's own
    settings: dict[str, list[str]]  # a place's preposition and form: kitchen is ["in", "a"]
    instruments: dict[str, Shares]  # by verb: the tools that it is done with

    @classmethod
    def load(cls, folder: Path) -> "Usage":
        return cls(**json.loads(gzip.decompress((folder / "usage.json.gz").read_bytes())))

    def save(self, folder: Path) -> None:
        text = json.dumps(vars(self), separators=(",", ":"))
        (folder / "usage.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

    def preposition_shares(self, verb: str, noun: str, lexicon: Lexicon) -> Shares:
        """Likeliest first. An unseen pair goes as the noun's relatives do, or else as the verb does."""
        known = lexicon.known_noun(noun)
        keys = (f"{verb}|{known}", f"{verb}|#{lexicon.nouns[known].family if known else None}", f"{verb}|")
        return next((self.prepositions[key] for key in keys if key in self.prepositions), {DIRECT: 1.0})

    def wants_object(self, verb: str) -> bool:
        """Whether the verb keeps to one way of taking an object, as "watch" and "look at" do and "walk" does not."""
        usual, share = next(iter(self.prepositions.get(f"{verb}|", {DIRECT: 0.0}).items()))
        return share > (0.85 if usual == DIRECT else 0.6)
