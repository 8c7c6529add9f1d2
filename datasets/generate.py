"""Draw the bundled maps and their queries: `python datasets/generate.py`.

Needs NumPy, SciPy and Pillow. Every map is seeded, so a second run writes the same files.
"""

import math
import random
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

RESOLUTION = 0.05
OBSTACLE, UNKNOWN, FREE = 0, 205, 254
QUERIES = 100
RADIUS = 0.22
FOLDER = Path(__file__).parent


class Floor:
    """A map being drawn, in metres. It starts unknown, with a border around the given size."""

    def __init__(self, width: float, height: float, border: float) -> None:
        self.border = border
        self.image = Image.new("L", self.cell(width + border, height + border), UNKNOWN)
        self.pen = ImageDraw.Draw(self.image)
        self.room(0, 0, width, height)

    def cell(self, x: float, y: float) -> tuple[int, int]:
        return round((x + self.border) / RESOLUTION), round((y + self.border) / RESOLUTION)

    def box(self, x: float, y: float, width: float, height: float, grey: int = OBSTACLE) -> None:
        right, top = self.cell(x + width, y + height)
        self.pen.rectangle([self.cell(x, y), (right - 1, top - 1)], grey)

    def room(self, x: float, y: float, width: float, height: float) -> None:
        """Floor, with a wall around it."""
        self.box(x - 0.2, y - 0.2, width + 0.4, height + 0.4)
        self.box(x, y, width, height, FREE)

    def crate(self, x: float, y: float, width: float, height: float, yaw: float = 0) -> None:
        """A box about (x, y) as a laser sees it: an outline, with unknown inside."""
        cos, sin = math.cos(yaw), math.sin(yaw)
        offsets = [(a * width / 2, b * height / 2) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        corners = [self.cell(x + cos * a - sin * b, y + sin * a + cos * b) for a, b in offsets]
        self.pen.polygon(corners, UNKNOWN, OBSTACLE, width=2)

    def disc(self, x: float, y: float, radius: float) -> None:
        self.pen.circle(self.cell(x, y), radius / RESOLUTION, OBSTACLE)

    def save(self, name: str, rng: random.Random) -> None:
        upright = self.image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        upright.save(FOLDER / f"{name}.png", optimize=True)
        (FOLDER / f"{name}.yaml").write_text(
            f"image: {name}.png\nmode: trinary\nresolution: {RESOLUTION}\n"
            f"origin: [{-self.border}, {-self.border}, 0]\n"
            "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
        )
        (FOLDER / f"{name}.queries.csv").write_text(self.queries(rng))

    def queries(self, rng: random.Random) -> str:
        """Ends at least 5 m apart, in the largest region where the robot has room to spare."""
        # Distances between cell centres overstate the gap to a cell's square by under a cell.
        gap = (ndimage.distance_transform_edt(np.asarray(self.image) == FREE) - 1) * RESOLUTION
        regions, _ = ndimage.label(gap > RADIUS + RESOLUTION)
        largest = np.bincount(regions[regions > 0]).argmax()
        cells = np.argwhere((regions == largest) & (gap > RADIUS + 0.15))
        places = (cells[:, ::-1] + 0.5) * RESOLUTION - self.border
        rows = ["id,start_x,start_y,goal_x,goal_y"]
        while len(rows) <= QUERIES:
            start, goal = (places[rng.randrange(len(places))] for _ in range(2))
            if math.dist(start, goal) >= 5:
                rows.append(f"{len(rows) - 1}," + ",".join(f"{v:.3f}" for v in (*start, *goal)))
        return "\n".join(rows) + "\n"


def rack(floor: Floor, rng: random.Random, x: float, y: float, bays: int) -> None:
    """Two rows of pallet bays back to back, between uprights. Some places are empty."""
    floor.box(x - 0.05, y, 0.1, bays * 2)
    for bay in range(bays + 1):
        floor.box(x - 1, y + bay * 2 - 0.05, 2, 0.1)
    for side in (-1, 1):
        for place in range(bays * 2):
            if rng.random() < 0.88:
                across = x + side * rng.uniform(0.5, 0.6)
                floor.crate(across, y + 0.5 + place, 0.9, 0.75, rng.gauss(0, 0.02))


def warehouse(rng: random.Random) -> Floor:
    """Racks and aisles, with a staging area at the docks, a packing line and two offices."""
    floor = Floor(34, 21, border=1.2)
    for x in (7.5, 11.7, 15.9, 20.1, 24.3, 28.5):
        rack(floor, rng, x, 6.5, bays=3)
        rack(floor, rng, x, 14.9, bays=2)
    for dock in (5.5, 11.5, 17.5, 23.5):
        floor.box(dock - 1.7, -1.0, 3.4, 0.8)
        floor.box(dock - 1.5, -0.8, 3.0, 0.8, FREE)
        for across, along in ((-0.7, 1.7), (0.7, 1.7), (-0.7, 2.9), (0.7, 2.9)):
            if rng.random() < 0.8:
                floor.crate(dock + across, along, 1.2, 0.8, rng.gauss(0, 0.07))
    for x in (8.5, 14.5, 20.5, 26.5):
        floor.box(x - 0.2, 4.3, 0.4, 0.4)
    for y in (11.6, 16.4):
        floor.room(0, y, 4, 4.6)
        floor.box(4, y + 0.6, 0.2, 1.0, FREE)
        floor.crate(1.3, y + 3.3, 1.8, 0.8)
        floor.disc(1.3, y + 2.4, 0.22)
    floor.crate(32.4, 7.0, 0.8, 10.0)
    floor.crate(30.6, 2.4, 2.8, 0.8)
    for y in (14.0, 16.2, 18.4):
        floor.crate(33.4, y, 1.0, 1.6)
    for y in (5.0, 6.4, 7.8, 9.2):
        floor.crate(0.3, y, 0.5, 0.7)
    for x, y in ((3.6, 8.2), (4.2, 7.9), (4.1, 8.6)):
        floor.disc(x, y, 0.29)
    floor.crate(13.3, 13.7, 1.2, 0.8, 0.5)
    floor.crate(22.6, 9.4, 0.8, 1.2, 0.1)
    return floor


def maze(rng: random.Random) -> Floor:
    """Corridors 1.3 m wide with a few loops. One opening in four narrows to 0.7 m."""
    rooms, pitch = 20, 1.5
    floor = Floor(rooms * pitch - 0.2, rooms * pitch - 0.2, border=0.2)
    for col, row in np.ndindex(rooms, rooms):
        floor.room(col * pitch, row * pitch, pitch - 0.2, pitch - 0.2)

    def join(a: tuple[int, int], b: tuple[int, int]) -> None:
        opening = 0.7 if rng.random() < 0.25 else 1.3
        x, y = ((p + q) / 2 * pitch + 0.65 for p, q in zip(a, b, strict=True))
        width, height = (0.2, opening) if a[1] == b[1] else (opening, 0.2)
        floor.box(x - width / 2, y - height / 2, width, height, FREE)

    trail, unvisited = [(0, 0)], set(np.ndindex(rooms, rooms)) - {(0, 0)}
    while trail:
        col, row = trail[-1]
        around = [(col + 1, row), (col - 1, row), (col, row + 1), (col, row - 1)]
        if fresh := [room for room in around if room in unvisited]:
            trail.append(rng.choice(fresh))
            unvisited.remove(trail[-1])
            join(trail[-2], trail[-1])
        else:
            trail.pop()
    for _ in range(rooms):
        col, row = rng.randrange(rooms - 1), rng.randrange(rooms - 1)
        join((col, row), rng.choice([(col + 1, row), (col, row + 1)]))
    return floor


def open_field(rng: random.Random) -> Floor:
    """A fenced field with scattered trees and sheds."""
    floor = Floor(49.6, 49.6, border=0.2)
    placed: list[tuple[float, float]] = []
    while len(placed) < 70:
        x, y = rng.uniform(2.5, 47), rng.uniform(2.5, 47)
        if all(math.dist((x, y), other) > 4 for other in placed):
            placed.append((x, y))
            if rng.random() < 0.65:
                floor.disc(x, y, rng.uniform(0.2, 0.9))
            else:
                floor.crate(x, y, rng.uniform(1.5, 3), rng.uniform(1, 2), rng.uniform(0, math.pi))
    return floor


def workshop(_: random.Random) -> Floor:
    """Doors and bays 0.9 m wide, for a 1.2 x 0.6 m forklift whose bounding circle is 1.9 m."""
    floor = Floor(14, 8, border=0.4)
    for x, door in ((3.6, 5.6), (9.0, 1.2)):
        floor.box(x, 0, 0.2, 8)
        floor.box(x, door, 0.2, 0.9, FREE)
    floor.crate(0.5, 5.8, 0.9, 3.2)
    floor.crate(2.7, 3.2, 1.2, 0.8, 0.15)
    floor.crate(6.0, 7.5, 3.4, 0.9)
    floor.crate(5.0, 3.9, 2.3, 1.9)
    floor.crate(8.2, 4.6, 1.5, 3.0)
    floor.crate(4.8, 0.7, 1.8, 1.2)
    floor.disc(8.4, 0.5, 0.3)
    for x in (9.2, 10.3, 11.4, 12.5, 13.6):
        floor.box(x, 6.2, 0.2, 1.8)
    for x in (9.85, 10.95, 13.15):
        floor.crate(x, 7.2, 0.7, 1.2)
    floor.crate(10.4, 3.7, 1.2, 0.8, -0.3)
    floor.crate(13.4, 1.6, 1.0, 2.6)
    return floor


if __name__ == "__main__":
    for seed, draw in enumerate((warehouse, maze, open_field, workshop), start=1):
        generator = random.Random(seed)
        draw(generator).save(draw.__name__.replace("_", "-"), generator)
