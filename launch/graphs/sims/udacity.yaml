args:
  driver: human
  port: 4567  # Fixed in the simulator's build.
