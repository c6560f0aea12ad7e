import numpy as np

from recorder.scoring.drivers import find_driver
from recorder.scoring.saliency import PATCH, first_answer, overlay, saliency

NOISE = np.random.default_rng(0).integers(0, 256, (160, 320, 3), np.uint8)
NODES = """
from msgs import Frame, Steering
from nodes import Input, Node, Output

class Peeker(Node):
    frame = Input(Frame)
    steering = Output(Steering)

    def on_frame(self, frame):
        self.steering.publish(Steering(value=float(frame.image()[100:104, 200:204].std() / 255)))

class Remembering(Peeker):
    stateful = True

class Decoder(Peeker):
    def on_frame(self, frame):
        super().on_frame(Frame(jpeg=frame.jpeg))

class Rate(Node):
    wish = Input(Steering)
    steering = Output(Steering)
    stateful = True

    def setup(self):
        self.last = -1.0

    def on_wish(self, wish):
        self.steering.publish(Steering(value=wish.value / (wish.stamp - self.last)))
        self.last = wish.stamp
"""
GRAPH = """
include: drive.yaml
nodes:
  steering: {type: "mine.py:Decoder", outputs: {steering: wish}}
  rate: {type: "mine.py:Rate", outputs: {steering: model}}
"""


def answer_of(name, folder):
    (folder / "mine.py").write_text(NODES)
    return first_answer(find_driver(overrides=[f"steering.type:={folder}/mine.py:{name}"]).pilot(), 20.0)


def test_only_the_patch_that_a_node_looks_at_is_lit(tmp_path):
    changes = saliency(NOISE, answer_of("Peeker", tmp_path))
    assert np.argwhere(changes).tolist() == [[100 // PATCH, 200 // PATCH]]
    lit = overlay(NOISE, changes).astype(int)
    assert np.ptp(lit[104, 200]) > 150 and not np.ptp(lit[:60], axis=2).any()


def test_a_node_may_read_the_jpeg_and_the_nodes_after_it_are_not_shown_the_patches(tmp_path):
    (tmp_path / "mine.py").write_text(NODES)
    (tmp_path / "graph.yaml").write_text(GRAPH)
    changes = saliency(NOISE, first_answer(find_driver(graph=str(tmp_path / "graph.yaml")).pilot(), 20.0))
    assert np.unravel_index(changes.argmax(), changes.shape) == (100 // PATCH, 200 // PATCH)


def test_a_node_with_a_memory_has_no_saliency(tmp_path):
    assert answer_of("Remembering", tmp_path) is None
