# A node from a file of one's own drives in place of the network.
include: drive.yaml

nodes:
  steering: {type: lane_follower.py:LaneFollower}
  preprocess: {enabled: false}
