"""The `tiller` command. It offers every `python -m` command, even where ROS 2's `launch` hides ours."""

import runpy
import sys
from pathlib import Path

_RECORDER_COMMANDS = (
    "train",
    "evaluate",
    "dagger",
    "sweep",
    "inspect",
    "exclude",
    "export",
    "convert",
    "signs",
)
_USAGE = f"""\
usage: tiller COMMAND [ARGUMENTS ...]

  tiller launch drive.yaml     run a graph; the same as `python -m launch drive.yaml`
  tiller check|graph|nodes|topics|echo|hz|keys
                               the launcher's tools
  tiller {"|".join(_RECORDER_COMMANDS)}
                               the same as `python -m recorder.COMMAND`

Each command has --help."""


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help"):
        print(_USAGE)
        return
    sys.path.insert(0, str(Path(__file__).parent))
    if command in ("launch", *_RECORDER_COMMANDS):
        del sys.argv[1]
    module = f"recorder.{command}" if command in _RECORDER_COMMANDS else "launch"
    runpy.run_module(module, run_name="__main__", alter_sys=True)
