"""Plain records that calls return."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Verdict:
    """The verdict on a path. It is true if the path is clear."""

    is_clear: bool
    """Whether the whole motion is proved to keep the margin from every obstacle."""
    min_clearance: float
    """A proved lower bound on the clearance between body and obstacles."""
    tightest: tuple[float, float]
    """Where the robot's origin is when the clearance is least."""
    length: float
    """The distance that the robot's origin travels."""
    is_drivable: bool = True
    """Whether the robot's drive can make every move."""
    in_the_open: bool = False
    """Whether no obstacle is near enough to measure, so that `min_clearance` is only a limit."""

    def __bool__(self) -> bool:
        return self.is_clear


@dataclass(frozen=True)
class Bottleneck:
    """The narrowest place on the widest way to somewhere that the robot cannot reach."""

    at: tuple[float, float]
    """Its middle."""
    width: float
    """The distance between the obstacles on its two sides."""
    robot_width: float
    """The robot's width with its margin on both sides. A polygon may need more to turn."""


@dataclass(frozen=True)
class Nav2Report:
    """What became of Nav2's parameters. It prints as one line an entry, the weightiest first."""

    notices: list[str]
    """What to look into."""
    taken: list[str]
    """Each parameter that was used, and what it set."""
    ignored: list[str]
    """The parameters that were not."""
    limits: dict[str, float | None]
    """The defaults of trajectories and controllers. None is a limit that could not be read."""
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


class States(NamedTuple):
    """Moments of a trajectory, with a row for each in every array."""

    times: NDArray[np.float64]
    """Seconds from the start."""
    poses: NDArray[np.float64]
    """Rows of x, y and yaw."""
    speeds: NDArray[np.float64]
    """Metres a second, negative while a differential drive reverses."""
    turn_rates: NDArray[np.float64]
    """Radians a second, anticlockwise."""


class Command(NamedTuple):
    """What the robot should do for the next period."""

    velocity: tuple[float, float, float]
    """Forward, sideways and turn, in the robot's frame."""
    state: Literal["driving", "arrived", "stopping", "emergency"]
    """`stopping` brakes since no way on is safe; `emergency` brakes, but too late."""
