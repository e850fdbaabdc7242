import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vidtext
from vidtext import Evidence
from vidtext.core.clause import Hypothesis, Triple
from vidtext.feelings import MODELS, Feelings, feel, format_reason, format_states
from vidtext.feelings.looks import Looks
from vidtext.feelings.model import pruned
from vidtext.feelings.prior_correction import NEUTRAL
from vidtext.knowledge import DEFAULT_FOLDER, Knowledge
from vidtext.models.siglip import Encoder, unit

FEAR = {"afraid", "fearful", "frightened", "scared", "terrified"}
JOY = {"cheerful", "delighted", "excited", "happy", "joyful", "playful"}
LOVE = {"affectionate", "caring", "loved", "loving", "romantic"}
SORROW = {"depressed", "distraught", "sad", "unhappy", "upset"}
CALM = {"calm", "content", "peaceful", "relaxed", "rested"}
ANGER = {"aggressive", "angry", "annoyed", "frustrated", "furious", "mad"}
KNOWLEDGE = Knowledge()
NOUNS = st.sampled_from(sorted(KNOWLEDGE.lexicon.nouns)) | st.sampled_from(["man", "dog", "car", "zzyzx"])
VERBS = st.sampled_from(sorted(KNOWLEDGE.lexicon.verbs)) | st.just("zzyzx")
TRIPLES = st.builds(Triple, NOUNS, VERBS, st.sampled_from([None, "with", "after"]), st.none() | NOUNS)


@pytest.fixture(scope="module")
def feelings():
    return Feelings(KNOWLEDGE)


def mass(distribution, states):
    return sum(distribution.get(state, 0) for state in states)


def states_of(*words, role="subject", **options):
    return feel(*words, **options).mental_states[role]


@pytest.mark.parametrize(
    ("words", "role", "expected"),
    [
        (("hug", "woman", "man"), "object", LOVE),
        (("cry", "woman"), "subject", SORROW),
        (("meditate", "man"), "subject", CALM),
        (("punch", "man", "man"), "subject", ANGER),
        (("threaten", "man", "woman"), "object", FEAR),
        (("dance", "child"), "subject", JOY),
    ],
)
def test_activities_of_every_mood(words, role, expected):
    assert mass(states_of(*words, role=role), expected) > 0.2


def test_the_roles_differ():
    states = feel("attack", "man", "man").mental_states
    assert mass(states["object"], FEAR) > 1.5 * mass(states["subject"], FEAR)
    assert states["all"] == pytest.approx(
        {state: (states["subject"].get(state, 0) + states["object"].get(state, 0)) / 2 for state in states["all"]},
        abs=1e-3,
    )


@pytest.mark.parametrize(("verb", "doer"), [("chase", "policeman"), ("hit", "man"), ("arrest", "policeman")])
def test_the_doer_does_not_get_the_others_fear(verb, doer):
    states = feel(verb, doer, "man").mental_states
    assert next(iter(states["subject"])) not in FEAR
    assert mass(states["object"], FEAR) > 2 * mass(states["subject"], FEAR)


def test_where_nothing_points_anywhere_a_neutral_state_leads_and_is_called_weak():
    talking, crying = (feel(verb, "man") for verb in ("talk", "cry"))
    assert talking.state_reasons[0]["state"] in NEUTRAL
    assert format_states(talking.state_reasons).endswith(" (weak)")
    assert "weak" not in format_states(crying.state_reasons)


def test_a_visible_look_changes_the_states_and_is_named(feelings):
    def leading(text):
        picture = vidtext.Embedding(mean + 2 * directions[names.index(text)], 0, Encoder.name)
        return feelings.infer(Triple("woman", "talk"), embeddings=[picture])[1][0]

    looks = Looks.load(DEFAULT_FOLDER)
    names, mean = [look.name for look in looks.looks], looks.means[Encoder.name]
    directions = unit(looks.directions[Encoder.name])
    crying, smiling = leading("crying"), leading("smiling")
    assert (crying["state"] in SORROW, crying["look"], smiling["state"] in JOY) == (True, "crying", True)
    assert 'from what is visible, "crying"' in format_reason(crying)


def test_fights_are_hostile_or_afraid_and_other_footage_is_not(describer, shared_data):
    def share(kind):
        said = describer.describe_many(sorted((shared_data / "actions" / "fights" / kind).iterdir())[::5])
        return np.mean([next(iter(one.mental_states["all"]), None) in FEAR | ANGER for one in said])

    assert share("fight") >= max(0.7, 2 * share("other"))


def test_the_actors_the_object_and_the_scene_matter():
    assert mass(states_of("tackle", "child", "child"), JOY) > mass(states_of("tackle", "man", "man"), JOY)
    assert mass(states_of("beat", "man", "egg"), ANGER) < mass(states_of("beat", "man", "man"), ANGER) / 2
    at_play, at_grave = (states_of("walk", "man", scene=scene) for scene in ("playground", "cemetery"))
    assert mass(at_play, JOY) > mass(at_grave, JOY)
    assert mass(at_play, SORROW) < mass(at_grave, SORROW)


@pytest.mark.parametrize(
    ("words", "minds"),
    [
        (("follow", "car", "truck"), ["car's driver", "truck's driver"]),
        (("drive", "man", "car"), ["man"]),
        (("ride", "man", "motorcycle"), ["man"]),
        (("wash", "man", "car"), ["man"]),
        (("ride", "man", "horse"), ["man", "horse"]),
        (("hit", "ball", "boy"), ["boy"]),
        (("hug", "person", "person"), ["person", "other person"]),
        (("park", "car"), []),
        (("roll", "ball"), []),
    ],
)
def test_who_has_a_mind(words, minds):
    feeling = feel(*words)
    assert list(dict.fromkeys(reason["who"] for reason in feeling.state_reasons)) == minds
    assert sum(bool(feeling.mental_states[role]) for role in ("subject", "object")) == len(minds)


def test_every_hypothesis_counts_but_only_for_its_own_actor(feelings):
    walking = Triple("man", "walk")

    def sorrow(other):
        states, _ = feelings.infer(walking, [Hypothesis(walking, 0.6), Hypothesis(other, 0.4)])
        return mass(states["subject"], SORROW)

    assert sorrow(Triple("man", "cry")) > sorrow(walking) + 0.1
    assert sorrow(Triple("dog", "cry")) == pytest.approx(sorrow(walking), abs=1e-3)


def test_a_doubtful_scene_counts_for_less(feelings):
    def lift(probability):
        _, reasons = feelings.infer(Triple("man", "cry"), evidence=[Evidence("cemetery", "scene", probability)])
        return next(reason["lifts"]["scene"] for reason in reasons if reason["state"] == "sad")

    assert lift(0.9) > lift(0.2) >= 1


@pytest.mark.parametrize("model", ["default", "ens"])
def test_any_triples_give_distributions(model):
    feelings = Feelings(KNOWLEDGE, model)

    @given(st.lists(TRIPLES, min_size=1, max_size=4), NOUNS)
    def check(triples, scene):
        hypotheses = [Hypothesis(triple, 1 / len(triples)) for triple in triples]
        states, reasons = feelings.infer(triples[0], hypotheses, [Evidence(scene, "scene", 0.5)])
        json.dumps([states, reasons], allow_nan=False)
        for distribution in filter(None, states.values()):
            assert sum(distribution.values()) == pytest.approx(1)
            assert list(distribution.values()) == sorted(distribution.values(), reverse=True)
        assert bool(states["all"]) == bool(format_states(reasons))

    check()


def test_every_verb_of_the_planner_has_states_of_its_own(feelings):
    missing = [verb for verb in KNOWLEDGE.lexicon.verbs if feelings.names.verb(verb) is None]
    assert missing == []


def test_pruning_keeps_the_top_states_that_make_up_gamma():
    assert pruned(np.array([0.1, 0.5, 0.3, 0.1]), 0.7) == pytest.approx([0, 0.625, 0.375, 0])


@pytest.mark.parametrize("model", MODELS)
def test_each_model_answers(model):
    fighting, kissing = (states_of(verb, "man", "woman", model=model) for verb in ("fight", "kiss"))
    assert sum(fighting.values()) == pytest.approx(1)
    assert (fighting == kissing) == (model in ("unif", "freq"))


@pytest.mark.parametrize("words", [("Hugging", "The Women", "children"), (" hugged ", "a woman", "CHILD")])
def test_words_may_have_any_form(words):
    assert feel(*words) == feel("hug", "woman", "child")


@pytest.mark.parametrize(
    ("words", "unknown", "nearest"),
    [
        (("saunter", "man"), "saunter", "stroll"),
        (("run", "polceman"), "polceman", "policeman"),
        (("run", "schnauzer"), "schnauzer", "terrier"),
    ],
)
def test_an_unknown_word_gets_the_nearest(words, unknown, nearest):
    (warning,) = feel(*words).warnings
    assert f"{unknown!r}: using {nearest!r}" in warning


@pytest.mark.parametrize("word", ["qzxqzx", "", "x" * 100_000], ids=["nonsense", "empty", "huge"])
def test_a_word_near_nothing_is_an_error(word):
    with pytest.raises(vidtext.InputError, match="activity"):
        feel(word, "man")


def test_the_command_line(cli):
    words = ["feel", "--activity", "run from", "--subject", "boy", "--object", "dog", "--scene", "park"]
    expected = feel("run from", "boy", "dog", scene="park")
    assert json.loads(cli(*words, "--json").stdout)["mental_states"] == expected.mental_states
    first, *reasons = cli(*words, "--explain").stdout.splitlines()
    assert first == format_states(expected.state_reasons)
    assert first.startswith("boy: ") and "; dog: " in first
    assert len(reasons) == 6
    assert all('activity "boy run from dog"' in line and 'scene "park"' in line and "actor" in line for line in reasons)


def test_the_command_line_warns_and_fails_on_stderr(cli):
    near = cli("feel", "--activity", "saunter")
    assert (near.returncode, "stroll" in near.stderr, near.stdout.startswith("person: ")) == (0, True, True)
    far = cli("feel", "--activity", "run", "--subject", "qzxqzx")
    assert (far.returncode, far.stdout, len(far.stderr.splitlines())) == (1, "", 1)


def test_damaged_tables_are_named(tmp_path):
    folder = shutil.copytree(DEFAULT_FOLDER, tmp_path / "knowledge")
    (folder / "feelings.npz").write_bytes(b"PK\3\4 cut short")
    with pytest.raises(vidtext.ModelError, match="damaged"):
        feel("run", knowledge=folder)


def test_feeling_needs_no_heavy_library():
    script = (
        "import sys, vidtext\n"
        "for model in 'default', 'ens': vidtext.feel('sauntered', 'schnauzers', model=model)\n"
        "print(*{'torch', 'spacy', 'nltk', 'scipy', 'gensim', 'vidtext.mining'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_describe_gives_states_with_reasons(describer, example_clip):
    description = describer.describe(example_clip)
    assert sum(description.mental_states["subject"].values()) == pytest.approx(1)
    assert format_states(description.state_reasons).startswith(f"{description.subject}: ")


def test_the_evaluation_reaches_the_papers_best(cli, shared_data):
    results = json.loads(cli("eval", "feelings", shared_data / "chase", "--json").stdout)
    scores = {name: row["cwsa_f1"][2] for name, row in results["models"].items()}
    assert results["models"]["unif"]["f1"] == pytest.approx([0.107, 0.750, 0.187], abs=0.001)
    assert 0.28 <= scores["unif"] <= 0.31
    assert scores["default"] >= 0.59
    assert scores["default, raw video"] >= 0.52
    assert scores["ens"] > scores["unif"] + 0.1


def test_the_evaluation_prints_tables_for_any_activity(cli, tmp_path):
    (tmp_path / "states-adjectives.txt").write_text("Happy\r\n\r\nsad\r\nangry\r\n")
    assert "annotations" in cli("eval", "feelings", tmp_path).stderr
    (tmp_path / "annotations").mkdir()
    (tmp_path / "annotations" / "one.xml").write_text(
        '<annotation activity="cry"><object role="Subject">'
        '<attribute type="Mental">sad, sad</attribute></object></annotation>'
    )
    lines = cli("eval", "feelings", tmp_path).stdout.splitlines()
    assert next(line for line in lines if line.startswith("unif")).split()[2:8:2] == [
        "0.333",
        "1.000",
        "0.500",
    ]
