import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker.image.frame import Frame
from terrain_eye_tracker.image.patches import Grid
from terrain_eye_tracker.terrain.labels import Label, classify, terrain_map
from terrain_eye_tracker.terrain.pits import find_pits
from terrain_eye_tracker.terrain.soft import soft_terrain
from terrain_eye_tracker.terrain.surface import fit_surface, smooth

Y, X = np.mgrid[-12:13, -12:13].astype(np.float32)
SEEDS = st.integers(0, 2**32 - 1)
SURFACES = {
    Label.PEAK: lambda u, v: -u * u - 2 * v * v,
    Label.PIT: lambda u, v: u * u + 2 * v * v,
    Label.RIDGE: lambda u, v: -u * u + 3 * v,
    Label.RAVINE: lambda u, v: u * u + 3 * v,
    Label.RIDGE_SADDLE: lambda u, v: -2 * u * u + v * v,
    Label.RAVINE_SADDLE: lambda u, v: 2 * u * u - v * v,
    Label.CONVEX_HILL: lambda u, v: (u + 5) ** 2 + 2 * (v + 5) ** 2,
    Label.CONCAVE_HILL: lambda u, v: -((u + 5) ** 2) - 2 * (v + 5) ** 2,
    Label.CONVEX_SADDLE_HILL: lambda u, v: 2 * (u + 5) ** 2 - (v + 5) ** 2,
    Label.CONCAVE_SADDLE_HILL: lambda u, v: (u + 5) ** 2 - 2 * (v + 5) ** 2,
    Label.SLOPE_HILL: lambda u, v: 2 * u + v,
    Label.FLAT: lambda u, v: 0 * u + 7,
}


def hills(seed, side=41):
    height = smooth(np.random.default_rng(seed).random((side, side), np.float32), 1.5)
    return (100 * (height - height.min()) / np.ptp(height)).astype(np.uint8)


@pytest.mark.parametrize("label", list(Label))
@given(st.floats(0, 6.28))
def test_each_label_on_its_analytic_surface_at_any_turn(label, turn):
    u, v = X * np.cos(turn) + Y * np.sin(turn), Y * np.cos(turn) - X * np.sin(turn)
    assert classify(fit_surface(SURFACES[label](u, v), 2.5), 0.05, 0.05)[12, 12] == label


@given(SEEDS)
def test_the_fit_is_least_squares(seed):
    height = np.random.default_rng(seed).normal(size=(5, 5)).astype(np.float32)
    x, y = X[10:15, 10:15].ravel(), Y[10:15, 10:15].ravel()
    terms = np.column_stack([x, y, x * x / 2, x * y, y * y / 2, np.ones(25)])
    expected = np.linalg.lstsq(terms, height.ravel(), rcond=None)[0][:5]
    assert fit_surface(height, 0)[:, 2, 2] == pytest.approx(expected, abs=1e-5)


@given(SEEDS)
def test_labels_and_soft_terrain_ignore_gain_and_offset(seed):
    grey = hills(seed)
    assert (terrain_map(grey, 1.0) == terrain_map(2 * grey + 30, 1.0)).mean() > 0.995
    assert np.abs(soft_terrain(grey[None]) - soft_terrain(2 * grey[None] + 30)).max() < 0.05


def test_tiles_leave_no_seams():
    grey, length = hills(0, 250)[:200], (2.5**2 + 2) ** 0.5
    flat = 0.02 * grey.std() / length
    whole = classify(fit_surface(grey, 2.5), flat, flat / length)
    assert (terrain_map(grey, 2.5) == whole).mean() > 0.9995


def test_a_blank_picture_is_flat_to_its_edges():
    blank = np.full((20, 30), 200, np.uint8)
    assert (terrain_map(blank, 2.5) == Label.FLAT).all()
    assert not len(find_pits(smooth(blank, 2.5), 1)[0])


def test_near_pits_merge_into_the_lowest_and_carry_the_label():
    height = -sum(depth * np.exp(-((X - x) ** 2 + Y**2) / 3) for x, depth in ((-2, 90), (3, 60)))
    height = height.astype(np.float32)
    assert find_pits(height, 1)[0].tolist() == [10, 15]
    assert find_pits(height, 5)[0].tolist() == [10]
    assert find_pits(height, 1, ceiling=-70)[0].tolist() == [10]
    assert (classify(fit_surface(height, 0), 0.05, 0.05)[12, [10, 15]] == Label.PIT).all()


@given(SEEDS, st.floats(-3.1, 3.1))
def test_patches_lie_along_the_eye_line(seed, turn):
    grey, grid, axis = hills(seed), Grid(9, 5, 10.0, drop=0.1), 12 * np.exp(1j * turn)
    patch = grid.cut(Frame(grey), 20 + 20j, axis).astype(int)
    gathered = grid.gather(grey, np.array([20 + 20j]), np.array([axis])).reshape(5, 9)
    assert np.abs(patch - gathered).max() <= 2
    assert patch[1, 4] == grey[20, 20]


@given(st.floats(0.5, 20), st.floats(-180, 180))
def test_a_sampled_ramp_is_exact_at_any_scale(step, angle):
    rows, columns = np.mgrid[:200, :200]
    across = step * np.exp(1j * np.radians(angle))
    matrix = np.array([[across.real, -across.imag, 100.3], [across.imag, across.real, 99.6]])
    x, y = matrix @ [[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]]
    view = Frame(columns.astype(np.uint8)).sample(matrix, (2, 2))
    assert view.ravel() == pytest.approx(x, abs=2.5 if step > 4 else 1.5)
    view = Frame(rows.astype(np.uint8)).sample(matrix, (2, 2))
    assert view.ravel() == pytest.approx(y, abs=2.5 if step > 4 else 1.5)


def test_sampling_a_large_face_averages_its_noise():
    noise = np.random.default_rng(0).normal(128, 20, (400, 400)).astype(np.uint8)
    assert Frame(noise).sample(np.array([[8.0, 0, 20], [0, 8, 20]]), (40, 40)).std() < 20 / 4 + 0.5
