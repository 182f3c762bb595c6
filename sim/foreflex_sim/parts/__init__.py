"""Models of a robot's parts."""
