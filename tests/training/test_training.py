import json
import os
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_shapes import shape_frames, write_clip
from vidtext_detectors.stip import StipDetector

from vidtext import InputError, ModelError, training
from vidtext.evaluation.activities import plot_confusion, score_model
from vidtext.training.clips import make_folds
from vidtext.training.discovery import discover_activities, held_out_activities
from vidtext.training.verbs import cluster_verbs, resnik

LABELS = ["bounce", "still", "swipe left", "swipe right"]
STIP = ("--features", "stip")
PEOPLE = ["ann", "bob", "cy", "di"]


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDTEXT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for label in LABELS:
        for seed, person in enumerate(PEOPLE):
            write_clip(folder / label / f"{person}_{label}.mp4", shape_frames(label, seed))
    return folder


@pytest.fixture
def copied(clips, tmp_path):
    return Path(shutil.copytree(clips, tmp_path / "clips"))


@pytest.fixture(scope="module")
def trained(cli, clips, tmp_path_factory):
    model = tmp_path_factory.mktemp("model") / "gestures.pt"  # the suffix of another kind of model
    return model, cli("train", clips, "-o", model, *STIP)


def test_train_shows_progress_and_a_cross_validated_report(trained):
    _, result = trained
    assert result.returncode == 0
    assert "16/16" in result.stderr
    assert "no motion was found in 4 of the clips" in result.stderr
    assert "accuracy 100.0% (16 of 16), leaving out one of 4 groups at a time (ann, bob, cy, di)" in result.stdout


@pytest.mark.parametrize(("label", "rate", "side"), [("swipe left", 60, 288), ("swipe right", 15, 120)])
def test_a_model_names_a_new_clip_of_another_rate_and_size(cli, trained, tmp_path, label, rate, side):
    clip = write_clip(tmp_path / "new.mp4", shape_frames(label, 9, rate=rate, side=side), rate)
    evidence = json.loads(cli("detect", clip, "--detector", trained[0], "--json").stdout)["evidence"]
    best = max(evidence, key=lambda each: each["probability"])
    assert sorted(each["label"] for each in evidence) == LABELS
    assert (best["label"], best["kind"]) == (label, "activity")
    assert best["probability"] > 0.5


def test_training_again_reads_cached_features_and_gives_the_same_file(trained, copied, tmp_path, monkeypatch):
    monkeypatch.setattr(StipDetector, "features", lambda frames: pytest.fail("extracted again"))
    training.train(copied, tmp_path / "again", features="stip")
    assert (tmp_path / "again").read_bytes() == trained[0].read_bytes()


def test_a_damaged_cache_is_made_again(trained, clips):
    largest = sorted(Path(os.environ["VIDTEXT_CACHE"]).rglob("*.npy"), key=lambda path: -path.stat().st_size)
    sound = {path: path.read_bytes() for path in largest[:3]}
    damages = (lambda data: b"", lambda data: data[:-500], lambda data: data[:200] + bytes(500) + data[700:])
    for (path, data), damage in zip(sound.items(), damages, strict=True):
        path.write_bytes(damage(data))
        assert path.read_bytes() != data
    assert training.cross_validate(clips, features="stip").accuracy == 1
    assert {path: path.read_bytes() for path in sound} == sound


def test_no_fold_learns_from_the_group_that_it_holds_out(trained, clips, monkeypatch):
    learnt_from, fit = [], training.activities.TrainingSet.fit

    def spy(self, paths):
        paths = list(paths)
        learnt_from.append({path.name.split("_")[0] for path in paths})
        return fit(self, paths)

    monkeypatch.setattr(training.activities.TrainingSet, "fit", spy)
    training.cross_validate(clips, features="stip")
    assert learnt_from == [set(PEOPLE) - {person} for person in PEOPLE]


def test_an_unreadable_clip_is_named_and_the_rest_are_learnt(cli, trained, copied, tmp_path):
    (copied / "bounce" / "ann_broken.mp4").write_text("not a video")
    (copied / "bounce" / "notes.txt").write_text("not a clip")
    (copied / "spin").mkdir()
    result = cli("train", copied, "-o", tmp_path / "model", "--json", *STIP)
    assert result.returncode == 1
    assert "ann_broken.mp4" in result.stderr
    assert "spin: holds no clips" in result.stderr
    assert json.loads(result.stdout)["clips"] == 16
    assert StipDetector(tmp_path / "model").classifier.labels == LABELS


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "holds no clips"),
        (["a/1.mp4", "a/2.mp4"], "two labels or more, and the clips have only: a"),
        (["a/1.mp4", "a/2.mp4", "b/1.mp4"], "too few clips: each label needs 2, and b has 1"),
        (["a/1.mp4", "loose.mp4"], "loose.mp4: has no label"),
        (["a/1.mp4", "a/2.mp4", "b/1.mp4", "b/2.mp4"], "none of the clips can be read"),
    ],
)
def test_unusable_folders_get_a_clear_message(cli, tmp_path, names, message):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    result = cli("train", tmp_path, "-o", tmp_path / "model", *STIP)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]
    assert not (tmp_path / "model").exists()


def test_a_file_that_is_not_ours_is_never_overwritten(trained, clips, tmp_path):
    mine = tmp_path / "mine.png"
    mine.write_text("precious")
    with pytest.raises(InputError, match="not a vidtext model"):
        training.train(clips, mine)
    with pytest.raises(InputError, match="not a vidtext plot"):
        plot_confusion(score_model(trained[0], clips), mine)
    assert mine.read_text() == "precious"


def rewritten(model, path, name, change):
    with zipfile.ZipFile(model) as source, zipfile.ZipFile(path, "w") as target:
        for each in source.namelist():
            target.writestr(each, change(source.read(each)) if each == name else source.read(each))
    return path


def test_newer_damaged_and_pickled_models_are_refused(trained, tmp_path):
    model, path = trained[0], tmp_path / "other"
    np.save(tmp_path / "pickled.npy", np.array([object()]))
    for name, change, message in [
        ("vidtext.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "upgrade vidtext"),
        ("vidtext.json", lambda data: data.replace(b'"bounce",', b""), "damaged"),
        ("words.npy", lambda data: data[:200], "damaged"),
        ("words.npy", lambda _: (tmp_path / "pickled.npy").read_bytes(), "damaged"),
    ]:
        with pytest.raises(ModelError, match=message):
            StipDetector(rewritten(model, path, name, change))


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_plot_takes_any_label_and_replaces_an_older_plot(tmp_path, suffix):
    report = training.Report("", {Path("a"): r"$\x$", Path("b"): "<b>"}, {Path("a"): {}, Path("b"): {"<b>": 1}})
    for _ in range(2):
        plot_confusion(report, tmp_path / f"plot.{suffix}")
    assert suffix.encode() in (tmp_path / f"plot.{suffix}").read_bytes()[:200].lower()
    assert report.confusion.tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]


@given(st.lists(st.lists(st.integers(1, 3), min_size=2, max_size=8), min_size=2, max_size=4))
def test_folds_keep_a_video_together_and_every_label_to_learn_from(parts_of_videos):
    labels = {
        Path(f"{label}/v{label}x{video}_{part}_9.mp4"): str(label)
        for label, videos in enumerate(parts_of_videos)
        for video, parts in enumerate(videos)
        for part in range(parts)
    }
    folds, _ = make_folds(labels, None)
    videos = [clip.name.split("_")[0] for clip in labels]
    assert len(set(zip(videos, folds, strict=True))) == len(set(videos))
    for held in folds:
        seen = {label for label, fold in zip(labels.values(), folds, strict=True) if fold != held}
        assert seen == set(labels.values())


@pytest.mark.parametrize(("pattern", "message"), [("(", "not a regular"), ("z", "finds nothing"), ("^", "fewer")])
def test_a_bad_group_pattern_is_explained(clips, pattern, message):
    with pytest.raises(InputError, match=message):
        training.cross_validate(clips, group_by=pattern)


def test_weizmann_leaving_one_person_out(cli, shared_data, tmp_path):
    result = cli("eval", "activities", shared_data / "weizmann", "--json", "--plot", tmp_path / "plot.png", *STIP)
    report = json.loads(result.stdout)
    assert report["method"].startswith("leaving out one of 9 groups")
    assert report["clips"] == 90
    assert report["accuracy"] >= 0.88
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_resnik_is_nltks_for_the_commonest_senses():
    from nltk.corpus import wordnet, wordnet_ic

    counts = wordnet_ic.ic("ic-semcor-add1.dat")
    for pair in [("slice", "chop"), ("walk", "run"), ("sing", "peel")]:
        first, second = (wordnet.synsets(verb, "v")[0] for verb in pair)
        assert resnik(*pair) == pytest.approx(first.res_similarity(second, counts))


def test_rare_verbs_join_their_relatives_or_are_left_out():
    videos = {"cut": 20, "slice": 10, "chop": 2, "walk": 12, "run": 9, "sing": 3}
    assert cluster_verbs(videos, 9) == {"cut": ["cut", "slice", "chop"], "walk": ["walk"], "run": ["run"]}
    assert cluster_verbs({"walk": 4, "run": 5}, 9) == {"run": ["run", "walk"]}


verbs = st.sampled_from(["cut", "slice", "chop", "walk", "run", "swim", "eat", "drink", "pick up", "zzz"])


@given(st.dictionaries(verbs, st.integers(1, 15)), st.integers(1, 12))
def test_clusters_are_large_enough_and_share_no_verb(videos, min_videos):
    clusters = cluster_verbs(videos, min_videos).values()
    used = Counter(verb for cluster in clusters for verb in cluster)
    assert all(sum(videos[verb] for verb in cluster) >= min_videos for cluster in clusters)
    assert all(used[verb] == 1 if count >= min_videos else used[verb] <= 1 for verb, count in videos.items())


@pytest.fixture(scope="module")
def captions():
    texts = {
        "bounce": ["A man is jumping.", "a boy jumps on a bed", "someone is singing"],
        "swipe left": ["A WOMAN IS SLICING BREAD", "a woman is slicing a loaf"],
        "swipe right": ["a cook is chopping an onion"],
    }
    at_hand = {f"{person}_{label}": lines for label, lines in texts.items() for person in PEOPLE}
    return at_hand | {f"elsewhere{n}.mp4": ["a dog is jumping"] for n in range(5)} | {"x": ["he cuts a cake"]}


def test_train_discovers_activities_from_captions(cli, clips, captions, tmp_path):
    (tmp_path / "captions.json").write_text(json.dumps(captions), encoding="utf-8-sig")
    result = cli("train", clips, "--captions", tmp_path / "captions.json", "-o", tmp_path / "model", *STIP)
    assert "found the activity chop: chop, slice, cut" in result.stderr
    assert "4 have no captions" in result.stderr
    assert StipDetector(tmp_path / "model").classifier.labels == ["chop", "jump"]
    with pytest.raises(InputError, match="lower --min-videos"):
        discover_activities(clips, captions, min_videos=10)


def test_every_clip_gets_held_out_activities(clips, captions):
    paths = [path for path in sorted(clips.rglob("*.mp4")) if path.parent.name != "still"]
    clusters, evidence = held_out_activities(paths, captions, features="stip")
    assert clusters == {"jump": ["jump"], "chop": ["chop", "slice", "cut"]}
    assert [evidence[path][0].label for path in paths] == ["jump"] * 4 + ["chop"] * 8


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"a": [1]}', '{"a": {"b": "c"}}', "clip,caption"])
def test_bad_captions_are_named(tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=r"bad\.json: "):
        training.read_captions(tmp_path / "bad.json")
