"""Runs a camera driver: again after a replug or a crash, but not for ever if it cannot start.

python -m terrain_eye_tracker.ros.launch.supervisor DEVICE COMMAND...
"""

import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from pathlib import Path

_TRIES = 3
_STARTED_S = 10.0  # It ran if it lasted this long; usb_cam waits 5 s for a first frame.
_SETTLE_S = 0.5  # For an unplugged device to vanish, and a new one to get its permissions.
_STOP_S = 3.0


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _run(command: list[str], stop: threading.Event) -> str:
    """Run the driver until it ends or `stop` is set, and return how it ended."""
    last_lines: deque[str] = deque(maxlen=3)
    driver = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )

    def pass_on() -> None:
        for line in driver.stdout or ():
            _say(line.rstrip())
            last_lines.append(line.strip())

    reader = threading.Thread(target=pass_on, daemon=True)
    reader.start()
    while driver.poll() is None and not stop.wait(0.2):
        pass
    driver.send_signal(signal.SIGINT)
    try:
        driver.wait(_STOP_S)
    except subprocess.TimeoutExpired:
        driver.kill()
    reader.join(1.0)
    return f"Exit status {driver.wait()}; its last words: {' | '.join(last_lines) or 'none'}"


def _advice(device: Path) -> str:
    if not os.access(device, os.R_OK | os.W_OK):
        return f"You may not open {device}: run `sudo usermod -aG video $USER`, and log in again."
    return (
        "Another program may be using the camera, or it may lack this size or pixel_format: "
        f"`v4l2-ctl -d {shlex.quote(str(device))} --list-formats-ext` "
        "(from v4l-utils) lists what it has."
    )


def supervise(device: Path, command: list[str], stop: threading.Event) -> int:
    """Keep the driver running until `stop` is set, and return the exit status."""
    first_target, failures = device.resolve(), 0
    while not stop.is_set():
        # A link such as /dev/v4l/by-id/... may lead elsewhere after a replug.
        moved = ["--ros-args", "-p", f"video_device:={device.resolve()}"]
        started = time.monotonic()
        ending = _run(command + (moved if device.resolve() != first_target else []), stop)
        failures = failures + 1 if time.monotonic() - started < _STARTED_S else 0
        if stop.wait(_SETTLE_S):
            break
        if not device.exists():
            _say(f"{device} is unplugged; waiting for it")
            while not (device.exists() or stop.wait(_SETTLE_S)):
                pass
            failures = 0
            stop.wait(_SETTLE_S)
        elif failures >= _TRIES:
            _say(f"The driver failed to start on {device} {_TRIES} times. {ending}")
            _say(_advice(device))
            return 1
    return 0


if __name__ == "__main__":
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    sys.exit(supervise(Path(sys.argv[1]), sys.argv[2:], stopping))
