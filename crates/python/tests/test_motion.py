"""Drives, missions and inflated costmaps."""

import pickle

import numpy as np
import pytest
from scipy import ndimage

import clearway


def test_a_verdict_says_whether_the_drive_can_follow(room):
    sideways = [(2, 2, 0), (2, 4, 0)]
    assert not clearway.Planner(room, radius=0.2).check(sideways).is_drivable
    assert clearway.Planner(room, radius=0.2, drive="omni").check(sideways).is_drivable


def test_a_search_that_gives_up_raises_a_kind_of_no_path():
    walls = np.ones((80, 120), bool)
    walls[:, 60:] = walls[35:46, 10:50] = walls[10:46, 39:50] = walls[10:22, 39:60] = False
    snug = [(0.524, 0.274), (0.524, -0.274), (-0.524, -0.274), (-0.524, 0.274)]
    planner = clearway.Planner(clearway.Map.from_costs(walls, 0.05), footprint=snug)
    with pytest.raises(clearway.NoPathError) as caught:
        planner.plan((1.025, 2.025, 0), (4.5, 2))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.status, error.nav2_code) == (
        clearway.NotFoundError,
        "not_found",
        208,
    )


def test_a_pause_survives_into_the_trajectory(room):
    planner = clearway.Planner(room, radius=0.2, stop_at_via=True)
    plan = planner.plan((1, 2), (4, 2), via=[(2.5, 2)])
    assert [stop["kind"] for stop in plan.stops] == ["via"]
    assert plan.unsmoothed is None
    rolling = clearway.Trajectory(planner, [(1, 2), (4, 2)]).duration
    for path in (plan, plan.path):
        assert clearway.Trajectory(planner, path).duration > rolling + 0.5
    assert planner.replace(smooth=False).plan((1, 2), (4, 2)).unsmoothed == "off"


def test_inflation_that_is_told_leaves_the_path_of_the_bare_map(costs, room):
    distances = ndimage.distance_transform_edt(costs == 0) * 0.05
    soft = 252 * np.exp(-3 * (distances - 0.22))
    inflated = np.select([costs > 0, distances <= 0.22, distances <= 0.7], [254, 253, soft])
    told = clearway.Map.from_costs(inflated.astype(np.uint8), 0.05, inflation=(0.22, 0.7, 3))
    assert pickle.loads(pickle.dumps(told)).inflation == (0.22, 0.7, 3)
    assert room.inflation is None
    ours, bare = (clearway.Planner(it, radius=0.22).plan((1, 1), (9, 1)) for it in (told, room))
    assert ours.length == pytest.approx(bare.length, abs=0.01)
    for bad in [(0.22, 0.7), (0.22, -1, 3), (0.22, np.nan, 3), "wide"]:
        with pytest.raises(clearway.InputError, match="inflation"):
            clearway.Map.from_costs(costs, 0.05, inflation=bad)
