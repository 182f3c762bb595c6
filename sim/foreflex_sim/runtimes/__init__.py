"""Where the firmware runs while the simulator steps it."""
