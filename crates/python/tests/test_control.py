"""Trajectories and the controller."""

import pickle

import numpy as np
import pytest

import clearway

STRAIGHT = [(1, 5), (9, 5)]


def test_a_straight_run_takes_the_time_that_its_limits_give(planner):
    limits = {"speed": 1, "acceleration": 0.5}
    trajectory = clearway.Trajectory(planner, STRAIGHT, **limits)
    assert limits == {"speed": 1, "acceleration": 0.5}
    assert trajectory.duration == trajectory.waypoints.times[-1] == pytest.approx(10)
    states = trajectory.sample([1, 5, 99])
    assert states.speeds == pytest.approx([0.5, 1, 0])
    assert states.poses[:, 0] == pytest.approx([1.25, 5, 9])
    assert pickle.loads(pickle.dumps(trajectory)) == trajectory


def test_a_speed_mask_slows_the_robot(planner):
    zone = clearway.Map.from_occupancy([[60]], 20)
    mask = clearway.SpeedMask(zone, unit="percent", base=100, multiplier=-1)
    trajectory = clearway.Trajectory(planner, STRAIGHT, speed=1, speed_mask=mask)
    assert trajectory.waypoints.speeds.max() == pytest.approx(0.4)


def test_the_controller_drives_round_a_person_to_the_goal(planner):
    person = (2.5, 3, 0, 0, 0.25)
    controller = clearway.Controller(planner, planner.plan((2.5, 1, 1.57), (2.5, 5, 1.57)), speed=1)
    poses, command = [(2.5, 1, 1.57)], clearway.Command((0, 0, 0), "driving")
    while command.state != "arrived" and len(poses) < 1000:
        command = controller.step(poses[-1], command.velocity, [person])
        poses.append(controller.advance(poses[-1], command.velocity))
    assert command.state == "arrived"
    assert np.hypot(*(np.array(poses)[:, :2] - person[:2]).T).min() > 0.45
    assert planner.check(poses)


def test_the_controller_sees_updates_to_the_map(planner):
    controller = clearway.Controller(planner, STRAIGHT, speed=1)
    assert controller.step((2, 5, 0), (1, 0, 0)).state == "driving"
    planner.set_patch(0, 48, np.full((120, 2), 254))
    assert controller.step((2, 5, 0), (1, 0, 0)).state == "emergency"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sped": 1}, "no setting `sped`"),
        ({"speed": -1}, "speed is -1"),
        ({"reverse_speed": np.nan}, "reverse_speed is nan"),
        ({"rollouts": 1.5}, "whole number"),
    ],
)
def test_bad_limits_are_named(planner, settings, words):
    with pytest.raises(clearway.InputError, match=words):
        clearway.Controller(planner, STRAIGHT, **settings)
