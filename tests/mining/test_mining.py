import gzip
import json
import lzma

import pytest

import vidtext
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.mining.clauses import extract_clauses
from vidtext.mining.parsing import load_parser

CORPUS = """A parrot is watching the camera.
A parrot is watching the camera. A parrot eats a seed.
The welder welds a pipe.
A man is riding a horse.
A woman is sitting on a bench.
"""


@pytest.mark.parametrize(
    ("sentence", "clause"),
    [
        ("The men were riding horses.", ("man", "ride", None, "horse")),
        ("A dog is swimming in a pool.", ("dog", "swim", "in", "pool")),
        ("The ball was kicked by a boy.", ("boy", "kick", None, "ball")),
        ("She picks up the box.", ("woman", "pick up", None, "box")),
        ("A girl is holding a jump rope.", ("girl", "hold", None, "jump rope")),
        ("A group of children are singing.", ("child", "sing", None, None)),
        ("A man in a hat playing a guitar.", ("man", "play", None, "guitar")),
        ("A man begins to rake the leaves.", ("man", "rake", None, "leaf")),
        ("Chop the onions.", (None, "chop", None, "onion")),
    ],
)
def test_clauses(sentence, clause):
    assert [found[:4] for found in extract_clauses(load_parser()(sentence))] == [clause]


@pytest.mark.parametrize("sentence", ["The dog does not eat fish.", "A man is wearing a hat.", "A qwzx is eating."])
def test_denials_states_and_noise_give_no_clause(sentence):
    assert extract_clauses(load_parser()(sentence)) == []


def test_mined_knowledge_describes_a_clip(cli, example_clip, tmp_path):
    (tmp_path / "corpus.txt").write_text(CORPUS)
    assert cli("mine", tmp_path / "corpus.txt", "-o", tmp_path / "own").returncode == 0
    record = json.loads(cli("describe", "--json", "--knowledge", tmp_path / "own", example_clip).stdout)
    assert (record["subject"], record["verb"]) in {("parrot", "watch"), ("parrot", "eat")}
    assert record["mental_states"]["subject"]


def test_packing_and_line_ends_change_nothing(tmp_path):
    windows = ("\ufeff" + CORPUS.replace("\n", "\r\n\r\n")).encode()
    forms = {"a.txt": CORPUS.encode(), "b.txt.GZ": gzip.compress(windows), "c.xz": lzma.compress(CORPUS.encode())}
    lexicons = []
    for name, content in forms.items():
        (tmp_path / name).write_bytes(content)
        lexicons.append(vidtext.mine([tmp_path / name], tmp_path / "out").lexicon)
    assert "weld" in lexicons[0].verbs
    assert lexicons[0] == lexicons[1] == lexicons[2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "no sentence"),
        ("latin.txt", "A caf\xe9 opens.".encode("latin-1"), "not UTF-8"),
        ("torn.gz", gzip.compress(CORPUS.encode())[:-20], "cannot be read"),
    ],
)
def test_a_bad_corpus_is_named_and_leaves_nothing(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(vidtext.InputError, match=f"{name}.*{message}"):
        vidtext.mine([tmp_path / name], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_folder_of_other_things_is_not_written_into(tmp_path):
    (tmp_path / "corpus.txt").write_text(CORPUS)
    with pytest.raises(vidtext.InputError, match="not a knowledge folder"):
        vidtext.mine([tmp_path / "corpus.txt"], tmp_path)


def test_the_shipped_knowledge_is_wide_small_and_free_of_msvd():
    knowledge = Knowledge()
    assert len(knowledge.lexicon.nouns) >= 2500
    assert len(knowledge.lexicon.verbs) >= 400
    assert sum(path.stat().st_size for path in DEFAULT_FOLDER.iterdir()) < 75e6
    assert "msvd" not in json.dumps(knowledge.manifest).lower()


def test_a_corpus_of_clips_gives_its_own_clauses_and_similar_captions(tmp_path):
    clips = [
        "A boy and a girl are dancing in a barn.\nA girl is dancing.\nA boy is dancing.\nTwo people are dancing.",
        "A robot is welding.\nA robot welds.",
    ]
    (tmp_path / "corpus.txt").write_text("\n\n".join(clips))
    knowledge = vidtext.mine([tmp_path / "corpus.txt"], tmp_path / "own", keep_feelings=True)
    table = knowledge.clauses
    assert knowledge.captions.clip_count == 2
    assert ["boy", "girl"] in [[one.noun for one in table.subject(row)] for row in range(len(table.subjects))]
    assert "robot" in table.doers[table.by_phrase["weld", None, None]]
    assert "dancing in a barn" in knowledge.motion_vectors.labels
