"""A node's process, as the launcher starts it. It never imports `launch`, a name that ROS 2 also uses."""

import contextlib
import faulthandler
import gc
import logging
import os
import sys
import traceback

from msgs import UserError
from nodes.registry import find_node_class
from nodes.runtime.orders import Mistake
from nodes.runtime.process import Process
from nodes.runtime.tether import Tether

_BACKGROUND_NICENESS = 10


def main() -> None:
    tether = Tether()
    faulthandler.enable()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tiller").setLevel(logging.INFO)
    try:
        node_class = find_node_class(tether.assignment.type_name)
        if not node_class.essential and hasattr(os, "nice"):
            os.nice(_BACKGROUND_NICENESS)  # Before any thread starts, so that they all inherit it.
        tether.open()
        gc.freeze()  # A full collection of all that is imported would stall a frame.
        Process(node_class(**tether.assignment.parameters), tether).run()
        return
    except UserError as error:
        tether.last_report(Mistake(str(error)))
    except Exception:
        with contextlib.suppress(OSError):
            traceback.print_exc()
            sys.stderr.flush()
    os._exit(1)  # A thread of the node's own must not keep a broken process alive.


main()
