"""`python -m launch FILE`."""

import contextlib
import signal

from launch.supervision.changes import Revision
from launch.supervision.display import Display
from launch.supervision.run_folder import RunFolder
from launch.supervision.supervisor import Supervisor
from launch.supervision.wiring import Wiring
from msgs import UserError


def run_graph(name: str, overrides: list[str], host: str | None, tcp: bool) -> int:
    revision = Revision(name, overrides)
    wiring = Wiring(revision.graph, host)
    revision.graph.prepare(wiring.local)
    with contextlib.ExitStack() as stack:
        folder = RunFolder(tcp)
        stack.callback(folder.remove)
        display = stack.enter_context(contextlib.closing(Display(["launcher", *revision.graph.members])))
        supervisor = Supervisor(revision, wiring, folder, display)

        def interrupt(*_: object) -> None:
            supervisor.interrupts += 1

        for kind in ("SIGINT", "SIGTERM", "SIGBREAK"):
            if hasattr(signal, kind):
                signal.signal(getattr(signal, kind), interrupt)
        words = supervisor.run()
    for word in words:
        for summary in word.summaries:
            print(summary, flush=True)
    if failures := dict.fromkeys(failure for word in words for failure in word.failures):
        raise UserError("\n".join(failures))
    return 0 if all(word.ok for word in words) else 1
