"""Pickles that earlier releases wrote."""

import pickle
from pathlib import Path

import pytest


def test_a_pickle_of_the_first_release_opens_whole():
    stored = Path(__file__).with_name("stored") / "0.1.0.pickle"
    floor, planner, plan, trajectory = pickle.loads(stored.read_bytes())
    assert floor.costs.shape == (16, 24)
    assert floor.origin == (1, 2, 0)
    assert planner.map == floor
    assert planner.settings["margin"] == 0.05
    assert planner.check(plan).length == pytest.approx(plan.length)
    assert planner.plan(plan.path[0], plan.path[-1]).length == pytest.approx(plan.length, rel=0.1)
    assert trajectory.duration > plan.length
