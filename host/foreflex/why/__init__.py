"""Why it learned: what went on inside a learner, worked out again by the firmware's own code."""
