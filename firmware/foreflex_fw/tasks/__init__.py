"""Tasks, one a file. `some_name.py` holds the declaration `TASK` and the class `SomeName`."""
