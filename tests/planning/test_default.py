"""The default planner, through the real models."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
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
            {lemma(word) for word in said.structure.words().split()} - FUNCTION_WORDS - {"be", "there", "each", "other"}
        )
        if not said.nobody and not any(word.role == "count" for word in said.words):
            assert content <= explained, said.sentence
    assert any(item.detector == "similar captions" for said in everyday for item in said.words[0].evidence)


def test_sentences_use_the_wider_grammar(everyday):
    assert any(said.preposition for said in everyday)
    assert any(word.role == "count" for said in everyday for word in said.words)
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


@pytest.fixture(scope="module")
def with_finding(describer, example_clip):
    """Gives what is said of the example beside one finding of a user's detector, or beside none."""
    detected = describer.detect(example_clip)

    def interpret(*finding):
        mine = [vidtext.Evidence(*finding, detector="mine")] if finding else []
        return describer.interpret([*detected, *mine], detected.embeddings)

    return interpret


def test_a_finding_counts_for_as_much_as_its_probability(with_finding):
    alone = with_finding()
    assert with_finding("knit", "activity", 0.1).sentence == alone.sentence
    assert with_finding("knit", "activity", 0.9).verb == "knit"
    assert with_finding("man", "object", 0.6).confidence <= max(alone.confidence, 0.6)
    assert with_finding("man", "object", 0.6).subject in (alone.subject, "man", "person")
    forklift = with_finding("forklift", "object", 0.6)
    assert "forklift" in forklift.sentence and next(iter(forklift.tags)) == "forklift"
    assert forklift.confidence <= 0.6 * with_finding("forklift", "object", 1).confidence + 0.001


def test_no_sentence_has_more_people_than_were_counted_or_a_word_twice(describer, everyday):
    lexicon = describer.knowledge.lexicon
    for said in everyday:
        people = [one for one in said.clause.participants if lexicon.category(one.noun) == "person"]
        assert all(one.least_count <= said.people for one in people), said.sentence
        lemmas = [lemma for lemma in lexicon.content_lemmas(said.structure.words()) if not lexicon.is_being(lemma)]
        assert len(set(lemmas)) == len(lemmas) and " about " not in said.sentence, said.sentence
    assert {0, 1, 2} <= {said.people for said in everyday}


def test_people_are_counted(describer, shared_data):
    alone = sorted((shared_data / "weizmann" / "walk").iterdir())[:4]
    pairs = sorted((shared_data / "actions" / "interactions" / "handshake").iterdir())[:4]
    counts = [one.people for one in describer.describe_many([*alone, *pairs])]
    assert counts[:4] == [1] * 4 and counts[4:].count(2) >= 3


def test_most_tags_are_in_peoples_captions(everyday, shared_data):
    captions = json.loads((shared_data / "msrvtt" / "captions.json").read_bytes())
    verdicts = [tag in " ".join(captions[Path(said.path).stem]) for said in everyday for tag in said.tags]
    assert len(verdicts) > 4 * len(everyday) and np.mean(verdicts) > 0.45
    assert all(len(said.tags) <= 8 and all(0 < one <= 1 for one in said.tags.values()) for said in everyday)


def test_a_printed_word_is_no_event(describer, photographs):
    verbs = []
    for (picture,), word in zip(
        photographs("applauding"), ["Swimming", "Boxing", "Cooking", "Surfing"] * 2, strict=False
    ):
        image = Image.fromarray(picture).resize((400, 300))
        ImageDraw.Draw(image).rectangle((110, 220, 290, 290), "tan")
        ImageDraw.Draw(image).text((200, 255), word, "black", ImageFont.load_default(32), "mm")
        verbs.append(describer.describe([np.asarray(image)]).verb)
    assert sum(verb in ("swim", "box", "cook", "surf") for verb in verbs) <= 1, verbs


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
