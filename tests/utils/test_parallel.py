import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import count, islice

import pytest
from threadpoolctl import threadpool_info

from facegrove._utils.parallel import allow_threads, job_map, single_threaded_blas, thread_count, thread_map
from facegrove.errors import FacegroveError


@pytest.mark.parametrize("n_jobs", [None, 3])
def test_jobs_come_back_in_order_and_share_the_very_object(n_jobs):
    shared = object()
    results = job_map(lambda given, item: (given, item), range(40), shared, n_jobs)
    assert list(results) == [(shared, item) for item in range(40)]


def test_items_are_taken_only_a_little_ahead():
    items = count()
    assert list(islice(job_map(pow, items, 2, 2), 3)) == [1, 2, 4]
    assert next(items) < 20


def test_a_job_s_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(job_map(divmod, [1, 0, 2], 6, 2))


def test_maps_within_maps_finish_and_reuse_their_threads():
    def nested(number):
        return sum(thread_map(abs, range(number), 2))

    before = threading.active_count()
    for _ in range(20):
        assert list(thread_map(nested, [3, 4, 5], 2)) == [3, 6, 10]
    assert threading.active_count() <= before + 6


def test_an_interruption_while_a_thread_starts_lets_the_process_end():
    script = """
import threading
from facegrove._utils.parallel import thread_map
start = threading.Thread.start
def interrupted(thread):
    start(thread)
    raise KeyboardInterrupt
threading.Thread.start = interrupted
try:
    list(thread_map(abs, [1, 2], 2))
except KeyboardInterrupt:
    print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60).strip() == "stopped"


def test_ctrl_c_at_any_moment_is_a_plain_interruption():
    script = """
import itertools, signal, sys, time
from facegrove._utils.parallel import ahead, thread_map
signal.signal(signal.SIGINT, signal.default_int_handler)
def slowly():
    while True:
        time.sleep(0.0002)
        yield 1
for moment, maps in itertools.product(range(300), (True, False)):
    returns = itertools.count()
    def press(frame, event, argument):
        if event == "c_return" and next(returns) == moment:
            signal.raise_signal(signal.SIGINT)
    results = thread_map(time.sleep, itertools.repeat(0.0002), 2) if maps else ahead(slowly(), 3, 2)
    try:
        sys.setprofile(press)
        list(itertools.islice(results, 1000))
        sys.exit("Ctrl-C was lost")
    except KeyboardInterrupt:
        sys.setprofile(None)
        results.close()
print("stopped")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60).strip() == "stopped"


def test_a_closed_map_leaves_no_task_running():
    started, finished = [], []

    def task(number):
        started.append(number)
        threading.Event().wait(0.01)
        finished.append(number)

    results = thread_map(task, count(), 2)
    next(results)
    results.close()
    assert sorted(started) == sorted(finished)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_starts_threads_of_its_own():
    def total():
        assert sum(thread_map(abs, range(50), 2)) == 1225

    total()
    child = multiprocessing.get_context("fork").Process(target=total, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_no_jobs_at_all_is_refused():
    with pytest.raises(FacegroveError, match="cannot be 0"):
        thread_count(0)


def test_an_allowance_overrules_n_jobs_and_is_not_multiplied_by_nesting():
    together = threading.Barrier(3, timeout=30)

    def nested(_):
        together.wait()
        return thread_count(8)

    def allowed():
        allow_threads(3)
        return thread_count(-1), list(thread_map(nested, range(3), 1))

    assert copy_context().run(allowed) == (3, [1, 1, 1])
    assert thread_count(8) == 8


def test_local_jobs_load_neither_joblib_nor_dask():
    script = (
        "import sys; from facegrove._utils.parallel import job_map; list(job_map(pow, [1, 2], 2, -1));"
        "print({'joblib', 'dask', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_blas_that_is_loaded_later_is_limited_too():
    script = """
import numpy, threadpoolctl
from facegrove._utils.parallel import single_threaded_blas
with single_threaded_blas:
    pass
import scipy.linalg
with threadpoolctl.threadpool_limits(2), single_threaded_blas:
    print(all(each["num_threads"] == 1 for each in threadpoolctl.threadpool_info() if each["user_api"] == "blas"))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"


def test_blas_is_limited_for_whichever_thread_enters_first():
    def thread_counts():
        with single_threaded_blas:
            return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as other:
        assert [thread_counts(), other.submit(thread_counts).result(), thread_counts()] == [{1}] * 3
