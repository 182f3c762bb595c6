"""What the rules are made of, and the two loops that connect a rule to a task."""
