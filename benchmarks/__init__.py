"""Measurements of accuracy, range and speed, and the helpers they share with the tests."""

from terrain_eye_tracker.threads import use_one_thread

use_one_thread()
