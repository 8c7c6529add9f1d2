from pathlib import Path

import numpy as np
import pytest

import clearway

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def warehouse():
    return clearway.Map.open(ROOT / "datasets/warehouse.yaml")


@pytest.fixture(scope="session")
def ends():
    """The starts and goals of the warehouse's queries."""
    return clearway.read_queries(ROOT / "datasets/warehouse.queries.csv")[1:]


@pytest.fixture
def costs():
    """A room of 10 x 6 m in cells of 0.05 m. A wall at x 5 to 5.2 reaches up to y 4."""
    costs = np.zeros((120, 200), np.uint8)
    costs[:80, 100:104] = 254
    return costs


@pytest.fixture
def room(costs):
    return clearway.Map.from_costs(costs, 0.05)


@pytest.fixture
def planner(room):
    return clearway.Planner(room, radius=0.2)
