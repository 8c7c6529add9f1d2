"""An exception for each way to fail. Every message says where and why, and what to try."""

from clearway.results import Bottleneck


class Error(Exception):
    """Any failure of clearway's."""


class InputError(Error, ValueError):
    """An argument has the wrong shape, is not finite or is out of range."""


class FileError(Error, OSError):
    """A file cannot be read or written, or does not hold what it should."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class PlanError(Error):
    """A sound query has no plan."""

    status: str
    """The status in the command line's result records."""
    nav2_code: int
    """The error code of Nav2's ComputePathToPose action."""


class StartOutsideMapError(PlanError):
    """The start is not on the map."""

    status = "start_outside_map"


class GoalOutsideMapError(PlanError):
    """The goal, or a via point, is not on the map."""

    status = "goal_outside_map"


class StartBlockedError(PlanError):
    """The robot cannot stand at the start, nor be led out from it."""

    status = "start_blocked"


class GoalBlockedError(PlanError):
    """The robot cannot stand at the goal, or at a via point."""

    status = "goal_blocked"


class NoPathError(PlanError):
    """No passage that the robot fits through leads to the goal."""

    status = "no_path"
    bottleneck: Bottleneck | None
    """Where the way is shut, if it would open for a narrower robot."""


class NotFoundError(NoPathError):
    """There may be a way to the goal, but the search gave up or the proof failed."""

    status = "not_found"


class TimeLimitError(PlanError):
    """The time limit passed before any path was found."""

    status = "timeout"


class CancelledError(PlanError):
    """The call's Cancel handle was used."""

    status = "cancelled"


_KINDS: list[type[PlanError]] = [*PlanError.__subclasses__(), NotFoundError]
_BY_STATUS = {kind.status: kind for kind in _KINDS}


def _plan_error(
    status: str,
    nav2_code: int,
    message: str,
    bottleneck: tuple[tuple[float, float], float, float] | None,
) -> PlanError:
    error = _BY_STATUS.get(status, PlanError)(message)
    error.status, error.nav2_code = status, nav2_code
    if isinstance(error, NoPathError):
        error.bottleneck = Bottleneck(*bottleneck) if bottleneck else None
    return error
