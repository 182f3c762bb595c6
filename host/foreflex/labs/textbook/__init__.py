"""Learning rules that no robot task needs, in numpy, one a file."""
