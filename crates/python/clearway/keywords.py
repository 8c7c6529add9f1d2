"""The types of the keywords that planners, trajectories and controllers take."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike


class Settings(TypedDict, total=False):
    """A planner's robot and settings. `settings_table()` gives the defaults and meanings."""

    radius: float | None
    footprint: ArrayLike | str | None
    drive: Literal["differential", "omni"]
    config: str | PathLike[str] | None
    nav2_params: str | PathLike[str] | dict[str, Any] | None
    keepout: str | PathLike[str] | Sequence[str | PathLike[str]] | None

    margin: float
    clearance: float
    planner: Literal["tiled", "astar", "astar-shortcut", "theta", "lazy-theta"]
    smooth: bool
    spacing: float | None
    allow_unknown: bool
    lethal_cost_threshold: int
    goal_tolerance: float
    goal_heading: Literal["exact", "either", "free"]
    reverse: bool
    reverse_cost: float
    face_forward: bool
    approach: float
    stop_at_via: bool
    escape_depth: float
    time_limit: float | None
    replan_saving: float
    neighbours: int
    length_weight: float
    heuristic_weight: float | None
    risk_weight: float
    cost_weight: float
    fidelity_weight: float
    obstacle_weight: float
    curvature_weight: float
    smoothing_iterations: int


class Limits(TypedDict, total=False):
    """What the robot's drive can do, in metres, radians and seconds."""

    speed: float
    reverse_speed: float | None
    acceleration: float
    turn_rate: float
    turn_acceleration: float
    lateral_acceleration: float


class ControllerSettings(Limits, total=False):
    """The limits, and how the controller works. `Controller.settings` gives the values in use."""

    period: float
    rollouts: int
    steps: int
    seed: int
    position_tolerance: float
    yaw_tolerance: float
    path_weight: float
    progress_weight: float
    obstacle_weight: float
    mover_weight: float
    temperature: float
    mover_margin: float
    mover_acceleration: float
