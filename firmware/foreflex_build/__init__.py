"""Building the firmware for a chip. It runs on the host."""
