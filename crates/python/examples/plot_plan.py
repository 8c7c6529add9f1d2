"""Draws a plan over its distance field, and its speeds, with matplotlib.

From the repository's root: python crates/python/examples/plot_plan.py [FILE.png]
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import clearway

warehouse = clearway.Map.open("datasets/warehouse.yaml")
planner = clearway.Planner(warehouse, radius=0.22)
plan = planner.plan((1, 2, 0), (18, 9, 1.57))
states = clearway.Trajectory(planner, plan, speed=1.5).waypoints

left, right, bottom, top = warehouse.extent
grid = np.stack(np.meshgrid(np.linspace(left, right, 900), np.linspace(bottom, top, 600)), axis=-1)
distances = np.ma.masked_less_equal(clearway.SignedField(warehouse).distance(grid), 0)

figure, (floor, speeds) = plt.subplots(
    2, 1, figsize=(9, 7.5), height_ratios=(3, 1), layout="constrained"
)
colors = plt.colormaps["Blues"].with_extremes(bad="0.2")
image = floor.imshow(distances, origin="lower", extent=warehouse.extent, cmap=colors, vmax=4)
figure.colorbar(image, label="distance to obstacles (m)", shrink=0.8)
floor.plot(plan.path[:, 0], plan.path[:, 1], color="tab:orange", linewidth=2.5, label="path")
floor.plot(*plan.tightest, "o", color="tab:red", label=f"tightest, {plan.min_clearance:.2f} m")
floor.set(xlabel="x (m)", ylabel="y (m)", title=f"{plan.length:.1f} m through the warehouse")
floor.legend(loc="upper right")
speeds.plot(states.times, states.speeds, color="tab:orange")
speeds.set(xlabel="time (s)", ylabel="speed (m/s)")

if len(sys.argv) > 1:
    figure.savefig(sys.argv[1], dpi=110)
else:
    plt.show()
