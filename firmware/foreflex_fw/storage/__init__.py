"""What the robot keeps on its flash."""
