"""The node that drives the built-in simulator from its true pose."""

from msgs import Steering, Telemetry, UserError
from nodes.api import Input, Node, Output
from nodes.sim.plan import Share
from nodes.sim.teacher import Bearings, Demonstrator, Rescuer
from nodes.sim.track import Track, load_track


class Expert(Node):
    """Steers along the road's middle and labels every frame, except while drifting off on purpose."""

    telemetry = Input(Telemetry)
    steering = Output(Steering)

    recovery: Share = 0.0  # The share of labelled driving that is recovery.
    takeover: bool = False  # Never drift, but say "recovery" while another driver needs rescuing.
    seed: int = 0

    stateful = True

    def setup(self) -> None:
        self._teacher = Rescuer() if self.takeover else Demonstrator(self.recovery, self.seed)
        self._track: Track | None = None
        self._stamp = 0.0

    def on_telemetry(self, telemetry: Telemetry) -> None:
        truth = telemetry.truth
        if truth is None:
            raise UserError("The expert can only drive the built-in simulator, which says where the car is.")
        if self._track is None or (self._track.name, self._track.reverse) != (truth.track, truth.reverse):
            self._track, self._stamp = load_track(truth.track, truth.reverse), telemetry.stamp
        seconds, self._stamp = max(telemetry.stamp - self._stamp, 0.0), telemetry.stamp
        self.steering.publish(self._teacher.steer(Bearings(self._track, truth), seconds))
