"""The nodes' executables: prepare the process, spin, and leave quietly on a signal."""

import ctypes
import os
import signal
import sys
import threading
from importlib import import_module

from ..threads import use_one_thread
from .environment import large_image_variables

_STOP = {signal.SIGINT, signal.SIGTERM}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.
_KEPT_BYTES = 32 * 2**20  # The most that glibc accepts, and more than a 4K image.


def _keep_freed_memory() -> None:
    """Let each image reuse the last one's memory.

    glibc would return it to the kernel after every frame. Faulting it in again, 200 pages at
    640x480, took a third of the tracker's main thread.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _KEPT_BYTES)


def run(name: str) -> int:
    """Run the node of this name until SIGINT or SIGTERM, and return the exit status."""
    # Blocked in every thread, a signal cannot interrupt an import or a callback. It waits its turn.
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOP)
    use_one_thread()
    _keep_freed_memory()
    if name in ("tracker_node", "sim_node"):
        os.environ.update(large_image_variables())
    try:
        import rclpy
    except ImportError as error:
        print(f"{name}: {error}; source ROS 2, or run `make setup`", file=sys.stderr)
        return 2
    from rclpy.signals import SignalHandlerOptions
    from rclpy.task import Future

    from .nodes.base import new_executor

    kind = getattr(import_module(f".nodes.{name}", __package__), name.title().replace("_", ""))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = kind()
    except (ValueError, RuntimeError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    executor = new_executor()
    stopped: Future = Future()

    def wait_for_signal() -> None:
        """A thread costs nothing while it waits, and is heard however busy the executor is."""
        signal.sigwait(_STOP)
        stopped.set_result(None)
        executor.wake()

    executor.add_node(node)
    waiter = threading.Thread(target=wait_for_signal, daemon=True)
    waiter.start()
    try:
        while not stopped.done():  # With no timeout, the events executor spins hot and deaf.
            executor.spin_until_future_complete(stopped, timeout_sec=86400.0)
        waiter.join()
        node.stop()
    finally:
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()
    return 0


def tracker_node() -> int:
    """Run the tracker."""
    return run("tracker_node")


def detector_node() -> int:
    """Run the detector."""
    return run("detector_node")


def follower_node() -> int:
    """Run the head follower."""
    return run("follower_node")


def sim_node() -> int:
    """Run the simulated rig."""
    return run("sim_node")


if __name__ == "__main__":
    sys.exit(run(sys.argv[1]))
