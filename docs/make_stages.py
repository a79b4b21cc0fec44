"""Draw docs/stages.jpg: the stages of a search and of a measurement, on the portrait."""

from pathlib import Path

import cv2
import numpy as np

from terrain_eye_tracker import EyeDetector, EyeTracker
from terrain_eye_tracker.detection.pairs import pairs_of, screened_pairs
from terrain_eye_tracker.detection.pits import likely_pits, pits_of
from terrain_eye_tracker.drawing.overlay import draw_result, draw_terrain
from terrain_eye_tracker.drawing.pen import caption
from terrain_eye_tracker.image.frame import Frame
from terrain_eye_tracker.image.pyramid import atlases
from terrain_eye_tracker.simulation.scene import portrait
from terrain_eye_tracker.terrain.labels import terrain_map

SIDE, MARK = 300, (60, 230, 255)


def panels():
    picture = cv2.resize(portrait().picture[10:230, 115:335], (SIDE, SIDE))
    grey, detector = Frame(picture).grey(), EyeDetector()
    settings, model = detector.settings, detector.model
    atlas = next(atlases(grey, 46, 50, pyramid=True))
    likely = likely_pits(atlas, settings, model)

    def marked(found):
        image = picture // 2
        points = found.points.reshape(len(found.points), -1)
        for ends in atlas.to_picture(points, found.levels[:, None]):
            pixels = [(round(end.real), round(end.imag)) for end in ends]
            cv2.line(image, pixels[0], pixels[-1], MARK, 1, cv2.LINE_AA)
            for pixel in pixels:
                cv2.circle(image, pixel, 3, MARK, -1, cv2.LINE_AA)
        return image

    yield "1 Terrain labels", draw_terrain(terrain_map(grey, 2.5), np.zeros(0))[:SIDE, :SIDE]
    yield "2 Pits at one scale", marked(pits_of(atlas, settings))
    yield "3 Pits that may be eyes", marked(likely)
    yield "4 Their pairs", marked(pairs_of(atlas, likely, settings))
    yield (
        "5 The pair that is judged first",
        marked(screened_pairs(atlas, likely, settings, model, 0).best(1)),
    )
    yield "6 Pupils, head and gaze", draw_result(Frame(picture), EyeTracker().update(picture, 0))


if __name__ == "__main__":
    tiles = []
    for title, image in panels():
        tiles.append(np.pad(image, ((26, 2), (2, 2), (0, 0)), constant_values=25))
        caption(tiles[-1], title, (2, 24), (235, 235, 235), 0.5)
    sheet = np.vstack([np.hstack(tiles[:3]), np.hstack(tiles[3:])])
    cv2.imwrite(str(Path(__file__).with_name("stages.jpg")), sheet)
