"""From corpora to a knowledge folder."""

import json
import os
import shlex
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from vidtext.core.errors import InputError, ModelError
from vidtext.core.files import TEMPORARY_PREFIX, atomically, scratch_folder
from vidtext.knowledge import FORMAT, FORMAT_VERSION, Knowledge
from vidtext.knowledge.vectors import MOTION_FILE
from vidtext.mining import tables
from vidtext.mining.caption_index import build_caption_tables, read_captions
from vidtext.mining.corpus import find_corpora
from vidtext.mining.counting import Counts, count_sentences, count_words
from vidtext.mining.feelings import copy_shipped_feelings, mine_feelings
from vidtext.mining.parsing import PARSER
from vidtext.mining.phrases import build_motion_vectors, build_vectors
from vidtext.mining.sentences import read_sentences
from vidtext.mining.vocabulary import build_lexicon
from vidtext.models.siglip import Encoder

Paths = Iterable[str | os.PathLike[str]]


def mine(
    corpora: Paths,
    output: str | os.PathLike[str],
    *,
    background: Paths = (),
    keep_feelings: bool = False,
    progress: bool = False,
) -> Knowledge:
    """Mine text files, and folders of them. `background` texts add only to the vocabulary and the mental states.

    `keep_feelings` takes the mental states from the shipped knowledge as they are.
    Parses and embeddings are cached, so an interrupted run goes on where it stopped.
    """
    folder, named, extra = Path(output), list(map(Path, corpora)), list(map(Path, background))
    _check_replaceable(folder)
    _check_writable(folder)
    texts = [path for path in find_corpora(named) if ".tsv" not in map(str.lower, path.suffixes)]
    everything = find_corpora([*named, *extra])
    counts = Counts()
    for path in texts:  # each is parsed apart, so that adding a corpus leaves the others' cached parses valid
        counts.add(count_sentences(read_sentences(path), progress=progress))
    command = [
        "vidtext",
        "mine",
        *map(str, named),
        *(f"--background={path}" for path in extra),
        *["--keep-feelings"] * keep_feelings,
        "-o",
        folder.name,
    ]
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "encoder": Encoder.name,
        "parser": PARSER,
        "command": shlex.join(command),
        "corpora": [path.name for path in texts],
        "background": [path.name for path in everything if path not in texts],
        "sentences": counts.sentences,
    }
    # The new knowledge is built aside, so that a failure leaves the old whole.
    with scratch_folder() as scratch:
        _write_manifest(manifest, scratch)
        knowledge = write_text_models(counts, count_words(everything), scratch, ", ".join(map(str, named)))
        vectors = build_vectors(tables.normalise(counts.clauses, knowledge.lexicon), knowledge, progress=progress)
        vectors.save(scratch)
        build_motion_vectors(vectors, knowledge.lexicon, progress=progress).save(scratch, MOTION_FILE)
        captions = build_caption_tables(*read_captions(texts), knowledge.lexicon, vectors, progress=progress)
        for table in captions:
            table.save(scratch)
        manifest |= {
            "nouns": len(knowledge.lexicon.nouns),
            "verbs": len(knowledge.lexicon.verbs),
            "phrases": int((vectors.kinds == "activity").sum()),
            "actions": len(captions[0].actions),
            "caption_groups": len(captions[1].group_vectors),
            "feelings": copy_shipped_feelings(scratch)
            if keep_feelings
            else mine_feelings(everything, knowledge.lexicon, scratch, progress=progress),
        }
        _write_manifest(manifest, scratch)
        _publish(scratch, folder)
    return Knowledge(folder)


def write_text_models(counts: Counts, words: dict[str, int], folder: Path, origin: str) -> Knowledge:
    lexicon = build_lexicon(counts.clauses, words)
    clauses = tables.normalise(counts.clauses, lexicon)
    if not clauses:
        raise InputError(
            f'{origin}: no sentence says who does what; mining needs English such as "A man rides a horse."'
        )
    for part in (
        lexicon,
        tables.build_svo(clauses, lexicon),
        tables.build_usage(clauses, lexicon),
        tables.build_ngrams(counts.ngrams),
    ):
        part.save(folder)
    return Knowledge(folder)


def _publish(built: Path, folder: Path) -> None:
    """No file is replaced until all are copied, and the manifest is replaced last."""
    with ExitStack() as replacements:
        for file in sorted(built.iterdir(), key=lambda file: (file.name != "manifest.json", file.name)):
            shutil.copyfile(file, replacements.enter_context(atomically(folder / file.name)))


def _check_replaceable(folder: Path) -> None:
    is_empty = folder.is_dir() and all(file.name.startswith(TEMPORARY_PREFIX) for file in folder.iterdir())
    if folder.exists() and not is_empty:
        try:
            Knowledge(folder)
        except ModelError as error:
            raise InputError(f"{folder}: exists and is not a knowledge folder; choose a new one") from error


def _check_writable(folder: Path) -> None:
    """Before the long part."""
    nearest = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder}: cannot be written, as {nearest} is not a folder that you may write in")


def _write_manifest(manifest: dict[str, Any], folder: Path) -> None:
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
