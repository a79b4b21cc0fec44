"""The mark by which a command knows its own earlier pictures, videos and models."""

import zipfile
from pathlib import Path

MARK = "Written by terrain_eye_tracker"
# Readers ignore what follows a picture's end, and an editor drops it: an edited copy is the user's.
PICTURE_END = f"\n<!-- {MARK} -->\n".encode()
_VIDEO_HEADER = 8192  # A video's comment is within this many bytes of its start.


def is_marked(path: Path) -> bool:
    """Tell whether a file is a picture, video or model that this package wrote."""
    if not path.is_file():
        return False
    if path.suffix == ".npz" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return "format_version.npy" in archive.namelist()
    with path.open("rb") as file:
        start = file.read(_VIDEO_HEADER)
        file.seek(max(0, path.stat().st_size - len(PICTURE_END)))
        return file.read() == PICTURE_END or (b"\0" in start and MARK.encode() in start)
