import json

import vidtext


def test_each_label_is_scored_as_written_for_the_clip_and_each_event(cli, short_clip, tmp_path):
    (tmp_path / "labels.txt").write_text("1. White_Cockatoo\n2. fire engine\n3. Playing Tennis\n")
    result = cli("describe", "--json", "--timeline", "--labels", tmp_path / "labels.txt", short_clip)
    record = json.loads(result.stdout)
    scores = record["label_scores"]
    assert list(scores) == ["White_Cockatoo", "fire engine", "Playing Tennis"]
    assert 1 >= scores["White_Cockatoo"] > 0.5 > 0.1 > max(scores["fire engine"], scores["Playing Tennis"]) >= 0
    assert [event["label_scores"] for event in record["timeline"]] == [scores]
    assert "cockatoo" in record["sentence"].lower()


def test_labels_for_one_call_leave_the_next_alone(describer, short_clip):
    before = describer.describe(short_clip)
    unfit = describer.describe(short_clip, labels=["welding a pipe"])
    assert (unfit.sentence, list(unfit.label_scores)) == (before.sentence, ["welding a pipe"])
    assert next(describer.describe_many([short_clip], labels=["welding a pipe"])).to_dict() == unfit.to_dict()
    assert describer.describe(short_clip).to_dict() == before.to_dict()
    assert "label_scores" not in before.to_dict()


def test_an_activity_that_fits_reaches_the_sentence(describer, shared_data):
    captions = json.loads((shared_data / "msrvtt" / "captions.json").read_bytes())
    names = sorted(captions, key=lambda name: -sum("guitar" in text for text in captions[name]))[:5]
    clips = [path for name in names for path in (shared_data / "msrvtt" / "clips").glob(f"{name}.*")]
    said = list(describer.describe_many(clips, labels=["strumming a guitar", "mowing a lawn"]))
    assert sum((one.verb, one.object) == ("strum", "guitar") for one in said) >= 2
    assert all(one.label_scores["mowing a lawn"] < 0.2 for one in said)


def test_a_users_own_open_vocabulary_detector_scores_them(short_clip):
    class Anything:
        open_vocabulary = True

        def __init__(self, settings):
            self.labels = settings.labels

        def detect(self, frames):
            return [vidtext.Evidence(one.label, one.kind, 0.75) for one in self.labels]

    said = vidtext.Describer([Anything], labels=["juggling"]).describe(short_clip)
    assert (said.label_scores, said.verb) == ({"juggling": 0.75}, "juggle")


def test_a_label_that_denies_scores_as_the_absence_of_its_positive_in_somebody(describer, shared_data, photographs):
    def scores(source):
        return describer.describe(source, labels=["riding a bike", "not riding a bike"])

    riders, readers = (list(map(scores, photographs(action)[:5])) for action in ("riding_a_bike", "watching_tv"))
    assert all(one.label_scores["not riding a bike"] < 0.2 and " not " not in one.sentence for one in riders)
    assert sum(one.sentence.endswith(" not riding a bike.") for one in readers) >= 4
    assert scores(min((shared_data / "nobody").iterdir())).label_scores["not riding a bike"] < 0.5
