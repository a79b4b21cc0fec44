"""Model files and `train`."""

import cv2
import numpy as np
import pytest
from helpers import ROOT

from terrain_eye_tracker import EyeDetector
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.files.pictures import write_picture
from terrain_eye_tracker.models.model import SHIPPED, ModelError, load_model
from terrain_eye_tracker.simulation.frames import show, wall

HEADER = "file,right_x,right_y,left_x,left_y"


def test_shipped_models_are_small_and_survive_saving(tmp_path):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 2e6
    load_model(SHIPPED / "default.npz").save(tmp_path / "copy.npz")
    image = show()[0]
    assert EyeDetector(model=str(tmp_path / "copy.npz")).detect(image) == EyeDetector().detect(
        image
    )


def test_damaged_newer_and_unsuitable_models_are_refused(tmp_path):
    path, arrays = tmp_path / "m.npz", dict(np.load(SHIPPED / "default.npz"))
    for changes, cause in [
        ({"format_version": 2}, "upgrade"),
        ({"pit.bias0": np.zeros(5, np.float32)}, "damaged"),
        ({"pit.bias0": np.full(64, np.nan, np.float32)}, "not finite"),
        ({"pit.bias0": np.array([{}], object)}, "damaged"),
    ]:
        np.savez(path, **arrays | changes)
        with pytest.raises(ModelError, match=cause):
            EyeDetector(model=str(path))
    path.write_bytes((SHIPPED / "default.npz").read_bytes()[:5000])
    with pytest.raises(ModelError, match="damaged"):
        EyeDetector(model=str(path))
    with pytest.raises(ModelError, match="without pit_filter"):
        EyeDetector(model="paper")


def cells(truth):
    return ",".join(map(str, (*truth.right, *truth.left)))


def labelled_folder(folder, count):
    rng, lines = np.random.default_rng(0), [HEADER]
    for index in range(count):
        image, truth = show(100, 80, 45 + index, onto=wall((200, 200)))
        write_picture(folder / f"{index}.png", image)
        clutter = cv2.resize(rng.integers(0, 255, (30, 30), np.uint8), (200, 200))
        write_picture(folder / f"none{index}.png", clutter)
        lines.append(f"{index}.png,{cells(truth)}")
    (folder / "labels.csv").write_text("\n".join(lines))


@pytest.mark.slow
def test_train_makes_a_working_model_and_the_same_one_again(cli, tmp_path):
    pytest.importorskip("tqdm", reason="needs the train extra")
    labelled_folder(tmp_path / "set", 12)
    assert "100%" in cli("train", "set", "-o", "m.npz", "--effort", 0.005).stderr
    image, truth = show()
    assert error(EyeDetector(model=str(tmp_path / "m.npz")).detect(image)[0], truth) < 0.1
    paper = "--params-file", ROOT / "config" / "paper.yaml", "--effort", 0.01
    for name, jobs in (("one.npz", 1), ("two.npz", 2)):
        cli("train", "set", "-o", name, "-j", jobs, *paper)
    one, two = (np.load(tmp_path / name) for name in ("one.npz", "two.npz"))
    assert all(np.array_equal(one[key], two[key]) for key in one)
