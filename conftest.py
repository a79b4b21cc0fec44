"""Puts the repository on the import path of the tests, and keeps NumPy to one thread."""

from terrain_eye_tracker.threads import use_one_thread

use_one_thread()
