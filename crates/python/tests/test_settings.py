"""Keywords, and their types' agreement with the library."""

import inspect
import re
import typing

import numpy as np
import pytest

import clearway


def test_the_keywords_types_are_in_step_with_the_library(planner):
    table = {name: default for name, (default, _) in clearway.settings_table().items()}
    controller = clearway.Controller(planner, [(1, 1), (2, 1)]).settings
    others = {"radius", "footprint", "drive", "config", "nav2_params", "keepout"}
    for keywords, defaults in (clearway.Settings, table), (clearway.ControllerSettings, controller):
        hints = typing.get_type_hints(keywords)
        assert hints.keys() - others == defaults.keys(), "update clearway/keywords.py"
        for name, default in defaults.items():
            choices = typing.get_args(hints[name]) or [hints[name]]
            assert default in choices or type(default) in choices, name


@pytest.mark.parametrize("name", ["planner", "goal_heading"])
def test_the_choices_are_in_step_with_the_library(planner, name):
    with pytest.raises(clearway.InputError) as raised:
        planner.replace(**{name: "other"})
    choices = typing.get_args(typing.get_type_hints(clearway.Settings)[name])
    assert tuple(re.findall("`(.+?)`", str(raised.value))) == choices


def test_everything_public_has_a_docstring():
    for name in clearway.__all__:
        item = getattr(clearway, name)
        members = (
            [member for key, member in vars(item).items() if key[0] != "_"]
            if inspect.isclass(item)
            else []
        )
        assert item.__doc__, name
        assert all(member.__doc__ for member in members), name


def test_keywords_win_over_the_settings_file_which_wins_over_nav2s(room, tmp_path):
    nav2, config = tmp_path / "nav2_params.yaml", tmp_path / "clearway.toml"
    nav2.write_text(
        "global_costmap: {global_costmap: {ros__parameters: "
        "{robot_radius: 0.3, footprint_padding: 0.02}}}"
    )
    config.write_text("margin = 0.04\nclearance = 0.1")
    planner = clearway.Planner(
        room, clearance=np.float32(0.25), smooth=np.False_, config=config, nav2_params=nav2
    )
    expected = {"radius": 0.3, "margin": 0.04, "clearance": 0.25, "smooth": False}
    assert planner.settings.items() >= expected.items()
    planner.save_settings(config)
    assert clearway.Planner(room, config=str(config)).settings == planner.settings


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "give a radius or a footprint"),
        ({"radius": 0.2, "footprint": [(0, 0), (1, 0), (0, 1)]}, "give one"),
        ({"radius": -1}, "radius is -1"),
        ({"radius": 0.2, "clearence": 1}, "did you mean `clearance`"),
        ({"radius": 0.2, "time_limit": float("nan")}, "time_limit is NaN"),
        ({"footprint": [(0, 0), (1, 1), (1, 0), (0, 1)]}, "cross"),
        ({"footprint": np.zeros((4, 3))}, "footprint has the shape (4, 3)"),
    ],
)
def test_bad_settings_are_named(room, settings, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        clearway.Planner(room, **settings)
