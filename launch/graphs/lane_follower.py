"""A worked example: classical computer vision in place of the network. Copy it and change it."""

import numpy as np

from msgs import Frame, Steering
from nodes import Input, Node, Output
from nodes.camera import road_to_pixels
from nodes.vehicle import pursue

CELL = 0.1  # Metres, in the view from above.
AHEAD, ACROSS = np.meshgrid(np.arange(14, 4, -CELL), np.arange(-9, 9, CELL), indexing="ij")


class LaneFollower(Node):
    """Looks at the road from above, and takes the arc that stays furthest from anything that is not road."""

    frame = Input(Frame)
    steering = Output(Steering)

    vivid: int = 105  # Grass, dirt, kerbs and paint have more colour than this; asphalt has less.
    bright: int = 190
    dark: int = 20

    def setup(self) -> None:
        self.pixels = road_to_pixels(AHEAD.ravel(), ACROSS.ravel()).reshape(*AHEAD.shape, 2).astype("float32")
        self.swerves = np.linspace(-6, 6, 121)  # Where each arc is, sideways, at the far end.
        arcs = np.outer(self.swerves, (AHEAD[:, 0] / AHEAD.max()) ** 2)
        self.arc_columns = np.rint((arcs - ACROSS.min()) / CELL).astype(int)

    def on_frame(self, frame: Frame) -> None:
        import cv2

        above = cv2.remap(frame.image(), self.pixels, None, cv2.INTER_LINEAR)
        _, saturation, value = cv2.split(cv2.cvtColor(above, cv2.COLOR_RGB2HSV))
        verge = (saturation > self.vivid) & (value > 90) | (value > self.bright) | (value < self.dark)
        clearance = cv2.distanceTransform((~verge).astype("uint8"), cv2.DIST_L2, 3)
        scores = np.log1p(clearance[np.arange(len(AHEAD)), self.arc_columns]).sum(axis=1)
        self.steering.publish(Steering(value=pursue(AHEAD.max(), self.swerves[scores.argmax()])))
