"""Controlling one robot: preparing, starting, watching, saving and replaying a run."""
