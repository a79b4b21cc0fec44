from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The third-party pictures and clips, which are not part of the repository."""
    path = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not path.is_dir():
        pytest.skip("needs the labelled data in ../shared/data")
    return path


@pytest.fixture(scope="session")
def portrait():
    """scikit-image's public-domain portrait, 512x512 BGR."""
    return pytest.importorskip("skimage.data").astronaut()[:, :, ::-1].copy()
