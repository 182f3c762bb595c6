"""Behaviours that several tasks are built from."""
