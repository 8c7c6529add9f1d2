"""Short, smooth paths for mobile robots, proved free of collision.

>>> import numpy as np, clearway
>>> floor = clearway.Map.from_costs(np.zeros((240, 400)), resolution=0.05)
>>> clearway.Planner(floor, radius=0.22).plan((1, 2, 0), (18, 9, 1.57)).status
'ok'

Units are metres, radians and seconds, in the map's frame.
"""

from clearway._native import VERSION as _VERSION
from clearway._native import (
    BodyField,
    Cancel,
    Controller,
    Map,
    Picture,
    Plan,
    Planner,
    SignedField,
    SpeedMask,
    Trajectory,
    read_queries,
    settings_table,
)
from clearway.cluster import sweep
from clearway.errors import (
    CancelledError,
    Error,
    FileError,
    GoalBlockedError,
    GoalOutsideMapError,
    InputError,
    MissingFileError,
    NoPathError,
    NotFoundError,
    PlanError,
    StartBlockedError,
    StartOutsideMapError,
    TimeLimitError,
)
from clearway.keywords import ControllerSettings, Limits, Settings
from clearway.results import Bottleneck, Command, Nav2Report, States, Verdict

__version__: str = _VERSION

__all__ = [
    "BodyField",
    "Bottleneck",
    "Cancel",
    "CancelledError",
    "Command",
    "Controller",
    "ControllerSettings",
    "Error",
    "FileError",
    "GoalBlockedError",
    "GoalOutsideMapError",
    "InputError",
    "Limits",
    "Map",
    "MissingFileError",
    "Nav2Report",
    "NoPathError",
    "NotFoundError",
    "Picture",
    "Plan",
    "PlanError",
    "Planner",
    "Settings",
    "SignedField",
    "SpeedMask",
    "StartBlockedError",
    "StartOutsideMapError",
    "States",
    "TimeLimitError",
    "Trajectory",
    "Verdict",
    "read_queries",
    "settings_table",
    "sweep",
]
