"""Learning rules, and their controls. They know no robot.

The file `some_name.py` holds the class `SomeName`, which users choose as `--rule some-name`.
"""
