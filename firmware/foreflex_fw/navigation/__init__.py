"""Knowing where the robot is, and the way home."""
