"""A simulated robot on a serial port, in real time."""
