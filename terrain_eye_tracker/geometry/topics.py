"""What a camera topic's name says, by the conventions of image_pipeline."""


def info_topic(image_topic: str) -> str:
    """Return the `camera_info` topic that lies beside an image topic."""
    folder, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{folder}{slash}camera_info"


def is_rectified(image_topic: str) -> bool:
    """Tell whether the name is like image_rect or image_rect_color."""
    return "rect" in image_topic.removesuffix("/compressed").rpartition("/")[2].split("_")
