"""Whole jobs in one call, on a simulated robot or a real one."""
