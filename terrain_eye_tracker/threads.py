"""Keep the numerical libraries to one thread: our matrices are too small to gain from more."""

import os


def use_one_thread() -> None:
    """Limit BLAS and OpenCV, unless the user chose. Call it before NumPy is first imported."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
