"""The messages in a ROS 2 bag, finished or not, through `rosbags` and with no ROS installed."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from .ffmpeg import VideoError
from .salvage import Stored, salvaged
from .shots import bag_files

TYPES = get_typestore(Stores.ROS2_HUMBLE)  # The types that we use are the same in every release.


class Recording:
    """An open bag. `kinds` and `counts` are by topic; `damage` says what is amiss, if anything."""

    def __init__(self, path: Path) -> None:
        self.path, self.damage, self.seconds = path, "", 0.0
        self.kinds: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        self._reader: Reader | None = None
        try:
            reader = Reader(path)
            reader.open()
        except Exception as error:  # Each storage library has errors of its own.
            unfinished = path.is_dir() and not (path / "metadata.yaml").exists()
            self._survey("it has no metadata.yaml" if unfinished else str(error).rstrip("."))
            return
        self._reader, self.seconds = reader, reader.duration * 1e-9
        for each in reader.connections:
            if each.msgcount:
                self._count(each.topic, each.msgtype, each.msgcount)

    def _count(self, topic: str, kind: str, messages: int) -> None:
        self.kinds[topic], self.counts[topic] = kind, self.counts.get(topic, 0) + messages

    def _salvaged(self) -> Iterator[Stored]:
        for file in bag_files(self.path) if self.path.is_dir() else [self.path]:
            yield from salvaged(file)

    def _survey(self, damage: str) -> None:
        self.damage, first_ns = damage, None
        for stored in self._salvaged():
            self._count(stored.topic, stored.kind, 1)
            first_ns = stored.recorded_ns if first_ns is None else first_ns
            self.seconds = (stored.recorded_ns - first_ns) * 1e-9
        if not self.kinds:
            raise VideoError(f"{self.path} is damaged or is not a ROS 2 bag: {damage}")

    def _note(self, error: Exception) -> None:
        self.damage = self.damage or str(error).rstrip(".")

    def _stored(self, topics: Collection[str]) -> Iterator[Stored]:
        """Yield messages by the index, and from where that fails, by reading from the front."""
        recorded_ns = -1
        if self._reader:
            wanted = [each for each in self._reader.connections if each.topic in topics]
            try:
                for each, recorded_ns, data in self._reader.messages(wanted) if wanted else ():
                    yield Stored(each.topic, each.msgtype, recorded_ns, data)
                return
            except Exception as error:
                self._note(error)
        for stored in self._salvaged():
            if stored.topic in topics and stored.recorded_ns > recorded_ns:
                yield stored

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """Yield (topic, nanoseconds when recorded, message) for each message that can be read."""
        for topic, kind, recorded_ns, data in self._stored(topics):
            try:
                yield topic, recorded_ns, TYPES.deserialize_cdr(data, kind)
            except Exception as error:
                self._note(error)

    def first(self, topic: str) -> Any:
        """Return a topic's first message, or None."""
        return next((message for *_, message in self.messages([topic])), None)

    def close(self) -> None:
        """Close the bag."""
        if self._reader:
            with suppress(Exception):  # SQLite objects to a query that was left half read.
                self._reader.close()
