import pytest

from vidtext import Evidence
from vidtext.actors.pursuit import PursuitModel

MODEL = PursuitModel([0, 2, 1], 2, least=0.2, sure=0.7)


def following(pace, behind=1, ahead=2):
    return Evidence("follow", "activity", 0.5, score=pace, track_id=behind, other_track_id=ahead)


@pytest.mark.parametrize(("pace", "said"), [(0.2, []), (1, ["follow"]), (2, ["chase"])])
def test_only_a_sure_pursuit_is_called_a_chase(pace, said):
    assert [link.label for link in MODEL.choose([following(pace)], {"chase": 0.15})] == said


def test_nobody_is_in_two():
    (link,) = MODEL.choose([following(1, 2, 3), following(2)], {"chase": 0.15})
    assert link.track_id == 1


def test_crops_that_show_no_chase_leave_a_following():
    (link,) = MODEL.choose([following(2)], {"chase": 0.15})
    assert [MODEL.checked(link, 0.15, in_crops).label for in_crops in (0.15, 0.01)] == ["chase", "follow"]
