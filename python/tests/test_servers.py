"""What a server does to a library: threads, forks, signal handlers, and guards that it forgets."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from texts import SENTENCE, chunks, prose

from loopbrake import StreamGuard, _kernel


def stop_of(seed):
    with StreamGuard(prompt=f"Question {seed}") as guard:
        for chunk in chunks(prose(seed, 100 * seed) + SENTENCE * 200, 16):
            guard.push(chunk)
        return guard.finding


def test_threads_get_the_findings_that_one_thread_gets():
    expected = [stop_of(seed) for seed in range(24)]
    assert len({stop.offset for stop in expected}) == 24
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(stop_of, range(24))) == expected


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_a_worker_forked_while_a_thread_is_guarding_goes_on_with_an_open_guard():
    guard = StreamGuard()
    guard.push(SENTENCE * 10)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    is_done = threading.Event()

    def keep_busy():
        while not is_done.is_set():
            StreamGuard().push(SENTENCE * 100)

    def work():
        results.put((guard.push(SENTENCE * 200), stop_of(1)))

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        for _ in range(5):
            context.Process(target=work, daemon=True).start()
        found = [results.get(timeout=60) for _ in range(5)]
    finally:
        is_done.set()
        busy.join()
    assert found == [(guard.push(SENTENCE * 200), stop_of(1))] * 5


def test_an_error_is_no_crash_under_a_later_signal_handler():
    program = """
import faulthandler, loopbrake
loopbrake.StreamGuard()
faulthandler.enable()
try:
    loopbrake.StreamGuard(preset="gentle")
except loopbrake.LoopbrakeError as error:
    print(error.code)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("BAD_OPTION\n", "")


def test_guards_that_are_never_closed_give_their_memory_back():
    def memory_after(count):
        for _ in range(count):
            StreamGuard().push(text)
        with _kernel.turn() as kernel:
            return kernel._exports["memory"].data_len(kernel._store)

    text = prose(1, 100_000)
    assert memory_after(3) == memory_after(40)
