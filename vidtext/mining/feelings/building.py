"""Writes a knowledge folder's feelings* files. A small corpus builds on the shipped ones."""

import gzip
import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from vidtext.core.files import atomically
from vidtext.feelings import index as passage_index
from vidtext.feelings import tables as state_tables
from vidtext.feelings import word_vectors
from vidtext.feelings.index import STATE, VERB, PassageIndex
from vidtext.feelings.names import NEAREST_FILE
from vidtext.feelings.tables import ANY, StateTables, key
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.knowledge.lexicon import Lexicon
from vidtext.knowledge.svo import SvoModel, SvoTables
from vidtext.knowledge.usage import Usage
from vidtext.mining.corpus import read_lines
from vidtext.mining.feelings import language_model
from vidtext.mining.feelings.indexing import build_index
from vidtext.mining.feelings.participants import Passage, read_passages
from vidtext.mining.feelings.passages import report_passage, story_passages
from vidtext.mining.feelings.predictor import StatePredictor
from vidtext.mining.feelings.questions import Rows, ask_all
from vidtext.mining.feelings.reports import Report, is_table, read_reports
from vidtext.mining.feelings.vocabulary import StateReader, grow_vocabulary
from vidtext.mining.feelings.word2vec import train_vectors
from vidtext.mining.feelings.words import choose_words, nearest_words
from vidtext.mining.parsing import map_parsed

MIN_REPORTS = 20_000  # for a vocabulary and situation tables of the corpus's own
MIN_PASSAGES = 20_000  # for the paper's index and word vectors
MAX_ROLES = 2
CODE_LENGTH = 64
CODE_STEPS = 127


def mine_feelings(corpora: Sequence[Path], lexicon: Lexicon, folder: Path, *, progress: bool = False) -> dict[str, Any]:
    """Add the feelings to a folder that has its SVO and usage tables, and say what they were made of."""
    corpora = sorted(corpora, key=lambda path: path.name)  # any order gives the same cached parses
    texts = [path for path in corpora if not is_table(path)]
    reports = read_reports(filter(is_table, corpora))
    shipped = None if len(reports) >= MIN_REPORTS else StateTables.load(DEFAULT_FOLDER)
    states = shipped.states if shipped else grow_vocabulary(reports)
    read_states = StateReader(set(states))
    examples = [(report, found) for report in reports if (found := read_states(report.answers))]
    wanted = [report_passage(*example) for example in examples]
    wanted += [passage for path in texts for passage in story_passages(path, read_states.states)]
    passages: list[Passage] = []
    with tqdm(total=len(wanted), desc="feelings", unit=" passages", disable=None if progress else True) as bar:
        for chunk in map_parsed(wanted, read_passages):
            passages += chunk
            bar.update(len(chunk))

    own_index = len(passages) >= MIN_PASSAGES
    if own_index:
        lines = (line for path in texts for line in read_lines(path))
        _save(build_index(passages, states), folder / passage_index.FILE)
        _save(train_vectors(chain(lines, wanted[: len(examples)])), folder / word_vectors.FILE)
    else:
        _copy_shipped(folder, passage_index.FILE, word_vectors.FILE)
    summary: dict[str, Any] = {"states": len(states), "reports": len(examples), "passages": len(passages)}
    if shipped:
        _copy_shipped(folder, NEAREST_FILE)
        tables = shipped
    else:
        tables, summary["language_model"] = build_tables(states, examples, lexicon, folder, progress=progress)
    _save(with_text_counts(tables, passages), folder / state_tables.FILE)
    return summary | {"own_situations": not shipped, "own_index": own_index}


def copy_shipped_feelings(folder: Path) -> dict[str, Any]:
    _copy_shipped(folder, *(path.name for path in DEFAULT_FOLDER.glob("feelings*")))
    return Knowledge().manifest["feelings"]


def build_tables(
    states: list[str],
    examples: Sequence[tuple[Report, list[str]]],
    lexicon: Lexicon,
    folder: Path,
    *,
    progress: bool,
) -> tuple[StateTables, dict[str, Any]]:
    """Train the predictor on the reports, and tabulate its answers. Also writes the nearest words."""
    usage = Usage.load(folder)
    words = choose_words(SvoModel(lexicon, SvoTables.load(folder)), usage, PassageIndex.load(folder))
    predictor = StatePredictor(language_model.LanguageModel(progress=progress), states)
    held_out = predictor.learn(examples)
    baseline, rows = ask_all(predictor.predict, words, usage)
    codes, basis = compress(rows, baseline)
    with atomically(folder / NEAREST_FILE) as path:
        nearest = json.dumps(nearest_words(words.verbs, words.kinds), separators=(",", ":"))
        path.write_bytes(gzip.compress(nearest.encode(), mtime=0))
    no_counts = np.zeros((0, len(states)), np.uint8)
    tables = StateTables(states, words.kinds, words.verbs, list(rows), codes, basis, baseline, [], no_counts)
    return tables, {"name": language_model.MODEL} | held_out


def compress(rows: Rows, baseline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Short int8 codes, and the basis that turns them back into shifts. Common states are kept best."""
    weights = np.exp(baseline / 4)
    shifts = np.array(list(rows.values())) * weights
    directions = np.linalg.eigh(shifts.T @ shifts).eigenvectors[:, ::-1][:, :CODE_LENGTH]
    codes = shifts @ directions
    step = np.abs(codes).max() / CODE_STEPS
    return (codes / step).round().astype(np.int8), (directions.T * step / weights).astype(np.float32)


def with_text_counts(tables: StateTables, passages: Sequence[Passage]) -> StateTables:
    """Add the states that the passages give to each role of each verb."""
    columns = {STATE + state: column for column, state in enumerate(tables.states)}
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(columns), int))
    counts |= zip(tables.text_keys, tables.text_counts.astype(int), strict=True)
    for being in (being for passage in passages for being in passage.beings):
        # One who does many things in a passage may feel so because of any of them.
        if len(being.roles) <= MAX_ROLES and (felt := [columns[term] for term in being.terms if term in columns]):
            for verb, role in being.roles:
                counts[key(role, verb.removeprefix(VERB), ANY)][felt] += 1
    stacked = np.array(list(counts.values()))
    scaled = stacked / np.maximum(stacked.max(axis=1, keepdims=True) / np.iinfo(np.uint8).max, 1)
    return replace(tables, text_keys=list(counts), text_counts=scaled.round().astype(np.uint8))


def _save(part: Any, target: Path) -> None:
    with atomically(target) as path:
        part.save(path)


def _copy_shipped(folder: Path, *names: str) -> None:
    for name in names:
        with atomically(folder / name) as path:
            shutil.copyfile(DEFAULT_FOLDER / name, path)
