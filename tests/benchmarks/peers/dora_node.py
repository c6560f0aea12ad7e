"""Both ends of a round trip in dora-rs: `ping` times it, and `pong` sends back what it gets."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from dora import Node

node = Node()
inputs = (event["value"] for event in node if event["type"] == "INPUT")
if sys.argv[1] == "pong":
    for value in inputs:
        node.send_output("out", value)
else:
    times = {}
    for size in json.loads(os.environ["SIZES"]):
        payload, times[size] = pa.array(np.frombuffer(os.urandom(size), np.uint8)), []
        for _ in range(int(os.environ["TRIPS"])):
            sent = time.perf_counter()
            node.send_output("out", payload)
            echo = next(inputs)
            times[size].append(time.perf_counter() - sent)
            assert len(echo) == size
    Path(os.environ["RESULT"]).write_text(json.dumps(times))
