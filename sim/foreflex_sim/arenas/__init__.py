"""Arenas: their file format, the ones that have a name, and where a robot may start."""
