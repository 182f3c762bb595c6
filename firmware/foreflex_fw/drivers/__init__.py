"""Drivers of the controller itself. Those of a robot's parts are in `parts`."""
