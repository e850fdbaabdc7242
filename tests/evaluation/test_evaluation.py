import json

import pytest

from vidtext.evaluation.captions import read_captioned_clips, score_captions
from vidtext.evaluation.triples import binary_accuracy, gold_triples, wup_accuracy
from vidtext.knowledge import Knowledge


def test_unsupported_words_go_by_stem():
    references = [["a man plays the guitar"], ["a dog runs"]]
    assert score_captions(["A man is playing a guitar.", "A cat is running."], references).unsupported == pytest.approx(
        20
    )


def test_the_scorer_gives_the_peers_known_figures(shared_data):
    clips = read_captioned_clips(shared_data / "msvd")
    lines = map(json.loads, (shared_data / "msvd" / "peer-sentences.jsonl").read_text().splitlines())
    said = {line["path"]: line["sentence"] for line in lines}
    scores = score_captions([said[clip.name] for clip in clips], list(clips.values()))
    assert list(map(round, scores[:3])) == [109, 44, 26]


def test_gold_triples_are_the_majoritys():
    riding = ["A man rides a horse.", "A woman is riding a horse.", "A boy is feeding a pony."]
    barking = ["A dog is barking.", "The dog barks.", "A dog is chasing a cat."]
    assert gold_triples([riding, barking], Knowledge().lexicon) == [("person", "ride", "horse"), ("dog", "bark", None)]


def test_wup_gives_credit_where_binary_gives_none():
    said, gold = [("person", "slice", "bicycle")], [("person", "chop", "motorbike")]
    assert binary_accuracy(said, gold) == (100, 0, 0, 0)
    assert wup_accuracy(said, gold) == pytest.approx((100, 80, 78.26, 86.09), abs=0.01)


def test_eval_triples_prints_every_table(cli, shared_data, tmp_path):
    captions = read_captioned_clips(shared_data / "msvd")
    short = sorted(captions, key=lambda clip: clip.stat().st_size)[:14]
    for clip in short:
        (tmp_path / clip.name).write_bytes(clip.read_bytes())
    (tmp_path / "captions.json").write_text(json.dumps({clip.stem: captions[clip] for clip in short}))
    others = json.loads((shared_data / "msvd" / "other-captions.json").read_text())
    (tmp_path / "other-captions.json").write_text(json.dumps({name: texts[:4] for name, texts in others.items()}))
    result = cli("eval", "triples", tmp_path)
    rows = {line[:34].strip(): line[34:].split() for line in reversed(result.stdout.splitlines())}
    assert result.returncode == 0
    assert {"LM(VE)", "SVO LM(NVE)", "commonest words", "Train Desc.", "w2 = 0.5"} <= rows.keys()
    assert rows["paper, another test set"][:4] == ["71.35", "8.65", "29.19", "1.62"]
    assert float(rows["default pipeline"][1]) > float(rows["vision baseline"][1])
