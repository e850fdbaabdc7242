"""The learnt planner, through the real models."""

import json
import re

import numpy as np
import pytest
from videos import H264, ffmpeg

import vidtext
from vidtext.knowledge import Knowledge
from vidtext.knowledge.fitted import FILE, FittedWeights
from vidtext.knowledge.function_words import FUNCTION_WORDS


@pytest.fixture(scope="module")
def everyday(describer, shared_data):
    return list(describer.describe_many(sorted((shared_data / "msrvtt" / "clips").iterdir())[::20]))


def test_every_content_word_has_evidence(describer, everyday):
    lemma = describer.knowledge.lexicon.lemma
    for said in everyday:
        explained = {lemma(part) for word in said.words if word.evidence for part in word.word.split()}
        content = (
            {lemma(word) for word in said.structure.words().split()} - FUNCTION_WORDS - {"be", "about", "each", "other"}
        )
        if not said.nobody and not any(word.role == "count" for word in said.words):
            assert content <= explained, said.sentence
    assert any(item.detector == "similar captions" for said in everyday for item in said.words[0].evidence)


def test_sentences_use_the_wider_grammar(everyday):
    assert {"place", "complement", "topic"} & {word.role for said in everyday for word in said.words}
    assert len({said.sentence for said in everyday}) > len(everyday) / 2


def test_scenery_has_nobody_and_no_feelings(cli, describer, shared_data):
    for line in cli("describe", "--json", *(shared_data / "nobody").iterdir()).stdout.splitlines():
        record = json.loads(line)
        assert record["nobody"] and not any(record["mental_states"].values())
        assert not describer.knowledge.lexicon.is_being(record["subject"])


def test_a_title_card_has_nobody(describer, tmp_path):
    card = "color=navy:s=320x240:d=2,drawtext=text=Holidays:fontcolor=white:fontsize=40:x=60:y=100"
    ffmpeg(f"-f lavfi -i {card} {H264} {{}}", tmp_path / "title.mp4")
    said = describer.describe(tmp_path / "title.mp4")
    assert said.sentence and said.nobody and not said.state_reasons


@pytest.mark.parametrize(("crop", "movement"), [("0", "still"), ("t*120", "panning right")])
def test_detail_tells_how_the_camera_moves(cli, example_clip, tmp_path, crop, movement):
    held = f"trim=end_frame=1,loop=40:1,setpts=N/20/TB,crop=640:480:{crop}:100"
    ffmpeg(f"-i {{}} -an -vf {held} {H264} {{}}", example_clip, tmp_path / "held.mp4")
    sentence = json.loads(cli("describe", "--json", "--detail", tmp_path / "held.mp4").stdout)["sentence"]
    assert re.fullmatch(rf"([^.]+\. ){{1,2}}[^.]*he camera is {movement}\.", sentence)


def test_a_thing_from_another_detector_is_mentioned_with_no_verb_made_up(describer, short_clip):
    seen = describer.describe(short_clip)
    evidence = [*describer.detect(short_clip), *(vidtext.Evidence(one, detector="mine") for one in ("smoke", "helmet"))]
    said = describer.interpret(evidence, seen.embeddings)
    assert said.sentence == seen.sentence.replace(".", " with smoke and a helmet in view.")


def test_scenery_stays_empty_when_interpreted_and_beside_a_classifier(describer, shared_data):
    clip = min((shared_data / "nobody").iterdir())
    evidence, said = describer.detect(clip), describer.describe(clip)
    assert describer.interpret(evidence).sentence == said.sentence
    evidence += (vidtext.Evidence(verb, "activity", p, detector="mine") for verb, p in (("jump", 0.9), ("sit", 0.1)))
    assert describer.interpret(evidence).sentence == said.sentence


def test_a_knowledge_folders_own_weights_are_used_and_checked(tmp_path):
    shipped = Knowledge().fitted
    (tmp_path / "manifest.json").write_text(json.dumps(Knowledge().manifest))
    FittedWeights(**vars(shipped) | {"presence": -shipped.presence}).save(tmp_path)
    assert np.array_equal(Knowledge(tmp_path).fitted.presence, -shipped.presence)
    (tmp_path / FILE).write_text("{")
    with pytest.raises(vidtext.ModelError, match="damaged knowledge"):
        Knowledge(tmp_path).fitted  # noqa: B018
