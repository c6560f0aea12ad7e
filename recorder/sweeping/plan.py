"""From a sweep's variants to trials, checked before anything runs. The current folder is the sweep's."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from launch.files import read_settings
from launch.graph import Graph, Member
from launch.loading import load_graph
from msgs import UserError
from msgs.paths import user_path
from nodes.model.file import SHIPPED_MODEL, default_model
from nodes.parameters import plain
from nodes.steering import SteeringModel
from recorder.data import Recording, open_recordings
from recorder.scoring.courses import recording_courses, track_courses
from recorder.scoring.drivers import SHIPPED_NAME, STRAIGHT, refuse_course_overrides, steering_model
from recorder.sweeping import needs
from recorder.sweeping.digests import digest, files_digest, recording_digest, tiller_digest
from recorder.sweeping.grid import Sweep, Variant, as_list, as_text
from recorder.sweeping.tasks import Scoring, Training
from recorder.training.examples import gather
from recorder.training.recipe import load_recipe, refuse_new_shape

_LIST_HINT = (
    " In a grid a list gives alternatives, so a value that is a list needs two brackets: [[50, 120]]."
)


@dataclass(eq=False)
class Trial:
    """One variant with one seed, or with none if it does not train."""

    variant: Variant
    training: Training | None
    scoring: Scoring
    figures: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    log: Path | None = None  # Of its failure.

    @property
    def seed(self) -> int | None:
        return self.training.seed if self.training else None

    def use_model(self, path: Path) -> None:
        model = needs.portable(str(path.absolute()))
        self.scoring = replace(self.scoring, model=model, files=self.scoring.files | {model})


class Planner:
    def __init__(self, sweep: Sweep, out: Path) -> None:
        self.sweep = sweep
        names = [needs.portable(name) for name in sweep.tracks or ([] if sweep.recordings else ["lake"])]
        self.tracks = track_courses(names, sweep.direction, sweep.laps, sweep.delay)
        self.recordings = [replace(c.recording, name=c.name) for c in recording_courses(sweep.recordings)]
        extras = [user_path(name) for name in sweep.files]
        for path in extras:
            if not path.exists():
                raise UserError(f"'files' names {path}, and there is no such file or folder.")
            if out.is_relative_to(path.resolve()):
                raise UserError(f"'files' names {path}, which holds the sweep's own results. Name less.")
        self.extras = needs.relative(extras)
        self._open = functools.cache(open_recordings)

    def trials(self, variant: Variant) -> list[Trial]:
        try:
            return list(self._trials(variant))
        except UserError as error:
            hint = _LIST_HINT if "Expected `array" in str(error) else ""
            raise UserError(f"Variant '{variant.name}': {error}{hint}") from error

    def _trials(self, variant: Variant) -> Iterator[Trial]:
        name = _path(variant, "graph") or "drive.yaml"
        values = ({"speed": self.sweep.speed} if self.sweep.speed else {}) | variant.group("overrides")
        overrides = [f"{key}:={needs.portable(as_text(value))}" for key, value in values.items()]
        refuse_course_overrides(overrides)
        graph = load_graph(name, overrides)
        code = (file for member in graph.members.values() for file in needs.code_of(member.type))
        files = needs.relative([*read_settings(name, overrides).files, *code]) | self.extras
        common = {"name": variant.name, "graph": name, "overrides": overrides, "cores": self.sweep.cores}
        common |= {"time_limit": self.sweep.time_limit, "files": files}
        scoring = self._scoring(variant, graph, common)
        if not variant.trains:
            yield Trial(variant, None, scoring)
            return
        for training in self._trainings(variant, graph, common):
            key = f"scores/{digest(scoring.key, training.key)}"
            yield Trial(variant, training, replace(scoring, key=key, name=training.name))

    def _scoring(self, variant: Variant, graph: Graph, common: dict[str, Any]) -> Scoring:
        members = needs.pilot_members(graph)
        model = _path(variant, "model")
        if not (model or variant.trains) and any(_takes_the_default_model(member) for member in members):
            model = SHIPPED_NAME if default_model() == SHIPPED_MODEL else default_model().as_posix()
        if model and model != STRAIGHT:
            steering_model(model)
        named = [
            model,
            *(course.track.name for course in self.tracks),
            *(m.node.parameters() for m in members),
        ]
        files = common["files"] | needs.relative(needs.paths_in(named))
        key = digest(
            tiller_digest(),
            files_digest(files),
            [model, common["graph"], common["overrides"]],
            [(course.name, course.laps, course.delay) for course in self.tracks],
            [recording_digest(recording) for recording in self.recordings],
        )
        own = {"key": f"scores/{key}", "files": files, "model": model}
        return Scoring(**common | own, tracks=self.tracks, recordings=self.recordings)

    def _trainings(self, variant: Variant, graph: Graph, common: dict[str, Any]) -> Iterator[Training]:
        """Variants that differ only after the network, such as in speed, share a key, and so a model."""
        if not (members := needs.preprocessing_members(graph)):
            raise UserError("No node of its graph steers from a tensor, so there is no network to train.")
        changes = {
            key: needs.portable(v) if isinstance(v, str) else v for key, v in variant.group("set").items()
        }
        if init := _path(variant, "init"):
            steering_model(init)
            refuse_new_shape(changes)
        recipe = load_recipe(_path(variant, "recipe") or "default", changes)
        new, old = (
            self._data(variant.settings.get("data", "recordings")),
            self._data(variant.settings.get("old")),
        )
        gather(new, old, recipe)  # It refuses data that has too little to learn from.
        types = [recipe.network.type, *(member.type for member in members)]
        stages = [(type(m.node).__name__, plain(m.node.parameters()), m.inputs, m.outputs) for m in members]
        folders = [Path(o) for o in recipe.network.options.values() if isinstance(o, str) and Path(o).name]
        named = needs.paths_in([init, folders, *(member.node.parameters() for member in members)])
        shaping = (
            needs.relative([*named, *(file for name in types for file in needs.code_of(name))]) | self.extras
        )
        identity = digest(
            tiller_digest(),
            files_digest(shaping),
            [msgspec.to_builtins(recipe), init, stages, self.sweep.cores, self.sweep.gpus > 0],
            [[recording_digest(recording) for recording in part] for part in (new, old)],
        )
        for seed in dict.fromkeys(self.sweep.seeds):
            own: dict[str, Any] = {
                "key": f"models/{digest(identity, seed)}",
                "name": f"{variant.name}, seed {seed}",
            }
            yield Training(
                **common | own | {"files": common["files"] | shaping},
                recordings=[*new, *old],
                new=len(new),
                recipe=recipe,
                seed=seed,
                init=init,
                gpus=self.sweep.gpus,
            )

    def _data(self, sources: Any) -> list[Recording]:
        return [] if sources is None else self._open(tuple(map(str, as_list(sources))))


def _path(variant: Variant, key: str) -> str | None:
    value = variant.settings.get(key)
    return None if value is None else needs.portable(str(value))


def _takes_the_default_model(member: Member) -> bool:
    return isinstance(member.node, SteeringModel) and member.node.model is None
