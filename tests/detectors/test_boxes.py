import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moving_shapes import shape_frames, texture, write_clip
from random_weights import SSD, with_random_ssd
from vidtext_detectors.boxes import BoxDetector, Sightings
from vidtext_detectors.boxes.base import one_second_indices
from vidtext_detectors.boxes.detr import DEFAULT_MODEL, DetrDetector

from vidtext import DetectorError, Frame, ModelError
from vidtext.models.hub import Repository
from vidtext.video import read_frames

HEIGHT, WIDTH = 180, 320
COLOURS = {"dog": (255, 0, 0), "cat": (0, 255, 0), "person": (0, 0, 255)}


class ColourBoxes(BoxDetector):
    """Finds the plain rectangles that `film` draws."""

    def find(self, image):
        labels, edges = [], []
        for label, colour in COLOURS.items():
            rows, columns = np.nonzero((image == colour).all(axis=-1))
            if len(rows):
                labels.append(label)
                edges.append([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        fractions = np.reshape(edges, (-1, 4)) / ([WIDTH, HEIGHT] * 2)
        return Sightings(np.array(labels), np.full(len(labels), 0.95), fractions)


class Scripted(BoxDetector):
    def __init__(self, *rows_of_each_frame):
        self.script = iter(rows_of_each_frame)

    def find(self, image):
        rows = next(self.script)
        labels, probabilities, edges = ([row[column] for row in rows] for column in range(3))
        return Sightings(np.array(labels), np.array(probabilities), np.reshape(edges, (-1, 4)))


def film(actors, pan=0, cut_every_frame=False):
    """`actors` maps a label to its x, y and speed, in pixels of a world that the camera pans over."""
    frames = []
    for index in range(17):
        seconds, camera = index / 4, 300 + round(pan * index / 4)
        world = texture(index * cut_every_frame, HEIGHT, 960).clip(20, 230)
        for label, (x, y, speed) in actors.items():
            left = 300 + x + round(speed * seconds)
            world[y : y + 36, left : left + 36] = COLOURS[label]
        frames.append(Frame(world[:, camera : camera + WIDTH], seconds))
    return frames


def activities(frames):
    found = (each for each in ColourBoxes().detect(frames) if each.kind == "activity")
    return {(each.subject, each.label, each.object) for each in found if each.probability > 0.5}


def blank_frames(count):
    return [Frame(np.zeros((32, 32, 3), np.uint8), second) for second in range(count)]


DOG_MOVES, CAT_MOVES = ("dog", "move", None), ("cat", "move", None)


@pytest.mark.parametrize(
    ("actors", "pan", "expected"),
    [
        ({"dog": (10, 20, 40), "cat": (150, 120, 0)}, 0, {DOG_MOVES}),
        ({"dog": (220, 60, 0)}, 50, set()),
        ({"dog": (100, 20, 50), "cat": (250, 120, 0)}, 50, {DOG_MOVES}),
        ({"dog": (10, 60, 40), "cat": (90, 60, 40)}, 0, {DOG_MOVES, CAT_MOVES, ("dog", "follow", "cat")}),
        (
            {"dog": (90, 60, -50), "cat": (170, 60, -50)},
            -50,
            {DOG_MOVES, CAT_MOVES, ("cat", "follow", "dog")},
        ),
        ({"dog": (10, 20, 40), "cat": (10, 100, 40)}, 0, {DOG_MOVES, CAT_MOVES}),
        ({"dog": (10, 20, 40), "cat": (270, 70, -40)}, 0, {DOG_MOVES, CAT_MOVES}),
    ],
    ids=["one moves", "pan", "tracking shot", "follows", "follows in a pan", "side by side", "pass"],
)
def test_tracks_tell_who_moves_and_who_follows(actors, pan, expected):
    assert activities(film(actors, pan)) == expected


def test_one_follows_who_passes_later_along_the_same_path():
    def box(label, left):
        return [(label, 0.9, (left, 0.4, left + 0.15, 0.6))]

    script = [box(label, left) for label in ("cat", "dog") for left in (0.1, 0.4, 0.7)]
    evidence = Scripted(*script).detect(blank_frames(6))
    assert [(each.subject, each.object) for each in evidence if each.label == "follow"] == [("dog", "cat")]


def test_what_is_carried_neither_moves_nor_follows():
    script = [
        [("person", 0.9, (x, 0.2, x + 0.2, 0.8)), ("backpack", 0.9, (x, 0.3, x + 0.08, 0.5))] for x in (0.1, 0.4, 0.7)
    ]
    evidence = Scripted(*script).detect(blank_frames(3))
    assert [(each.subject, each.label) for each in evidence if each.subject] == [("person", "move")]


def test_no_track_crosses_a_cut():
    assert activities(film({"dog": (10, 20, 40)}, cut_every_frame=True)) == set()


def test_each_class_takes_its_best_frame_and_its_usual_count():
    left, right, head = (0, 0, 0.3, 0.5), (0.6, 0, 1, 0.5), (0, 0, 0.1, 0.1)
    detector = Scripted(
        [("dog", 0.7, left), ("dog", 0.8, right), ("cat", 0.02, left)],
        [("dog", 0.9, left), ("dog", 0.8, right), ("dog", 0.7, head), ("dog", 0.3, (0, 0.6, 1, 1))],
        [("dog", 0.8, left)],
        [],
    )
    dog, cat = detector.detect(blank_frames(4))
    assert (dog.label, dog.probability, dog.seconds, dog.box, dog.count) == ("dog", 0.9, 1, left, 2)
    assert (cat.label, cat.probability, cat.count) == ("cat", 0.02, None)


def test_the_model_sees_one_frame_a_second():
    frames = [Frame(None, 5 + index / 4 - 0.02 * (index == 4)) for index in range(10)]
    assert one_second_indices(frames) == [0, 4, 8]


edge = st.floats(-0.2, 1.2)
boxes = st.tuples(edge, edge, st.floats(0, 1), st.floats(0, 1)).map(lambda b: (*b[:2], b[0] + b[2], b[1] + b[3]))


@given(st.lists(st.lists(st.tuples(st.sampled_from(["dog", "cat"]), st.floats(0.01, 1), boxes)), max_size=4))
def test_any_boxes_give_valid_evidence_with_each_class_at_its_maximum(script):
    evidence = list(Scripted(*script).detect(blank_frames(len(script))))
    rows = sorted(row[:2] for rows in script for row in rows)
    assert {each.label: each.probability for each in evidence if each.kind == "object"} == dict(rows)


@pytest.fixture(scope="module")
def detr():
    return DetrDetector()


def test_detr_agrees_with_transformers_and_gives_unlikely_classes_too(detr, example_clip):
    import torch
    import transformers

    image = cv2.resize(list(read_frames(example_clip))[4].image, (576, 384), interpolation=cv2.INTER_AREA)
    ours = {each.label: each.probability for each in detr.detect([Frame(image, 0)])}
    source = Repository(DEFAULT_MODEL).snapshot()
    model = transformers.DetrForObjectDetection.from_pretrained(source)
    inputs = transformers.AutoImageProcessor.from_pretrained(source)(image, do_resize=False, return_tensors="pt")
    with torch.inference_mode():
        best = model(**inputs).logits.softmax(-1)[0, :, :-1].amax(0)
    assert len(ours) >= 5
    assert best.max() > 0.3
    for number, label in model.config.id2label.items():
        assert ours.get(label, 0) == pytest.approx(best[number].item(), abs=0.15), label


@pytest.mark.parametrize(
    "design",
    [
        {"backbone": "resnet18"},
        {"backbone": "resnet50", "dilation": True},
        {"backbone_config": {"model_type": "resnet", "depths": [1, 2, 1, 1], "out_features": ["stage4"]}},
    ],
)
def test_another_detr_in_a_folder_agrees_with_transformers(design, example_clip, tmp_path, monkeypatch):
    import torch
    import transformers

    monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path / "cache"))
    torch.manual_seed(0)
    sizes = {"encoder_layers": 1, "decoder_layers": 2, "num_queries": 5, "d_model": 64, "init_std": 0.2}
    config = transformers.DetrConfig(
        id2label={0: "crate", 1: "pallet"}, use_pretrained_backbone=False, **sizes, **design
    )
    model, processor = transformers.DetrForObjectDetection(config).eval(), transformers.DetrImageProcessor()
    for name, values in model.model.backbone.state_dict().items():
        if values.ndim == 1 and name.endswith("weight"):
            values.fill_(0.5)  # timm starts each block's last norm at 0, which would hide the block
    model.save_pretrained(tmp_path / "own")
    processor.save_pretrained(tmp_path / "own")
    image = cv2.resize(next(read_frames(example_clip)).image, (128, 96))
    with torch.inference_mode():
        expected = model(**processor(image, do_resize=False, return_tensors="pt"))
    logits, boxes = DetrDetector(str(tmp_path / "own"))._network.run([image[None]])
    assert logits == pytest.approx(expected.logits.numpy(), abs=0.15)
    assert boxes == pytest.approx(expected.pred_boxes.numpy(), abs=0.05)


def test_a_folder_that_is_no_detr_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDTEXT_CACHE", str(tmp_path / "cache"))
    for name in ("config.json", "preprocessor_config.json"):
        (tmp_path / name).write_text('{"model_type": "yolos"}')
    with pytest.raises(ModelError, match=r"not a DETR.*yolos"):
        DetrDetector(str(tmp_path))


@pytest.mark.parametrize(("clip", "moves"), [("walk/daria_walk.avi", True), ("wave2/daria_wave2.avi", False)])
def test_detr_tells_walking_from_waving(detr, shared_data, clip, moves):
    evidence = detr.detect(list(read_frames(shared_data / "weizmann" / clip, detr.sampling)))
    assert any(e.label == "move" and e.subject == "person" and e.probability > 0.5 for e in evidence) == moves


def test_a_prepared_detr_imports_no_torch(detr, cli, short_clip):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    result = cli("detect", short_clip, "--detector", "detr", "--detector", "stip", env=environment)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "openvino" in imported
    assert not imported & {"torch", "transformers", "sklearn"}


@pytest.fixture(scope="module")
def short_clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("boxes") / "clip.mp4", shape_frames("shake"))


def test_a_torchvision_model_gives_its_own_best_scores(short_clip):
    import torch
    from torchvision import models
    from vidtext_detectors.boxes.torchvision_models import TorchvisionDetector

    torch.manual_seed(0)
    model = models.get_model(SSD, weights_backbone=None, num_classes=3)
    frames = list(read_frames(short_clip))[:1]
    best, *_ = TorchvisionDetector(model, ["__background__", "forklift", "pallet"]).detect(frames)
    (own,) = model([torch.tensor(frames[0].image).permute(2, 0, 1) / 255])
    assert best.label == ["", "forklift", "pallet"][own["labels"][0]]
    assert best.probability == pytest.approx(own["scores"][0].item())
    assert best.box == pytest.approx((own["boxes"][0] / 144).tolist())
    with pytest.raises(DetectorError, match="has 1 labels"):
        list(TorchvisionDetector(model, ["forklift"]).detect(frames))
    with pytest.raises(DetectorError, match=f"no detection model resnet50; it has .*{SSD}"):
        TorchvisionDetector("resnet50")


def test_torchvision_by_name_reads_its_checkpoint_cache(cli, short_clip, tmp_path):
    environment = with_random_ssd(tmp_path)
    result = cli("detect", short_clip, "--json", "--detector", f"torchvision:{SSD}", env=environment)
    labels = {each["label"] for each in json.loads(result.stdout)["evidence"]}
    assert labels
    assert not labels & {"N/A", "__background__"}


def test_torchvision_says_where_to_put_weights_that_it_cannot_fetch(monkeypatch):
    from vidtext_detectors.boxes import torchvision_models

    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(torchvision_models.models, "get_model", offline)
    with pytest.raises(ModelError, match=r"Save https://\S+\.pth in .*checkpoints"):
        torchvision_models.TorchvisionDetector(SSD)


NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        print("NETWORK", arguments, file=sys.stderr)
        raise OSError("no network")

sys.addaudithook(refuse)
from vidtext.cli import main
main()
"""


def test_ultralytics_runs_offline_and_leaves_the_users_settings(short_clip, tmp_path):
    settings = tmp_path / "Ultralytics" / "settings.json"
    settings.parent.mkdir()
    settings.write_text('{"sync": true}')  # incomplete, so ultralytics would rewrite it
    environment = {name: value for name, value in os.environ.items() if not name.startswith("YOLO")}
    arguments = ["detect", short_clip, "--json", "--detector", "ultralytics:yolo11n.yaml"]
    result = subprocess.run(
        [sys.executable, "-c", NO_NETWORK, *arguments],
        capture_output=True,
        text=True,
        env=environment | {"YOLO_CONFIG_DIR": str(tmp_path)},
        cwd=tmp_path,
    )
    assert json.loads(result.stdout)["evidence"][0]["box"]
    assert "holds no weights" in result.stderr
    assert "NETWORK" not in result.stderr
    assert settings.read_text() == '{"sync": true}'
    assert list(tmp_path.iterdir()) == [settings.parent]


def test_an_ultralytics_model_gets_bgr_and_gives_its_own_best_score(short_clip, tmp_path):
    from vidtext_detectors.boxes.ultralytics_models import UltralyticsDetector, load_ultralytics

    model, seen = load_ultralytics().YOLO("yolo11n.yaml"), []
    model.add_callback("on_predict_batch_end", lambda predictor: seen.append(predictor.results[0]))
    (frame, *_) = read_frames(short_clip)
    best, *_ = UltralyticsDetector(model).detect([frame])
    assert (seen[0].orig_img[..., ::-1] == frame.image).all()
    assert best.probability == pytest.approx(seen[0].boxes.conf.max().item())
    with pytest.raises(ModelError, match="no such file"):
        UltralyticsDetector(tmp_path / "mine.pt")
    (tmp_path / "mine.pt").write_text("not a model")
    with pytest.raises(ModelError, match="cannot load"):
        UltralyticsDetector(tmp_path / "mine.pt")
