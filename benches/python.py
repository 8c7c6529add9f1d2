"""What going through Python costs, beside the command line and SciPy, in one run.

    cargo build --release -p clearway-cli && pip install . scipy
    python benches/python.py [MAP.yaml ...]

Each map's queries are in MAP.queries.csv. The robot is a disc of 0.22 m. The two sides of each
figure take turns, and each keeps its best time.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

import clearway

ROOT = Path(__file__).parents[1]
RADIUS = 0.22
BATCH = 5000
POINTS = 1_000_000

Times = NDArray[np.float64]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """The time of a call, with that of freeing its result."""
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def best(rounds: int, *sides: Callable[[], float | list[float]]) -> list[Times]:
    turns = [[side() for side in sides] for _ in range(rounds)]
    return [np.min(times, axis=0) for times in zip(*turns, strict=True)]


class Bench:
    def __init__(self, binary: Path, path: Path, scratch: Path, rounds: int) -> None:
        self.binary, self.path, self.scratch, self.rounds = binary, path, scratch, rounds
        self.map = clearway.Map.open(path)
        self.planner = clearway.Planner(self.map, radius=RADIUS)
        self.queries = path.with_suffix(".queries.csv")

    def command_line(self, queries: Path, out: Path, *options: str) -> float:
        """Seconds of a batch, without starting, loading or preparing."""
        command = [self.binary, "batch", self.path, queries, "--out", out, f"--radius={RADIUS}"]
        summary = subprocess.check_output([*map(str, command), "--format=json", *options])
        return float(json.loads(summary)["run_ms"]) / 1e3

    def one_plan(self) -> str:
        _, starts, goals = clearway.read_queries(self.queries)

        def plan(start: tuple[float, ...], goal: tuple[float, ...]) -> Times:
            return self.planner.plan(start, goal).path

        def in_python() -> list[float]:
            return [seconds(plan, *ends) for ends in zip(starts, goals, strict=True)]

        def in_rust() -> list[float]:
            out = self.scratch / "times.csv"
            self.command_line(self.queries, out, "--threads=1")
            rows = csv.DictReader(out.read_text().splitlines())
            return [float(row["time_ms"]) / 1e3 for row in rows]

        python, rust = (1e6 * times.mean() for times in best(3 * self.rounds, in_python, in_rust))
        return f"a plan: {python:.1f} µs, Rust {rust:.1f} µs; {python - rust:+.1f} µs"

    def batch(self) -> str:
        header, *rows = self.queries.read_text().splitlines()
        queries = self.scratch / "queries.csv"
        queries.write_text("\n".join([header, *(rows[i % len(rows)] for i in range(BATCH))]))
        starts, goals = map(np.array, clearway.read_queries(queries)[1:])
        python, paths, figures = best(
            self.rounds,
            lambda: seconds(self.planner.plan_batch, starts, goals),
            lambda: self.command_line(queries, self.scratch / "paths.jsonl"),
            lambda: self.command_line(queries, self.scratch / "figures.csv"),
        )
        return (
            f"{BATCH} queries: {1e3 * python:.0f} ms; {python / paths:.2f} of the command line's "
            f"time, or {python / figures:.2f} where that writes no paths"
        )

    def field(self) -> str:
        field, (left, right, bottom, top) = clearway.SignedField(self.map), self.map.extent
        points = np.random.default_rng(0).uniform((left, bottom), (right, top), (POINTS, 2))
        # SciPy is given its coordinates ready made, in cells.
        cells = np.ascontiguousarray(((points - (left, bottom)) / self.map.resolution).T[::-1])

        def in_scipy() -> Times:
            return np.asarray(ndimage.map_coordinates(field.values, cells, order=1))

        np.testing.assert_allclose(field.distance(points), in_scipy(), atol=1e-4)
        ours, scipy = best(
            3 * self.rounds, lambda: seconds(field.distance, points), lambda: seconds(in_scipy)
        )
        return (
            f"a million field queries: {1e3 * ours:.2f} ms, map_coordinates {1e3 * scipy:.1f} ms; "
            f"{scipy / ours:.1f} times as fast"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", nargs="*", type=Path, default=[ROOT / "datasets/warehouse.yaml"])
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/clearway")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    for path in arguments.maps:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(arguments.binary, path, Path(scratch), arguments.rounds)
            print(path.name, bench.one_plan(), bench.batch(), bench.field(), sep="\n  ")


if __name__ == "__main__":
    main()
