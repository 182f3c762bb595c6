"""Which chip this is, for the drivers that address its registers."""

import os

ON_RP2040 = os.uname().machine.endswith("RP2040")  # or else an RP2350
