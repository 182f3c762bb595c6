"""Models: one file for each kind of part, with a subclass of `Part` that is named after it."""
