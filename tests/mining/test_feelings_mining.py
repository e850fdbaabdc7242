import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidtext
from vidtext.feelings import Feelings, feel, likeliest
from vidtext.feelings.index import NEIGHBOURHOODS, Lists, PassageIndex
from vidtext.feelings.model import Part, Query
from vidtext.feelings.paper import PaperModels
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.mining.feelings import building, mine_feelings
from vidtext.mining.feelings.indexing import build_index, deleted_interpolation
from vidtext.mining.feelings.participants import read_passage
from vidtext.mining.feelings.passages import story_passages
from vidtext.mining.feelings.reports import Report, read_reports
from vidtext.mining.feelings.vocabulary import StateReader, grow_vocabulary
from vidtext.mining.feelings.word2vec import train_vectors
from vidtext.mining.mine import mine as mine_knowledge
from vidtext.mining.parsing import load_parser

STORIES = [
    "The guard followed the thief past a happy dog. The sky was calm. He was angry. The nervous thief hid.",
    "The girl was followed by a dog. She felt scared and tired. The dog was not angry.",
]
STATES = ["angry", "calm", "happy", "nervous", "scared", "tired"]


@pytest.fixture(scope="module")
def index():
    return build_index([read_passage(load_parser()(story)) for story in STORIES], STATES)


@pytest.fixture
def folder(tmp_path):
    """A knowledge folder that has everything but the feelings."""
    return shutil.copytree(DEFAULT_FOLDER, tmp_path / "knowledge", ignore=shutil.ignore_patterns("feelings*"))


def mine(folder, name, text):
    corpus = folder.parent / name
    corpus.write_text(text)
    return mine_feelings([corpus], Knowledge(folder).lexicon, folder)


@pytest.mark.parametrize(
    ("kind", "role", "states"),
    [
        ("sent", None, "happy"),
        ("win-0", None, "happy"),
        ("win-1", None, "calm happy scared tired"),
        ("win-3", None, "angry calm happy nervous scared tired"),
        ("coref", None, "angry happy nervous scared tired"),
        ("event", None, "angry nervous scared tired"),
        ("event", "subject", "angry"),
        ("event", "object", "nervous scared tired"),
    ],
)
def test_what_each_neighbourhood_holds(index, kind, role, states):
    around = index.around(index.numbers["v:follow"], kind, role)
    assert around.size == 2
    assert sorted({term[2:] for term in index.terms[around.terms] if term[2:] in STATES}) == states.split()


@pytest.mark.parametrize(
    ("story", "role", "terms"),
    [
        ("Tom hugged his mother. She looked relieved.", "object", ["a:relieved", "n:mother"]),
        ("Tom hugged his mother. He was determined to stay.", "subject", ["a:determined", "n:person"]),
        ("The boy was hugged by a sad clown.", "subject", ["a:sad", "n:clown"]),
        ("The king hugged the soldier. The soldier was never afraid.", "object", ["n:soldier"]),
        ("The boy met a sailor. He hugged him. The sailor was glad.", "object", ["a:glad", "n:sailor"]),
    ],
)
def test_event_patterns(story, role, terms):
    beings = read_passage(load_parser()(story)).beings
    assert [being.terms for being in beings if ("v:hug", role) in being.roles] == [terms]


def test_event_probabilities_are_interpolated_as_in_the_paper(index, folder):
    for path in DEFAULT_FOLDER.glob("feelings*"):
        shutil.copy(path, folder)
    index.save(folder / "feelings-passages.npz")
    knowledge = Knowledge(folder)
    model = PaperModels(knowledge, Feelings(knowledge).names, ["angry", "calm", "scared"]).build("event", gamma=1)
    unigrams, bigrams, trigrams = (
        np.array([2, 1, 1]) / index.token_count,
        np.array([0.5, 0, 0.5]),
        np.array([0, 0, 1]),
    )
    expected = PassageIndex.load(folder).lambdas[NEIGHBOURHOODS.index("event")] @ [
        unigrams,
        bigrams,
        trigrams,
    ]
    assert model.respond(Query({Part("girl", "follow"): 1})).probabilities == pytest.approx(expected / expected.sum())


def test_each_trigram_votes_for_the_order_that_predicts_it_best():
    counts = np.array([[50, 50, 50], [1, 9, 6], [1, 2, 5]])
    contexts = np.array([[1000, 1000, 1000], [20, 20, 20], [4, 10, 6]])
    assert deleted_interpolation(counts, contexts).tolist() == [1, 2, 5]


@given(st.lists(st.lists(st.integers(0, 9), unique=True), min_size=1))
def test_inverting_lists_twice_gives_them_back(lists):
    values, owners = Lists.of(lists).inverted(10).inverted(len(lists)).gather(np.arange(len(lists)))
    assert [values[owners == row].tolist() for row in range(len(lists))] == [sorted(row) for row in lists]


def test_only_narration_with_a_state_is_parsed(tmp_path):
    corpus = tmp_path / "story.txt"
    corpus.write_text('It rained.\n"I am afraid not," he said.\nShe ran. "Stop!" She was very afraid.\n')
    assert list(story_passages(corpus, {"afraid"})) == ["She ran. She was very afraid."]


def test_the_vocabulary_grows_from_reports_and_wordnet():
    times = {"very serene": 15, "tranquil": 3, "wooden": 15, "good": 99, "gloomy": 2, "joyful": 50}
    reports = [Report("", "I", (answer,), None) for answer, count in times.items() for _ in range(count)]
    assert {"joyful", "serene"} <= set(grow_vocabulary(reports)) <= {"joyful", "serene", "tranquil"}
    assert StateReader({"joyful", "excited", "sad"})(["Joy", "excitement and a bit sad.", "none"]) == [
        "joyful",
        "excited",
        "sad",
    ]


def test_word_vectors_bring_an_activity_near_its_state():
    random = np.random.default_rng(0)
    topics = [["fight", "angry", "fist", "enemy"], ["sleep", "calm", "bed", "night"]]
    vectors = train_vectors(" ".join(random.choice(topics[line % 2], 12)) for line in range(20_000))
    fight, angry, calm = (vectors.sum_of([word]) for word in ("fight", "angry", "calm"))
    assert fight @ angry > 0 > fight @ calm


def test_a_corpus_with_enough_reports_builds_everything_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "MIN_REPORTS", 500)
    monkeypatch.setattr(building, "MIN_PASSAGES", 500)
    things = ["cup", "pen", "hat", "box", "key", "bag", "map", "ball"]
    feelings = {"lifts": "nostalgic", "drops": "curious"}  # not what the language model would guess
    situations = [(f"The man {verb} a {thing}", feelings[verb]) for verb in feelings for thing in things]
    rows = [f"{text} at {hour} o'clock.\tthe man\t{state}\n" for text, state in situations for hour in range(32)]
    (tmp_path / "reports.tsv").write_text("situation\twho\temotion\n" + "".join(rows))
    (tmp_path / "captions.txt").write_text("A man is lifting a cup.\nA man is dropping a cup.\n")
    knowledge = mine_knowledge([tmp_path / "captions.txt", tmp_path / "reports.tsv"], tmp_path / "out")
    summary = knowledge.manifest["feelings"]
    assert (summary["own_situations"], summary["own_index"], summary["states"]) == (True, True, 2)
    assert summary["language_model"]["perplexity"] < summary["language_model"]["frequency_perplexity"]
    for model in ("default", "event"):
        answers = (feel(verb, "man", "cup", model=model, knowledge=knowledge.folder) for verb in ("lift", "drop"))
        assert [likeliest(answer.mental_states["all"])[0] for answer in answers] == ["nostalgic", "curious"]


def test_a_tiny_corpus_builds_on_the_shipped_tables(folder):
    summary = mine(folder, "three.txt", "A man lifts a crate.\nA forklift moves.\nA woman waves.\n")
    assert json.loads(json.dumps(summary))["own_situations"] is False
    for model in ("default", "ens"):
        ours = feel("hug", "woman", "child", model=model, knowledge=folder)
        assert ours.mental_states == feel("hug", "woman", "child", model=model).mental_states


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("stories.txt", "The worker welded a pipe. He was nostalgic.\n" * 200),
        (
            "table.tsv",
            "My survey\n\nSituation\tEmotion\n" + "".join(f"I welded {n} pipes\tNostalgic\n" for n in range(200)),
        ),
    ],
    ids=["stories", "table"],
)
def test_what_a_users_corpus_says_of_feelings_counts(folder, name, text):
    mine(folder, name, text)
    assert "nostalgic" in likeliest(feel("weld", "worker", knowledge=folder).mental_states["subject"])
    assert "nostalgic" not in likeliest(feel("weld", "worker").mental_states["subject"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour\tsize\nred\t3\n", "columns situation and emotion"),
        ("Event\tXemotion\tOtheremotion\nPersonX naps\t[\t[]\n", "PersonX naps"),
    ],
)
def test_a_bad_table_is_named(tmp_path, text, cause):
    (tmp_path / "bad.tsv").write_text(text)
    with pytest.raises(vidtext.InputError, match=f"bad.tsv.*{cause}"):
        read_reports([tmp_path / "bad.tsv"])


def test_every_shared_events_table_is_read(shared_data):
    tables = list((shared_data / "text").glob("events-*"))
    assert len(tables) == 6
    assert all(len(read_reports([table])) > 300 for table in tables)
