"""The messages of a recording that was never finished, read from the front while they last.

rosbags needs the index and the metadata that a recorder writes last. See https://mcap.dev/spec.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rosbags.rosbag2.storage_mcap import DECOMPRESSORS

_MCAP = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 3, 4, 5, 6
_RECORD = struct.Struct("<BQ")  # Its kind and its length.
_ZSTD = b"\x28\xb5\x2f\xfd"


class Stored(NamedTuple):
    """A serialised message."""

    topic: str
    kind: str
    recorded_ns: int
    data: bytes


def _text(record: BinaryIO) -> str:
    return record.read(int.from_bytes(record.read(4), "little")).decode()


def _unpacked(chunk: BinaryIO) -> bytes:
    """Return a chunk's records, or nothing if it is damaged."""
    try:
        *_, size, _crc = struct.unpack("<QQQI", chunk.read(28))
        decompress = DECOMPRESSORS[_text(chunk)]
        return decompress(chunk.read()[8:], size)
    except Exception:  # Each decompressor has errors of its own.
        return b""


def _records(file: BinaryIO, end: int) -> Iterator[tuple[int, io.BytesIO]]:
    """Yield each whole record, those in chunks too. A cut chunk gives the ones before the cut."""
    while file.tell() + _RECORD.size <= end:
        kind, length = _RECORD.unpack(file.read(_RECORD.size))
        if not kind:  # Zeros, where the data never reached the disk.
            return
        data = file.read(min(length, end - file.tell()))
        record = io.BytesIO(data)
        if kind == _CHUNK:
            inner = _unpacked(record)
            yield from _records(io.BytesIO(inner), len(inner))
        elif len(data) == length:
            yield kind, record


def _from_mcap(path: Path) -> Iterator[Stored]:
    kinds, channels = {0: ""}, {}
    with path.open("rb") as file:
        if file.read(len(_MCAP)) != _MCAP:
            return
        for kind, record in _records(file, path.stat().st_size):
            with suppress(KeyError, UnicodeDecodeError, struct.error):  # A damaged record.
                if kind == _SCHEMA:
                    (key,) = struct.unpack("<H", record.read(2))
                    kinds[key] = _text(record)
                elif kind == _CHANNEL:
                    key, schema = struct.unpack("<HH", record.read(4))
                    channels[key] = _text(record), kinds[schema]
                elif kind == _MESSAGE:
                    key, _, recorded_ns, _ = struct.unpack("<HIQQ", record.read(22))
                    yield Stored(*channels[key], recorded_ns, record.read())


def _from_sqlite(path: Path) -> Iterator[Stored]:
    # An immutable database opens beside a half-written journal, but ignores a write-ahead log.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    address = f"{path.resolve().as_uri()}?{mode}"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Lets it be shorter than its header says.
        topics = {key: of for key, *of in database.execute("SELECT id, name, type FROM topics")}
        for key, *row in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            if key in topics:
                yield Stored(*topics[key], *row)


def salvaged(path: Path) -> Iterator[Stored]:
    """Yield the whole messages of a .mcap or .db3 file, in the order in which they were stored."""
    for stored in _from_mcap(path) if path.suffix.lower() == ".mcap" else _from_sqlite(path):
        if stored.data.startswith(_ZSTD):  # Only the lost metadata would have said so.
            with suppress(Exception):
                stored = stored._replace(data=DECOMPRESSORS["zstd"](stored.data, 0))
        yield stored
