"""The driver's supervisor, with a shell script for a driver and a file for its device."""

import sys
import threading
import time

import pytest

from terrain_eye_tracker.ros.launch import supervisor

# It notes each start, and runs for as long as its device is there.
DRIVER = 'echo "$*" >> starts; while [ -e camera ]; do sleep 0.01; done; exit 1'


@pytest.fixture(autouse=True)
def quickly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(supervisor, "_SETTLE_S", 0.01)


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_driver_that_cannot_start_is_given_up_with_its_cause(tmp_path, capsys):
    (tmp_path / "camera").touch()
    command = [sys.executable, "-S", "-c", "print('Device or resource busy')"]
    assert supervisor.supervise(tmp_path / "camera", command, threading.Event()) == 1
    verdict = capsys.readouterr().err.split("failed to start")[1]
    assert "3 times" in verdict and "resource busy" in verdict


def test_any_number_of_replugs_work_and_the_device_may_move(tmp_path, capsys):
    link, starts, stop = tmp_path / "camera", tmp_path / "starts", threading.Event()
    starts.touch()
    thread = threading.Thread(
        target=supervisor.supervise, args=(link, ["sh", "-c", DRIVER, "driver"], stop)
    )
    try:
        for number in range(5):
            (tmp_path / f"video{number}").touch()
            link.symlink_to(f"video{number}")
            if number == 0:
                thread.start()
            wait_for(lambda count=number + 1: starts.read_text().count("\n") == count)
            link.unlink()
            wait_for(lambda: "unplugged" in capsys.readouterr().err)
    finally:
        stop.set()
        thread.join()
    lines = starts.read_text().splitlines()
    assert not lines[0] and lines[-1].endswith(f"video_device:={tmp_path}/video4")
