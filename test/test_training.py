"""Model files and `train`."""

import subprocess

import cv2
import numpy as np
import pytest
from helpers import ROOT, closed_eyes, track

from terrain_eye_tracker import EyeDetector, EyeTracker, Settings, State
from terrain_eye_tracker.cli.parameter_files import read_parameters
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.face.eyes import eye_patch
from terrain_eye_tracker.files.pictures import write_picture
from terrain_eye_tracker.image.frame import Frame
from terrain_eye_tracker.models.model import SHIPPED, ModelError, load_model, shipped
from terrain_eye_tracker.models.network import Layer, Network
from terrain_eye_tracker.ros.settings import is_known
from terrain_eye_tracker.simulation.frames import show, wall
from terrain_eye_tracker.terrain.soft import standardise

HEADER = "file,right_x,right_y,left_x,left_y,head_x,head_y,head_size,yaw,pitch,roll"
FORMAT_ONE = "9081f7e"


def test_shipped_models_are_small_and_survive_saving(tmp_path):
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.npz")) < 4e6
    load_model(SHIPPED / "default.npz").save(tmp_path / "copy.npz")
    image = show()[0]
    assert EyeDetector(model=str(tmp_path / "copy.npz")).detect(image) == EyeDetector().detect(
        image
    )


def test_damaged_newer_and_unsuitable_models_are_refused(tmp_path):
    path, arrays = tmp_path / "m.npz", dict(np.load(SHIPPED / "default.npz"))
    for changes, cause in [
        ({"format_version": 3}, "upgrade"),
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


def released(path, folder):
    """Return a file as it was in the first release."""
    done = subprocess.run(["git", "show", f"{FORMAT_ONE}:{path}"], cwd=ROOT, capture_output=True)
    if done.returncode:
        pytest.skip("needs the repository's history")
    (folder / "released").write_bytes(done.stdout)
    return folder / "released"


def test_a_format_one_model_keeps_its_pupils_and_gains_the_rest(tmp_path):
    path = released("terrain_eye_tracker/detection/models/default.npz", tmp_path)
    arrays, (image, truth) = np.load(path), show()
    strides = enumerate(arrays["pupil.strides"])
    layers = [
        Layer(arrays[f"pupil.weights{n}"], arrays[f"pupil.bias{n}"], step) for n, step in strides
    ]
    patch = standardise([eye_patch(Frame(image), (292 + 201j, 349 + 198j))])
    before = Network((24, 68), layers, {"all": 10}).run(patch)[0]
    now, ours = (model.networks["eyes"](patch) for model in (load_model(path), shipped("default")))
    assert now["offsets"][0] == pytest.approx(before[[0, 1, 5, 6]], abs=1e-4)
    assert [*now["seen"][0], *now["closed"][0]] == pytest.approx(before[[3, 8, 4, 9]], abs=1e-3)
    assert now["gaze"] == pytest.approx(ours["gaze"], abs=1e-4)
    assert np.array_equal(load_model(path).mixtures["soft"].means, arrays["soft.means"])
    person = EyeTracker(model=path).update(image, 0).chosen
    assert person.state is State.TRACKING and person.gaze and error(person.eyes, truth) < 0.05


def test_the_first_releases_parameter_files_and_paper_model_open_whole(tmp_path):
    assert all(map(is_known, read_parameters(released("config/head.yaml", tmp_path))))
    values = read_parameters(released("config/paper.yaml", tmp_path))
    model = released("terrain_eye_tracker/detection/models/paper.npz", tmp_path)
    tracker = EyeTracker(Settings(**values), model=model)
    assert tracker.update(show(spacing=70)[0], 0).state is State.TRACKING


@pytest.mark.parametrize("name", ["pit", "screen", "pair", "head_screen", "head", "eyes"])
def test_pytorch_and_the_run_time_agree_and_export_loses_nothing(name):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from terrain_eye_tracker.training.optimise import Trainable

    network = shipped("default").networks[name]
    shape = 3, *network.shape, network.layers[0].weights.shape[2]
    inputs, module = np.random.default_rng(0).standard_normal(shape, np.float32), Trainable(network)
    for output, values in module(torch.from_numpy(inputs)).items():
        assert values.detach().numpy() == pytest.approx(network(inputs)[output], abs=2e-3)
    assert np.array_equal(module.export().run(inputs), network.run(inputs))


def cells(truth):
    return ",".join(map(str, (*truth.right, *truth.left, *truth.center, truth.spacing, 0, 0, 0)))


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
def test_train_keeps_what_the_model_knows_and_says_when_it_cannot_tell(cli, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    labelled_folder(tmp_path / "set", 12)
    assert "too few to tell" in cli("train", "set", "-o", "m.npz", "--effort", 0.1).stdout
    tuned, before = load_model(tmp_path / "m.npz").networks, shipped("default").networks
    assert not any(
        np.array_equal(tuned[name].layers[0].weights, before[name].layers[0].weights)
        for name in before
    )
    results = track([show()[0], show(card=closed_eyes())[0]], model=tmp_path / "m.npz")
    assert [result.reason.value for result in results] == ["ok", "blink"]
    assert error(results[0].eyes, show()[1]) < 0.03


@pytest.mark.slow
def test_train_from_scratch_makes_a_working_model_and_the_same_one_again(cli, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    labelled_folder(tmp_path / "set", 12)
    cli("train", "set", "-o", "m.npz", "--from-scratch", "--effort", 0.005)
    image, truth = show()
    assert error(EyeDetector(model=tmp_path / "m.npz").detect(image)[0], truth) < 0.1
    paper = "--params-file", ROOT / "config" / "paper.yaml", "--effort", 0.01
    for name, jobs in (("one.npz", 1), ("two.npz", 2)):
        cli("train", "set", "-o", name, "-j", jobs, *paper)
    one, two = (np.load(tmp_path / name) for name in ("one.npz", "two.npz"))
    assert all(np.array_equal(one[key], two[key]) for key in one)
