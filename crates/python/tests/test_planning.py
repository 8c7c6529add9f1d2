"""Plans, their failures, and changes to the map."""

import json
import pickle

import numpy as np
import pytest

import clearway

CART = [(0.5, 0.2), (-0.5, 0.2), (-0.5, -0.2), (0.5, -0.2)]


def test_a_plan_goes_round_the_wall_between_exact_ends(planner):
    plan = planner.plan((1, 1, 0.5), (9, 1, -1))
    assert plan.status == "ok"
    assert plan.path[[0, -1]].tolist() == [[1, 1, 0.5], [9, 1, -1]]
    assert plan.path[:, 1].max() > 4.2
    assert plan.length == pytest.approx(np.hypot(*np.diff(plan.path[:, :2], axis=0).T).sum())
    assert planner.check(plan) == clearway.Verdict(
        True, plan.min_clearance, plan.tightest, plan.length
    )
    record = json.loads(plan.to_json("a"))
    assert (record["id"], record["path"]) == ("a", plan.path.tolist())
    assert record["stages_ms"] == plan.stages_ms
    assert record["expansions"] == plan.work["expansions"]


def test_via_points_tolerances_and_escapes(planner):
    path = planner.plan((1, 1), (4, 1), via=[(2, 5)]).path
    assert np.hypot(*(path[:, :2] - (2, 5)).T).min() < 1e-6
    near = planner.replace(goal_tolerance=0.5).plan((1, 1), (5.05, 1))
    assert (near.status, near.goal_offset) == ("near_goal", pytest.approx(0.25, abs=0.06))
    escape = planner.plan((4.82, 1), (1, 1))
    assert escape.status == "escape"
    assert escape.escape_length > 0.01


def test_a_path_through_the_wall_is_false_until_it_is_smoothed(planner):
    assert not planner.check([(1, 1), (9, 1)])
    assert planner.check(planner.smooth([(1, 1), (9, 1)]))


def test_a_cart_passes_a_door_that_its_circle_does_not(costs):
    costs[:, 100:104] = 254
    costs[50:64, 100:104] = 0
    cart = clearway.Planner(clearway.Map.from_costs(costs, 0.05), footprint=np.array(CART))
    assert cart.check(cart.plan((1, 1, 0), (9, 1, 0)))
    assert not cart.check([(5.1, 2.85, np.pi / 2)])
    assert cart.plan((2, 2, 0), (2, 2, 1.5)).stops == [{"index": 0, "kind": "turn"}]
    with pytest.raises(clearway.NoPathError):
        cart.replace(radius=0.53).plan((1, 1), (9, 1))


@pytest.mark.parametrize(
    ("kind", "code", "settings", "start", "goal"),
    [
        (clearway.StartOutsideMapError, 203, {}, (-1, 1), (9, 1)),
        (clearway.GoalOutsideMapError, 204, {}, (1, 1), (99, 1)),
        (clearway.StartBlockedError, 205, {}, (5.1, 1), (9, 1)),
        (clearway.GoalBlockedError, 206, {}, (1, 1), (5.1, 1)),
        (clearway.TimeLimitError, 207, {"time_limit": 0}, (1, 1), (9, 1)),
        (clearway.NoPathError, 208, {"radius": 1.1}, (2, 2), (8, 2)),
    ],
)
def test_each_failure_has_its_exception(planner, kind, code, settings, start, goal):
    planner = planner.replace(**settings)
    with pytest.raises(kind) as raised:
        planner.plan(start, goal)
    for error in raised.value, pickle.loads(pickle.dumps(*planner.plan_batch([start], [goal]))):
        assert (type(error), error.nav2_code, str(error)) == (kind, code, str(raised.value))


def test_file_errors_name_the_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.yaml"):
        clearway.Map.open(tmp_path / "absent.yaml")
    (tmp_path / "bad.yaml").write_text("resolution: [")
    with pytest.raises(clearway.FileError, match=r"bad\.yaml"):
        clearway.Map.open(tmp_path / "bad.yaml")


def test_a_batch_equals_single_plans_on_any_threads(warehouse, ends):
    planner = clearway.Planner(warehouse, radius=0.22)
    singles = [planner.plan(*pair).path for pair in zip(*ends, strict=True)]
    for threads in None, 1, 3:
        batch = planner.plan_batch(*map(np.array, ends), threads=threads)
        assert all(np.array_equal(a.path, b) for a, b in zip(batch, singles, strict=True))
    assert planner.plan_batch([], []) == []


def test_every_kind_of_update_equals_a_fresh_planner(planner, costs, room):
    blocked = costs.copy()
    blocked[95:100, 100:104] = 254
    fresh = clearway.Planner(clearway.Map.from_costs(blocked, 0.05), radius=0.2)
    cells = np.argwhere(blocked != costs)
    for update in [
        lambda p: p.set_patch(95, 100, np.ones((5, 4), bool)),
        lambda p: p.set_cells(cells, 254),
        lambda p: p.add_points([*(cells[:, ::-1] + 0.5) * 0.05, (np.inf, 0)]),
        lambda p: p.set_map(fresh.map),
    ]:
        changed = planner.replace()
        update(changed)
        assert changed.map == fresh.map
        assert np.array_equal(changed.plan((1, 1), (9, 1)).path, fresh.plan((1, 1), (9, 1)).path)
    assert planner.map == room


def test_a_replan_keeps_the_path_until_it_is_blocked(planner):
    plan = planner.plan((1, 1), (9, 1))
    assert planner.replan(plan, plan.path[20], (9, 1)).is_kept
    planner.add_points([plan.path[60, :2]])
    assert not planner.check(plan)
    assert planner.check(planner.replan(plan, plan.path[20], (9, 1)))


def test_a_scan_is_cleared_and_the_wall_that_it_saw_stays(planner, room):
    scan = [(3, 3), (5.1, 2), (7, 1)]
    planner.add_points(scan)
    planner.remove_points(scan[:2])
    assert (planner.map.costs != room.costs).sum() == 1
    planner.clear_points()
    assert planner.map == room


def test_no_path_says_where_the_way_is_shut(room):
    wide = clearway.Planner(room, radius=1.1)
    with pytest.raises(clearway.NoPathError, match=r"narrows to 2\.000 m") as raised:
        wide.plan((2, 2), (8, 2))
    bottleneck = pickle.loads(pickle.dumps(raised.value)).bottleneck
    assert bottleneck.at == pytest.approx((5.1, 5), abs=0.11)
    assert (bottleneck.width, bottleneck.robot_width) == pytest.approx((2, 2.2))
    floor = wide.reachable((2, 2))
    assert floor[room.cell_containing(3, 4)]
    assert not floor[room.cell_containing(8, 2)]


def test_the_lethal_threshold_holds_through_pickles_and_rolling(costs):
    grey = clearway.Map.from_occupancy(np.where(costs, 90, 0), 0.05)
    strict = clearway.Planner(
        pickle.loads(pickle.dumps(grey)), radius=0.2, lethal_cost_threshold=65
    )
    assert np.array_equal(strict.map.costs, costs)
    strict.set_map(clearway.Map.from_occupancy(np.zeros((60, 60)), 0.05))
    strict.roll_to((4.5, 3.5), grey)
    assert np.array_equal(strict.map.costs, costs[40:100, 60:120])

    costmap = pickle.loads(pickle.dumps(clearway.Map.from_costs(grey.costs, 0.05)))
    assert clearway.Planner(costmap, **strict.settings).map == grey


def test_a_rolling_window_reads_what_comes_into_view(costs, room):
    window = clearway.Planner(clearway.Map.from_costs(costs[:60, :60], 0.05), radius=0.2)
    window.roll_to((4.5, 3.5), room)
    assert window.map.origin == pytest.approx((3, 2, 0))
    assert np.array_equal(window.map.costs, costs[40:100, 60:120])
    window.roll_to((5, 3.5))
    assert (window.map.costs[:, -10:] == 255).all()


@pytest.mark.parametrize("robot", [{"radius": 0.1 + 0.2}, {"footprint": CART, "drive": "omni"}])
def test_pickles_keep_updates_settings_and_every_digit(room, robot):
    planner = clearway.Planner(room, margin=0.01, spacing=0.1 / 3, **robot)
    planner.add_points([(3, 3)])
    plan = planner.plan((1, 1), (9, 1))
    copied_map, copied_planner, copied_plan = pickle.loads(pickle.dumps((room, planner, plan)))
    assert copied_map == room != copied_planner.map == planner.map
    assert copied_planner.settings == planner.settings
    assert copied_plan.to_json() == plan.to_json()
    assert np.array_equal(copied_planner.plan((1, 1), (9, 1)).path, plan.path)


def test_a_movingai_map_needs_no_robot_even_when_pickled(tmp_path):
    (tmp_path / "a.map").write_text("type octile\nheight 2\nwidth 3\nmap\n...\n.@.\n")
    copy = pickle.loads(pickle.dumps(clearway.Map.open(tmp_path / "a.map")))
    assert clearway.Planner(copy).settings["radius"] == 0


def test_pictures(planner, room, tmp_path):
    plan = planner.plan((1, 1), (9, 1))
    assert room._repr_png_()[:4] == plan._repr_png_()[:4] == b"\x89PNG"
    planner.picture(plan).save(tmp_path / "plan.svg")
    assert f"{plan.length:.2f} m" in (tmp_path / "plan.svg").read_text()
    with pytest.raises(clearway.InputError, match=r"\.png or \.svg"):
        room.picture().save(tmp_path / "map.gif")
