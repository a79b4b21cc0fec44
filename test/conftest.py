import subprocess

import pytest
from helpers import COMMAND, ROOT
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The third-party pictures and clips, which are not part of the repository."""
    path = ROOT.parent / "shared" / "data"
    if not path.is_dir():
        pytest.skip("needs the labelled data in ../shared/data")
    return path


@pytest.fixture
def ros():
    """A private ROS domain; see terrain_eye_tracker/ros/harness.py."""
    pytest.importorskip("rclpy", reason="needs ROS 2 or its wheels (make setup)")
    from terrain_eye_tracker.ros.harness import Harness

    with Harness() as harness:
        yield harness


@pytest.fixture
def cli(tmp_path):
    """Run the command line in its own process, in a scratch folder."""

    def run(*arguments, status=0):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
