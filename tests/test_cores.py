import threading
import time

import pytest

from models import cores
from models.cancellation import CancellationToken, Cancelled, cancellation_point
from models.cores import map_on_cores

needs_two_cores = pytest.mark.skipif(cores.CORES < 2, reason="There is only one core.")


@needs_two_cores
def test_items_run_side_by_side_and_keep_their_order():
    meeting = threading.Barrier(2, timeout=30)

    def square(number):
        meeting.wait()
        return number**2

    assert map_on_cores(square, [1, 2]) == [1, 4]


def test_the_error_is_the_first_failing_items_however_slow_it_is():
    def fail(number):
        time.sleep(0.1 * (number == 0))
        raise ValueError(number)

    with pytest.raises(ValueError, match="0"):
        map_on_cores(fail, range(50))


@needs_two_cores
def test_cancelling_the_caller_stops_its_helper():
    token, caller = CancellationToken(), threading.get_ident()
    helping, stopped = threading.Event(), threading.Event()

    def work(_):
        if threading.get_ident() == caller:
            token.cancelled = helping.wait(30)
            return
        helping.set()
        try:
            for _ in range(3000):
                time.sleep(0.01)
                cancellation_point()
        except Cancelled:
            stopped.set()
            raise

    with pytest.raises(Cancelled):
        token.run(lambda: map_on_cores(work, [0, 1]))
    assert stopped.wait(30)


def test_with_every_core_in_use_a_call_works_alone(monkeypatch):
    monkeypatch.setattr(cores, "_busy", set(range(cores.CORES)))
    threads = map_on_cores(lambda _: time.sleep(0.01) or threading.get_ident(), range(5))
    assert set(threads) == {threading.get_ident()}
