# What driving and recording share. A null leaves the choice to the node.
args:
  sim: builtin   # builtin or udacity
  speed: null    # mph
  record: false
  recordings: null
  dashboard: true

include:
  - sims/${sim}.yaml
  - drivers/${driver}.yaml

nodes:
  bridge:
    type: nodes.bridge.node:Bridge
    port: ${port}
  speed:
    type: nodes.control.speed:Speed
    speed: ${speed}
  arbiter:
    type: nodes.control.arbiter:Arbiter
  recorder:
    type: recorder.nodes.record:Recorder
    enabled: ${record}
    folder: ${recordings}
  dashboard:
    type: recorder.nodes.review:ReviewingDashboard
    enabled: ${dashboard}
    folder: ${recordings}
