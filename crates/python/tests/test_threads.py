"""The GIL, Ctrl-C, cancelling and forking."""

import _thread
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import clearway

# Left alone, each of these takes many minutes: a call that cannot be stopped hangs its test.
CROSSINGS = [(1, 1), (49, 1)] * 5000
LONG_CALLS = {
    "plan": lambda planner, **keys: planner.plan((49, 1), (1, 1), via=CROSSINGS[:900], **keys),
    "smooth": lambda planner, **keys: planner.smooth(CROSSINGS, **keys),
    "batch": lambda planner, **keys: planner.plan_batch(CROSSINGS, CROSSINGS[::-1], **keys),
}


@pytest.fixture(scope="module")
def slow():
    costs = np.zeros((1000, 1000), bool)
    costs[:950, 500] = True
    return clearway.Planner(clearway.Map.from_costs(costs, 0.05), radius=0.2, planner="theta")


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_stops_a_long_call_and_the_planner_lives_on(slow, call):
    # A job in the background starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can only run if the call has released the GIL.
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        call(slow)
    signal.signal(signal.SIGINT, before)
    assert slow.plan((1, 1), (2, 2)).status == "ok"


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_another_thread_can_cancel(slow, call):
    cancel = clearway.Cancel()
    threading.Timer(0.1, cancel.cancel).start()
    with pytest.raises(clearway.CancelledError):
        call(slow, cancel=cancel)
    assert cancel.is_cancelled


def test_plans_and_updates_may_overlap(planner):
    def plan_on(cost):
        planner.set_patch(40, 50, np.full((20, 20), cost))
        return planner.plan((1, 1), (9, 1)).length

    expected = {plan_on(0), plan_on(254)}
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(plan_on, [0, 254] * 100)) <= expected


def lengths(planner, starts, goals):
    return [plan.length for plan in planner.plan_batch(starts, goals)]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_has_threads_of_its_own(warehouse, ends):
    planner = clearway.Planner(warehouse, radius=0.22)
    expected = lengths(planner, *ends)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(lengths, (planner, *ends)).get(timeout=120) == expected
