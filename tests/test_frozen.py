"""`@frozen` classes behave as frozen dataclasses do."""

import dataclasses
import pickle

import pytest

from checker.frozen import complete, frozen


@frozen(kw_only=True)
class Base:
    flag: bool = False


@frozen
class Point(Base):
    x: int
    notes: list = dataclasses.field(default_factory=list, repr=False, compare=False)


@frozen
class Other(Point):
    def __repr__(self):
        return "its own"


def test_it_is_made_compared_and_shown_by_its_fields():
    point = Point(1, flag=True)
    assert (repr(point), point.notes, repr(Other(1))) == ("Point(flag=True, x=1)", [], "its own")
    assert point == Point(1, ["ignored"], flag=True) == pickle.loads(pickle.dumps(point))
    assert len({point, Point(1, flag=True), Other(1, flag=True), dataclasses.replace(point, x=2)}) == 3
    with pytest.raises(TypeError):
        Base(True)


def test_each_gets_a_default_of_its_own_and_is_checked_once_it_is_made():
    @frozen
    class Positive(Point):
        def __post_init__(self):
            assert self.x > 0

    assert Positive(1).notes is not Positive(1).notes
    with pytest.raises(AssertionError):
        Positive(0)


def test_it_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Point(1).x = 2
    with pytest.raises(dataclasses.FrozenInstanceError):
        del Point(1).x


def test_a_completed_class_stays_as_it_is():
    @frozen
    class Fresh:
        x: int

    complete(Fresh)
    before = dict(vars(Fresh))
    assert {Fresh(1)} == {Fresh(1)} and repr(Fresh(1)).endswith("Fresh(x=1)")
    assert dict(vars(Fresh)) == before
