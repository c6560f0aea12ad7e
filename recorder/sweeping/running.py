"""Taking each trial from training to scoring. Where and when a task runs is up to `submit`."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from launch.cli import note, progress
from recorder.sweeping.digests import changed_files
from recorder.sweeping.local import Submit
from recorder.sweeping.plan import Trial
from recorder.sweeping.process import Outcome
from recorder.sweeping.store import Store
from recorder.sweeping.tasks import MODEL, Task, Training


def run_trials(trials: Sequence[Trial], store: Store, submit: Submit) -> None:
    """Fill in each trial's figures or its error."""
    running: dict[Future[Outcome], Task] = {}
    waiting: dict[str, list[Trial]] = {}

    def advance(trial: Trial) -> None:
        if task := next_task(trial, store):
            if task.key not in waiting:
                running[submit(task)] = task
            waiting.setdefault(task.key, []).append(trial)

    for trial in trials:
        advance(trial)
    with progress() as bar:
        sweeping = bar.add_task("Trials", total=len(trials))
        while running:
            bar.update(sweeping, completed=len(trials) - sum(map(len, waiting.values())))
            # A wait without a limit cannot be interrupted on Windows.
            for future in wait(running, 1, FIRST_COMPLETED).done:
                task = running.pop(future)
                outcome = _outcome(task, future)
                if outcome.error is None:
                    store.keep(task.key, outcome)
                    note(f"{'Trained' if isinstance(task, Training) else 'Scored'} {task.name}.")
                    for trial in waiting.pop(task.key):
                        advance(trial)
                else:
                    log = store.keep_failure(task.key, outcome)
                    note(f"Failed: {task.name}. {outcome.error}\n  Log: {log}")
                    for trial in waiting.pop(task.key):
                        trial.error, trial.log = outcome.error, log


def next_task(trial: Trial, store: Store) -> Task | None:
    """What the trial still needs. If that is nothing, it gets its figures."""
    if trial.training:
        if not store.has(trial.training.key):
            return trial.training
        trial.use_model(store.folder / trial.training.key / MODEL)
    if not store.has(trial.scoring.key):
        return trial.scoring
    trial.figures = store.figures(trial.scoring.key)
    return None


def _outcome(task: Task, future: Future[Outcome]) -> Outcome:
    if changed := changed_files(task.files):  # Its result would be filed under what they were.
        return Outcome(f"{changed[0]} was changed while the sweep ran.")
    try:
        return future.result()
    except Exception as error:  # Such as Ray giving up after several workers have died.
        return Outcome(f"{type(error).__name__}: {error}")
