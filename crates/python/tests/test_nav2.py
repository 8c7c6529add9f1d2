"""Nav2's parameters, from a file and from running nodes."""

import json
import pickle

import pytest

import clearway

STRAIGHT = [(1, 1, 0), (4, 1, 0)]


def params(costmap=(), controller=()):
    return {
        "/global_costmap/global_costmap": {
            "ros__parameters": {"robot_radius": 0.2, **dict(costmap)}
        },
        "/controller_server": {"ros__parameters": {"FollowPath": dict(controller)}},
    }


@pytest.fixture
def mask_file(tmp_path):
    """One forbidden square metre, from (2, 0.5)."""
    (tmp_path / "mask.pgm").write_text("P2 1 1 255 0")
    (tmp_path / "mask.yaml").write_text(
        "{image: mask.pgm, resolution: 1, origin: [2, 0.5, 0], "
        "free_thresh: 0.2, occupied_thresh: 0.6}"
    )
    return tmp_path / "mask.yaml"


def test_a_file_and_a_dict_give_one_report(room, planner, tmp_path):
    live = params(controller={"vx_min": 0.0})
    (tmp_path / "a.yaml").write_text(json.dumps(live))
    from_dict = clearway.Planner(room, nav2_params=live)
    report = clearway.Planner(room, nav2_params=tmp_path / "a.yaml").nav2_report
    assert report == from_dict.nav2_report
    assert "took FollowPath.vx_min 0 as reverse = false" in str(report)
    assert from_dict.settings["reverse"] is False
    assert planner.nav2_report is None


def test_limits_are_defaults_that_outlive_copies(room):
    made = clearway.Planner(room, nav2_params=params(controller={"vx_max": 0.25}))
    for planner in made, made.replace(margin=0.1), pickle.loads(pickle.dumps(made)):
        assert clearway.Trajectory(planner, STRAIGHT).duration == pytest.approx(12.5)
        assert clearway.Trajectory(planner, STRAIGHT, speed=1).duration == pytest.approx(5)
        assert clearway.Controller(planner, STRAIGHT).settings["speed"] == 0.25


def test_a_car_is_refused(room):
    with pytest.raises(clearway.InputError, match="is a car"):
        clearway.Planner(room, nav2_params=params(controller={"motion_model": "Ackermann"}))


def test_a_keepout_filter_is_obeyed_or_waived(room, mask_file):
    filtered = params({"filters": ["keepout_filter"]})
    with pytest.raises(clearway.InputError, match="`keepout`"):
        clearway.Planner(room, nav2_params=filtered)
    assert clearway.Planner(room, nav2_params=filtered, keepout="none").check(STRAIGHT)
    assert not clearway.Planner(room, nav2_params=filtered, keepout=mask_file).check(STRAIGHT)
    server = {"keepout_mask_server": {"ros__parameters": {"yaml_filename": str(mask_file)}}}
    assert not clearway.Planner(room, nav2_params=filtered | server).check(STRAIGHT)


def test_a_speed_filter_is_obeyed_or_waived(room):
    planner = clearway.Planner(room, nav2_params=params({"filters": ["speed_filter"]}))
    with pytest.raises(clearway.InputError, match="speed filter"):
        clearway.Trajectory(planner, STRAIGHT)
    assert clearway.Trajectory(planner, STRAIGHT, speed_mask="none").duration == pytest.approx(7)
