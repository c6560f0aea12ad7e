# Only the dashboard, to scrub through recordings and mark what training should leave out.
args:
  recordings: null  # A folder of recordings, or one of them.

nodes:
  dashboard:
    type: recorder.nodes.review:ReviewingDashboard
    folder: ${recordings}
