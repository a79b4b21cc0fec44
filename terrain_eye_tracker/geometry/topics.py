"""What a camera topic's name says, by the conventions of image_pipeline."""

import re


def info_topic(image_topic: str) -> str:
    """Return the `camera_info` topic that lies beside an image topic."""
    folder, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"


def is_rectified(image_topic: str) -> bool:
    """Tell whether the name is like image_rect or image_rect_color."""
    return "rect" in image_topic.removesuffix("/compressed").rpartition("/")[2].split("_")


def is_camera_topic(image_topic: str) -> bool:
    """Tell whether a name may be a camera's own picture: neither depth, nor one of our outputs."""
    name = image_topic.removesuffix("/compressed")
    last_two = "/".join(
        name.lower().split("/")[-2:]
    )  # As in depth/image_raw, not depth_cam/rgb/...
    depth = "compresseddepth" in last_two or "depth" in re.split("[/_]", last_two)
    ours = (
        name.endswith(("eyes/debug_image", "eyes/search_image", "eyes/terrain_image"))
        or "humans/faces/" in name
    )
    return not (depth or ours)
