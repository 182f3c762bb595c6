"""What every run is made of: settings and signals, senses, wheels, the motor gate and a task."""
