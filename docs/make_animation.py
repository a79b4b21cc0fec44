"""Write docs/demo.gif: part of the demo, on a simulated clock so that no frame is dropped."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from terrain_eye_tracker import State
from terrain_eye_tracker.drawing.dashboard import Plan, draw_dashboard
from terrain_eye_tracker.drawing.matches import draw_match
from terrain_eye_tracker.drawing.overlay import draw_result
from terrain_eye_tracker.geometry.rotations import gaze_orientation, head_orientation
from terrain_eye_tracker.image.frame import Frame
from terrain_eye_tracker.simulation.loop import PictureLoop

START_S, END_S, FPS, SIZE, COLOURS = 7.3, 15.3, 8, (600, 300), 96
# A pixel that changes by less than this keeps its colour, which a GIF stores for next to nothing.
UNNOTICED = 16


def film() -> list[np.ndarray]:
    """Return the RGB frames."""
    loop, frames = PictureLoop(None, noise=0.0), []

    def watch(shot, result):
        if shot.time < START_S + len(frames) / FPS - 1e-6:
            return
        plan, person = Plan(loop.neck.angles), result.chosen
        if person and person.head.measured:
            head, gaze = person.head, person.gaze and gaze_orientation(person.head, person.gaze)
            plan = Plan(loop.neck.angles, result.state, head.point, head_orientation(head), gaze)
        terrain = result.state is State.TRACKING and loop.tracker.terrain_view()
        view = draw_result(Frame(shot.image), result)
        picture = draw_dashboard(view, draw_match(terrain) if terrain else None, plan, shot.time)
        frames.append(cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)[..., ::-1])

    loop.watch = watch
    loop.run(END_S)
    return frames


def save(frames: list[np.ndarray], path: Path) -> None:
    """Write the frames with one palette."""
    palette = Image.fromarray(np.vstack(frames[::12])).quantize(
        COLOURS, Image.MAXCOVERAGE, kmeans=3
    )
    shown, pictures = frames[0], []
    for frame in frames:
        changed = np.abs(frame.astype(int) - shown).max(2, keepdims=True) >= UNNOTICED
        shown = np.where(changed, frame, shown)
        pictures.append(Image.fromarray(shown).quantize(palette=palette, dither=0))
    pictures[0].save(
        path, save_all=True, append_images=pictures[1:], duration=1000 / FPS, loop=0, optimize=True
    )


if __name__ == "__main__":
    save(film(), Path(__file__).with_name("demo.gif"))
