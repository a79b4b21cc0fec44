import cv2
import numpy as np
import pytest
from helpers import pair_in, rows
from images import encode

from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.files.ffmpeg import VideoError
from terrain_eye_tracker.files.sources import open_source
from terrain_eye_tracker.simulation.frames import show

rosbag2 = pytest.importorskip("rosbags.rosbag2", reason="needs the bags extra")
from rosbags.highlevel import AnyReader  # noqa: E402
from rosbags.typesys import Stores, get_typestore  # noqa: E402

TYPES = get_typestore(Stores.ROS2_JAZZY)
SHOTS = [show(200 + 5 * step, 200) for step in range(8)]
DEPTH = np.full(120 * 160, 700, "<u2").view(np.uint8)


def make(kind, *fields, **named):
    return TYPES.types[kind.replace("/", "/msg/")](*fields, **named)


def record(path, topics, storage="SQLITE3", bad_frame=None, zstd=False, shots=SHOTS):
    plugin = rosbag2.StoragePlugin[storage]
    writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
    if zstd:
        writer.set_compression(rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for step, (image, _) in enumerate(shots):
            header = make(
                "std_msgs/Header", make("builtin_interfaces/Time", 7, step * 10**7), "lens"
            )
            fields = vars(encode(image, "yuv422_yuy2"))
            fields["data"] = np.frombuffer(fields["data"], np.uint8)[
                : 9 if step == bad_frame else None
            ]
            k, roi = np.array([900.0, 0, 320, 0, 900, 240, 0, 0, 1]), (0, 0, 0, 0, False)
            lens = "plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12), 0, 0
            messages = {
                "/cam/image": make("sensor_msgs/Image", header=header, **fields),
                "/cam/image/compressed": make(
                    "sensor_msgs/CompressedImage",
                    header,
                    "jpeg",
                    cv2.imencode(".jpg", image)[1].ravel(),
                ),
                "/cam/range": make("sensor_msgs/Image", header, 120, 160, "16UC1", 0, 320, DEPTH),
                "/cam/camera_info": make(
                    "sensor_msgs/CameraInfo",
                    header,
                    480,
                    640,
                    *lens,
                    make("sensor_msgs/RegionOfInterest", *roi),
                ),
            }
            for topic in topics:
                kind = messages[topic].__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
                data = TYPES.serialize_cdr(messages[topic], kind)
                writer.write(connections[topic], 8 * 10**9 + step * 10**7, data)


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
@pytest.mark.parametrize("topic", ["/cam/image", "/cam/image/compressed"])
def test_track_reads_a_bag_with_its_calibration_the_same_each_time(cli, tmp_path, storage, topic):
    record(tmp_path / "bag", [topic, "/cam/camera_info"], storage)
    printed = cli("track", "bag").stdout
    for row, (_, truth) in zip(rows(printed), SHOTS, strict=True):
        assert error(pair_in(row), truth) < 0.05
        assert float(row["center_z_m"]) == pytest.approx(900 * 0.063 / 60, rel=0.04)
    (file,) = [path for path in (tmp_path / "bag").iterdir() if path.suffix != ".yaml"]
    assert cli("track", file).stdout.replace(str(file), "bag") == printed


def test_it_lists_the_choices_and_writes_results_as_a_bag(cli, tmp_path):
    record(tmp_path / "bag", ["/cam/image", "/cam/image/compressed"], bad_frame=3)
    assert "--topic: /cam/image, /cam/image/compressed" in cli("track", "bag", status=1).stderr
    line = "track", "bag", "--topic", "cam/image", "--output-bag", "eyes"
    done = cli(*line, status=1)
    assert "1 bad images; the first is frame 3" in done.stderr
    assert [row["reason"] for row in rows(done.stdout)[2:5]] == ["ok", "bad_image", "ok"]
    with AnyReader([tmp_path / "eyes"]) as reader:
        assert [reader.topics[f"/eyes/{name}"].msgcount for name in ("left", "status")] == [7, 8]
        (latch,) = reader.topics["/eyes/tracking"].connections[0].ext.offered_qos_profiles
        assert latch.durability.name == "TRANSIENT_LOCAL"
        connection, _, data = next(reader.messages(reader.topics["/tf"].connections))
        face = reader.deserialize(data, connection.msgtype).transforms[0]
        assert (face.header.frame_id, face.child_frame_id) == ("lens", "face_1")
        assert reader.topics["/eyes/head"].msgcount == 7
        connection, _, data = next(reader.messages(reader.topics["/eyes/center"].connections))
        center = reader.deserialize(data, connection.msgtype)
    assert (center.header.frame_id, center.header.stamp.sec) == ("lens", 7)
    assert center.point.z == pytest.approx(float(rows(done.stdout)[0]["center_z_m"]), abs=1e-4)
    assert "never overwritten" in cli(*line, status=1).stderr
    assert "cannot" not in cli(*line, "--overwrite", status=1).stderr
    assert "not a ROS 2 bag" in cli("track", ".", status=1).stderr


@pytest.mark.parametrize(
    ("storage", "topic", "zstd"),
    [
        ("SQLITE3", "/cam/image", False),
        ("MCAP", "/cam/image", True),
        ("MCAP", "/cam/image/compressed", False),
    ],
)
def test_a_recording_that_was_cut_off_gives_the_frames_it_has(tmp_path, storage, topic, zstd):
    record(tmp_path / "bag", [topic], storage, zstd=zstd, shots=3 * SHOTS)
    (tmp_path / "bag" / "metadata.yaml").unlink()
    (file,) = (tmp_path / "bag").iterdir()

    def frames(path):
        shots = []
        with pytest.raises(VideoError, match="cut off"):
            shots.extend(open_source(str(path), None, None, 30).shots)
        assert all(shot.frame.width == 640 for shot in shots)
        return len(shots)

    assert frames(tmp_path / "bag") == 24
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    assert 8 <= frames(file) == frames(tmp_path / "bag") <= 14


def test_the_frames_after_damage_in_the_middle_are_read(tmp_path):
    record(tmp_path / "bag", ["/cam/image"], "MCAP", zstd=True)
    (file,) = (tmp_path / "bag").glob("*.mcap")
    data, shots = bytearray(file.read_bytes()), []
    magic = data.index(b"\x28\xb5\x2f\xfd", len(data) // 5)  # Of the second of four chunks.
    data[magic : magic + 50] = bytes(50)
    file.write_bytes(data)
    with pytest.raises(VideoError, match="6 frames were read"):
        shots.extend(open_source(str(tmp_path / "bag"), None, None, 30).shots)
    assert [round(100 * (shot.stamp - 7)) for shot in shots] == [0, 1, 4, 5, 6, 7]


def test_depth_goes_with_its_frame_and_is_not_offered_as_the_camera(cli, tmp_path):
    record(tmp_path / "bag", ["/cam/image", "/cam/range"])
    last = rows(cli("track", "bag", "--depth-topic", "/cam/range").stdout)[-1]
    assert last["range_source"] == "depth"
    assert float(last["center_z_m"]) == pytest.approx(0.7, abs=0.02)
    shots = list(open_source(str(tmp_path / "bag"), None, "cam/range", 30).shots)
    assert [shot.depth[0, 0] for shot in shots] == [700] * 8
    with pytest.raises(VideoError, match=r"--depth-topic: /cam/range$"):
        open_source(str(tmp_path / "bag"), None, "/depth", 30)
    with pytest.raises(VideoError, match="not a depth image"):
        list(open_source(str(tmp_path / "bag"), None, "/cam/image", 30).shots)
