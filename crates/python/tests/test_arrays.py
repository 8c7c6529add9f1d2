"""Maps and fields from arrays as users hold them."""

import gc
import re

import numpy as np
import pytest
from scipy import ndimage

import clearway


def unaligned(array):
    return np.frombuffer(b"\0" + array.astype(float).tobytes(), offset=1).reshape(array.shape)


FORMS = {
    "fortran": np.asfortranarray,
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "unaligned": unaligned,
    "list": lambda array: array.tolist(),
    **{
        dtype: lambda array, dtype=dtype: array.astype(dtype)
        for dtype in ["i2", "i8", ">i4", "f2", "f4", ">f8", "O"]
    },
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_layout_or_dtype_gives_the_same_result(form, costs, room, planner):
    assert clearway.Map.from_costs(form(costs), 0.05) == room
    assert clearway.Map.from_occupancy(form(np.where(costs, 100, 0)), 0.05) == room
    points, field = np.array([[1, 1], [4, 5], [6, 5], [9, 1]]), clearway.SignedField(room)
    assert np.array_equal(field.distance(form(points)), field.distance(points))
    assert planner.check(form(points)) == planner.check(points)
    assert (
        planner.plan(form(points)[0], form(points)[3]).length == planner.plan(*points[::3]).length
    )


def test_true_is_an_obstacle_and_a_grid_of_ones_is_not_guessed_at(costs, room):
    for make in clearway.Map.from_costs, clearway.Map.from_occupancy:
        assert make(costs > 0, 0.05) == room
        with pytest.raises(clearway.InputError, match="give booleans"):
            make((costs > 0).astype(int), 0.05)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda p: clearway.Map.from_costs(np.zeros((4, 5, 3)), 1),
            "costs has the shape (4, 5, 3)",
        ),
        (lambda p: clearway.Map.from_costs(np.zeros((0, 5)), 1), "5 x 0 cells"),
        (lambda p: clearway.Map.from_costs([[0, 256]], 1), "costs[0, 1] is 256"),
        (lambda p: clearway.Map.from_costs([[0, np.nan]], 1), "costs[0, 1] is nan"),
        (lambda p: clearway.Map.from_costs([[0], [0, 0]], 1), "rows of one length"),
        (lambda p: clearway.Map.from_costs([["0"]], 1), "dtype"),
        (lambda p: clearway.Map.from_costs(np.ma.masked_equal([[0, 9]], 9), 1), "masked"),
        (lambda p: clearway.Map.from_costs([[0]], -1), "the resolution is -1"),
        (lambda p: clearway.Map.from_occupancy([[0.65]], 1), "occupancy[0, 0] is 0.65"),
        (lambda p: clearway.Map.from_occupancy(np.uint8([[255]]), 1), "from -1 to 100"),
        (lambda p: clearway.SignedField(p.map).distance(np.zeros((2, 9))), "shape (2, 9)"),
        (lambda p: clearway.BodyField([[0, 0], [1, 0], [0, 1]], reach=np.nan), "reach is NaN"),
        (lambda p: p.plan(np.zeros((1, 2)), (1, 1)), "start has the shape (1, 2)"),
        (lambda p: p.plan((1, 1), (1, np.nan)), "goal is (1, nan)"),
        (lambda p: p.plan((1, 1), None), "goal is None"),
        (lambda p: p.plan((1, 1), (2, 2), via=(3, 3)), "via[0] is 3"),
        (lambda p: p.plan_batch(np.ones((3, 4)), np.ones((3, 2))), "starts has the shape (3, 4)"),
        (lambda p: p.plan_batch(np.ones((3, 2)), np.ones((2, 2))), "3 starts but 2 goals"),
        (lambda p: p.plan_batch([(1, 1)], [(2, 2)], threads=0), "threads is 0"),
        (lambda p: p.check(np.array([[1, 1], [np.inf, 1]])), "path[1, 0] is inf"),
        (lambda p: p.smooth([]), "no poses"),
        (lambda p: p.set_patch(-1, 0, [[254]]), "row -1"),
        (lambda p: p.set_patch(119, 0, [[254], [254]]), "120 rows"),
        (lambda p: p.set_cells([[1, 1.5]], 254), "cells[0, 1] is 1.5"),
        (lambda p: p.set_cells([[1, 1]], [254, 0]), "costs has the shape (2,)"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(planner, room, call, words):
    with pytest.raises(clearway.InputError, match=re.escape(words)):
        call(planner)
    assert planner.map == room


def test_arrays_are_read_only_and_outlive_their_owners(costs):
    planner = clearway.Planner(clearway.Map.from_costs(costs, 0.05), radius=0.2)
    cells, path = planner.map.costs, planner.plan((1, 1, 0), (9, 1, 0)).path
    planner.set_patch(0, 0, np.full((120, 200), 254))
    del planner
    gc.collect()
    assert np.array_equal(cells, costs)
    assert path[-1].tolist() == [9, 1, 0]
    for array in cells, path:
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True


def test_a_map_knows_where_its_cells_are(costs):
    turned = clearway.Map.from_costs(costs, 0.05, (10, 20, np.pi / 2))
    assert turned.extent == pytest.approx((4, 10, 20, 30))
    assert turned.cell_center(0, 2) == pytest.approx((9.975, 20.125))
    assert turned.cell_containing(9.975, 20.125) == (0, 2)
    assert turned.cell_containing(11, 21) is None


def test_the_signed_field_matches_scipy(warehouse):
    field = clearway.SignedField(warehouse)
    left, right, bottom, top = warehouse.extent
    points = np.random.default_rng(0).uniform((left, bottom), (right, top), (300, 200, 2))
    corners = np.moveaxis((points - (left, bottom)) / warehouse.resolution, -1, 0)[::-1]
    expected = ndimage.map_coordinates(field.values, corners, order=1, output=float)
    np.testing.assert_allclose(field.distance(points), expected, atol=1e-9)
    assert field.gradient(points).shape == points.shape


def test_fields_give_known_distances_and_directions(room):
    field = clearway.SignedField(room)
    assert isinstance(field.distance((4, 2)), float)
    assert field.distance([(4, 2), (5.1, 2), (-1, 3)]) == pytest.approx([1, -0.1, -1], abs=1e-6)
    assert field.gradient((4, 2)) == pytest.approx([-1, 0], abs=1e-5)
    assert np.isnan(field.distance((np.nan, 1)))
    assert field.distance([]).shape == (0,)
    distances, gradients = field.in_robot_frame((4, 1, np.pi / 2), [(1, 0)])
    assert [*distances, *gradients[0]] == pytest.approx([1, 0, 1], abs=1e-5)

    body = clearway.BodyField([(0.5, 0.2), (-0.5, 0.2), (-0.5, -0.2), (0.5, -0.2)])
    assert body.distance([(0, 0.5), (0, 0.1)]) == pytest.approx([0.3, -0.1], abs=body.error)
    assert body.gradient((0, 0.5)) == pytest.approx([0, 1], abs=1e-4)
