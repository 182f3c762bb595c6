"""What is known of a run, as plain data: its set-up, ticks, weights and result."""
