"""The classic experiments, one a file. Where the firmware has the rule, they run that one."""

NAMES = (
    "rescorla-wagner",
    "secondary-conditioning",
    "dopamine",
    "random-walk",
    "cliff",
    "maze",
    "ico-timing",
    "stability",
    "one-shot",
    "two-layer",
)
