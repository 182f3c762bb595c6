"""The PyBullet world: floor, obstacles and the robot's chassis."""
