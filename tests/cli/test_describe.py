"""`vidtext describe`, `detect` and `download`, and the same from Python, through the real models."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from videos import H264, ffmpeg

import vidtext
from vidtext.evaluation.captions import read_captioned_clips, score_captions
from vidtext.video import read_frames

BIRDS = {"bird", "cockatoo", "parrot"}


@pytest.fixture(scope="module")
def described(describer, short_clip):
    return describer.describe(short_clip)


def test_the_example_gives_a_bird_and_its_feelings_as_the_readme_shows(cli, example_clip):
    result = cli("describe", example_clip)
    assert (result.returncode, result.stderr) == (0, "")
    readme = (example_clip.parent.parent / "README.md").read_text(encoding="utf-8")
    shown = re.search(r"vidtext describe examples/cockatoo.mp4\n(.*?)```", readme, re.DOTALL)[1]
    for output in (result.stdout, shown):
        sentence, states = output.splitlines()
        bird = re.fullmatch(r"  (\w+): [\w-]+, [\w-]+, [\w-]+(?: \(weak\))?", states)[1]
        assert bird in BIRDS
        assert re.fullmatch(rf"[A-Z].* {bird} .+\.", sentence)


def test_json_keeps_the_contract_and_agrees_with_python(cli, described, short_clip):
    record = json.loads(cli("describe", "--json", short_clip).stdout)
    assert record.keys() >= {
        "schema", "path", "duration_seconds", "sentence", "subject", "verb", "preposition", "object", "confidence",
        "alternatives", "mental_states", "warnings", "error", "tags", "people",
    }  # fmt: skip
    assert (record["schema"], record["error"], record["duration_seconds"]) == (1, None, 1.0)
    assert 0 < record["confidence"] < 1
    assert record["people"] == 0 and BIRDS & record["tags"].keys() and len(record["tags"]) <= 8
    sentences = [record["sentence"], *(other["sentence"] for other in record["alternatives"])]
    assert len(set(sentences)) == len(sentences) > 1
    assert record == json.loads(json.dumps(described.to_dict()))


def test_a_second_activity_is_an_alternative_and_the_confidence_is_that_of_the_words(short_clip):
    def describe(*verbs):
        evidence = [
            vidtext.Evidence("dog", "object", 0.9),
            *(vidtext.Evidence(verb, "activity", 0.9) for verb in verbs),
        ]
        return vidtext.Describer([SimpleNamespace(detect=lambda frames: evidence)]).describe(short_clip)

    clear, contested = describe("swim"), describe("swim", "sleep")
    assert contested.confidence == clear.confidence == pytest.approx(0.9 * 0.9)
    both = f"{contested.sentence} {contested.alternatives[0].sentence}"
    assert "swim" in both and "sleep" in both


def test_the_answer_does_not_depend_on_threads_or_company(describer, described, example_clip, short_clip):
    one, two = (vidtext.Describer(threads=n, thorough=True).describe(example_clip, end_seconds=3) for n in (1, 2))
    assert len(one.embeddings) > 1  # so that there is work to share among threads
    assert one.to_dict() == two.to_dict()
    alone = vidtext.Describer(threads=1).describe(example_clip, end_seconds=3)
    assert describer.describe(example_clip, end_seconds=3).to_dict() == alone.to_dict()
    together = describer.describe_many([example_clip, short_clip], end_seconds=3)
    assert [one.to_dict() for one in together] == [alone.to_dict(), described.to_dict()]


def test_explain_traces_each_word(cli, described, short_clip):
    shown = cli("describe", "--explain", short_clip).stdout
    assert {"subject", "verb"} <= {word.role for word in described.words if word.evidence}
    tags = ", ".join(f"{tag} {probability:.2f}" for tag, probability in described.tags.items())
    assert f"  tags: {tags}; people: 0\n" in shown
    for word in described.words:
        probability = "" if word.probability is None else f" {word.probability:.2f}"
        assert f'{word.role} "{word.word}"{probability}' in shown
        for item in word.evidence:
            assert f"{item.probability:.2f}  {item.label}  ({item.detector}" in shown


def test_explain_gives_tags_for_the_picture_and_not_for_each_actor(cli, short_clip):
    picture, actors = cli("describe", "--explain", "--actors", short_clip).stdout.split("\nactor ", 1)
    assert "tags: " in picture and "confidence" in actors and "tags: " not in actors


def test_bad_files_cost_only_themselves(cli, short_clip, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "page.mp4").write_text("<html>404</html>")
    shutil.copy(short_clip, tmp_path / "-dash.mp4")
    names = ["missing.mp4", "empty.mp4", "-dash.mp4", "page.mp4"]
    result = cli("describe", "--json", *names, cwd=tmp_path)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert [record["path"] for record in records] == names
    assert [record["error"] is None for record in records] == [False, False, True, False]
    assert records[2]["subject"] in BIRDS
    assert [line.split(": ")[2] for line in result.stderr.splitlines()] == ["missing.mp4", "empty.mp4", "page.mp4"]


def test_python_raises_for_a_missing_clip(describer):
    with pytest.raises(vidtext.VideoError, match=r"nowhere\.mp4"):
        describer.describe("nowhere.mp4")


def test_a_blank_clip_gets_no_sentence(cli, tmp_path):
    ffmpeg(f"-f lavfi -i color=black:s=160x120:d=2 {H264} {{}}", tmp_path / "black.mp4")
    result = cli("describe", "--json", tmp_path / "black.mp4")
    record = json.loads(result.stdout)
    assert result.returncode == 0
    assert [record[name] for name in ("sentence", "subject", "verb", "object")] == [None] * 4
    assert not any(record["mental_states"].values())


def test_arrays_are_described_too(describer, short_clip):
    images = np.array([frame.image for frame in read_frames(short_clip, vidtext.Sampling(short_side_pixels=240))])
    description = describer.describe(images)
    assert description.subject in BIRDS
    assert description.path is None


def test_detect_prints_the_evidence_of_the_part_asked_for(cli, example_clip):
    record = json.loads(cli("detect", "--json", "--start", "0:10", "--end", 12, example_clip).stdout)
    evidence = record["evidence"]
    assert {item["kind"] for item in evidence} == {"object", "activity", "scene"}
    assert all(0 <= item["probability"] <= 1 and 10 <= item["seconds"] < 12 for item in evidence)
    assert next(item["label"] for item in evidence if item["kind"] == "object") in BIRDS


def test_a_prepared_describe_needs_no_torch_and_no_network(short_clip):
    script = f"""
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network", arguments)
        raise OSError
sys.addaudithook(refuse)
import vidtext
vidtext.Describer(labels=["zorbing"]).describe({str(short_clip)!r})
heavy = ("torch", "transformers", "spacy", "nltk", "sklearn", "vidtext.mining", "vidtext.evaluation")
print([name for name in heavy if name in sys.modules])
"""
    environment = {name: value for name, value in os.environ.items() if name != "CI"}  # CI alone mutes OpenVINO
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=environment) == "[]\n"


def test_with_no_model_and_no_network_it_says_what_to_do(cli, short_clip, tmp_path):
    empty = {"VIDTEXT_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    environment = os.environ | empty | {"HF_HUB_CACHE": str(tmp_path / "hub")}
    result = cli("describe", short_clip, env=environment)
    assert (result.returncode, result.stdout) == (1, "")
    assert "vidtext download" in result.stderr
    wrong_folder = cli("download", "--from", tmp_path, env=environment)
    assert wrong_folder.returncode == 1
    assert "no model.safetensors" in wrong_folder.stderr
    assert not [path for path in (tmp_path / "cache" / "models").iterdir() if path.is_dir()]


def test_the_paper_preset_works_as_installed(cli, example_clip):
    record = json.loads(cli("describe", "--json", "--preset", "paper", "--end", 2, example_clip).stdout)
    assert {item["detector"] for word in record["words"] for item in word["evidence"]} == {"detr", "stip"}
    assert record["sentence"].split()[0] in ("A", "An", "The")
    assert record["object"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["--detector", "nonesuch"], "siglip"),
        (["--detector", "no_module:Thing"], "no_module"),
        (["--knowledge", "."], "not a knowledge folder"),
        (["--labels", "absent.txt"], "absent.txt"),
        (["--start", "5", "--end", "2"], "after the start"),
        (["--device", "tpu"], "cpu, cuda"),
    ],
)
def test_a_bad_option_gets_one_line(cli, short_clip, option, message):
    result = cli("describe", short_clip, *option)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_the_shell_can_complete_commands():
    words = {"_VIDTEXT_COMPLETE": "bash_complete", "COMP_WORDS": "vidtext de", "COMP_CWORD": "1"}
    shown = subprocess.check_output([sys.executable, "-m", "vidtext"], env=os.environ | words, text=True)
    assert shown.split() == ["plain,describe", "plain,detect"]


def test_quality_on_msvd_stays_above_the_peers(cli, shared_data):
    """The shipped weights have seen these clips, so this guards the pipeline and is no measurement."""
    captions = read_captioned_clips(shared_data / "msvd")
    lines = (shared_data / "msvd" / "peer-sentences.jsonl").read_text(encoding="utf-8").splitlines()
    theirs = {record["path"]: record["sentence"] for record in map(json.loads, lines)}
    peer = score_captions([theirs[clip.name] for clip in captions], list(captions.values()))
    scores = json.loads(cli("eval", "captions", "--json", shared_data / "msvd").stdout)
    assert scores["clips"] == 65
    assert scores["cider"] > peer.cider + 5
    assert scores["unsupported"] < peer.unsupported - 5


def test_a_detectors_prints_stay_out_of_the_json(cli, short_clip, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "import vidtext\nprint('loading')\ndef detect(frames):\n    print('looking')\n    yield vidtext.Evidence('dog')"
    )
    result = cli("describe", "--json", "--detector", f"{tmp_path}/chatty.py:detect", short_clip)
    assert json.loads(result.stdout)["subject"] == "dog"
    assert result.stderr.split() == ["loading", "looking"]


def test_a_cpu_with_only_avx2_can_describe(cli, short_clip):
    result = cli("describe", "--json", short_clip, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"})
    assert json.loads(result.stdout)["subject"] in BIRDS
