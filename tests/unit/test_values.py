"""`@frozen` must act as `@dataclass(frozen=True)` does."""

from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from lazy_llm.values import frozen


@pytest.fixture(params=[frozen, dataclass(frozen=True)], ids=["ours", "standard"])
def point(request):
    @request.param
    class Point:
        x: int
        y: int = 0
        notes: list = field(default_factory=list, compare=False, repr=False)

        def __post_init__(self):
            object.__setattr__(self, "x", abs(self.x))

    return Point


def test_it_is_a_value(point):
    assert point(-1) == point(y=0, x=1) == point(1, notes=["any"]) != point(1, 2) != (1, 2)
    assert len({point(1), point(1, notes=["any"]), point(2)}) == 2
    assert point(1).notes is not point(1).notes
    assert list(vars(point(y=2, x=1))) == ["x", "y", "notes"]
    assert asdict(replace(point(1), y=2)) == {"x": 1, "y": 2, "notes": []}
    assert repr(point(1)).endswith("Point(x=1, y=0)")
    assert point.__match_args__ == ("x", "y", "notes")
    with pytest.raises(FrozenInstanceError):
        point(1).x = 2


@pytest.mark.parametrize(
    ("given", "named"), [((), {}), ((1,), {"x": 1}), ((1,), {"z": 1}), ((1, 2, [], 4), {})]
)
def test_wrong_arguments_are_refused(point, given, named):
    with pytest.raises(TypeError):
        point(*given, **named)


def test_a_dataclass_can_extend_it(point):
    @dataclass(frozen=True)
    class Deep(point):
        z: int = 0

    assert replace(Deep(1, z=3), y=2) == Deep(1, 2, [], 3) != point(1, 2)
