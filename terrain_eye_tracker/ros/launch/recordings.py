"""What a bag holds, as far as a replay must know: its image topics and its tree of frames."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ...geometry.topics import is_camera_topic
from .arguments import LaunchError

_RAW, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_DEPTH, _GREY = ("16uc1", "32fc1"), ("mono", "8uc1")
_TRANSFORMS_READ = 100


class ImageTopic(NamedTuple):
    """The frame and the encoding (or a compressed image's format) of a topic's first image."""

    frame: str
    encoding: str


class Recording(NamedTuple):
    """A bag's image topics by name, and the parent of each frame."""

    images: dict[str, ImageTopic]
    parents: dict[str, str]

    def camera(self, wanted: str, transport: str) -> str:
        """Return the `wanted` topic or else the only camera's, or raise `LaunchError`."""
        usable = [name for name in self.images if not self._is_depth(name)]
        found = [name for name in usable if is_camera_topic(name)]
        if wanted:
            chosen = [name for name in usable if name in (wanted, f"{wanted}/compressed")]
        else:  # A depth camera's infrared pictures are no rival to its colour ones.
            chosen = [name for name in found if not self._has(name, _GREY)] or found
        if len({name.removesuffix("/compressed") for name in chosen}) == 1:
            return (max if transport == "compressed" else min)(chosen, key=len)
        if not found:
            depth = f", only {', '.join(sorted(self.images))}" if self.images else ""
            raise LaunchError(f"the bag holds no camera images{depth}")
        trouble = f"has no camera images on {wanted}" if wanted else "has several cameras"
        choices = " or ".join(f"image_topic:={name}" for name in sorted(found))
        raise LaunchError(f"the bag {trouble}; choose with {choices}")

    def check_depth(self, wanted: str) -> None:
        """Raise `LaunchError` unless the bag has images on this topic."""
        if wanted not in self.images:
            found = ", ".join(sorted(filter(self._is_depth, self.images))) or "none"
            raise LaunchError(f"the bag has no images on {wanted}; its depth topics: {found}")

    def root_of(self, frame: str) -> str:
        """Return the top of the tree that holds a frame, or "" if the bag gives it no parent."""
        above = [frame]
        while (parent := self.parents.get(above[-1])) and parent not in above:
            above.append(parent)
        return above[-1] if above[1:] else ""

    def _has(self, name: str, encodings: tuple[str, ...]) -> bool:
        return self.images[name].encoding.lower().startswith(encodings)

    def _is_depth(self, name: str) -> bool:
        named_so = not is_camera_topic(name) and self._has(name, ("mono16",))
        return named_so or self._has(name, _DEPTH) or name.endswith("/compressedDepth")


def read_recording(bag: str) -> Recording:
    """Look into a bag with the library that will play it, or raise `LaunchError`."""
    import rosbag2_py
    from rclpy.serialization import deserialize_message

    from ..topics.conversion import message_type

    def messages(topic: str) -> Iterator[Any]:
        reader.set_filter(rosbag2_py.StorageFilter(topics=[topic]))
        reader.seek(0)
        while reader.has_next():
            yield deserialize_message(reader.read_next()[1], message_type(kinds[topic]))

    try:
        has_metadata = (Path(bag) / "metadata.yaml").exists()
        packed = has_metadata and rosbag2_py.Info().read_metadata(bag, "").compression_format
        reader = (
            rosbag2_py.SequentialCompressionReader if packed else rosbag2_py.SequentialReader
        )()
        reader.open(rosbag2_py.StorageOptions(bag, ""), rosbag2_py.ConverterOptions("", ""))
        kinds = {topic.name: topic.type for topic in reader.get_all_topics_and_types()}
        images = {
            name: ImageTopic(
                first.header.frame_id, first.encoding if kind == _RAW else first.format
            )
            for name, kind in kinds.items()
            if kind in (_RAW, _COMPRESSED)
            for first in islice(messages(name), 1)
        }
        parents = {
            transform.child_frame_id: transform.header.frame_id
            for name in kinds.keys() & {"/tf", "/tf_static"}
            for message in islice(messages(name), _TRANSFORMS_READ)
            for transform in message.transforms
        }
    except RuntimeError as error:
        raise LaunchError(
            f"{bag} cannot be read as a ROS 2 bag: {error} "
            "(if its recording was cut off, run `ros2 bag reindex` on it)"
        ) from error
    return Recording(images, parents)
