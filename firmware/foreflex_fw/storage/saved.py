"""What the robot keeps while it is off: its name, saved settings, weights and journals."""

import binascii

from foreflex_fw.core.brain import Brain
from foreflex_fw.core.declarations import Refusal
from foreflex_fw.portable import TYPE_CHECKING, Any
from foreflex_fw.storage.store import Store

if TYPE_CHECKING:
    from foreflex_fw.storage.journal import Journal

JOURNALS = 8  # the newest are kept


class Saved:
    def __init__(self, store: Store) -> None:
        self.store = store
        fields, _ = store.read("settings") or ({"name": "", "settings": {}}, b"")
        self.name: str = fields["name"]
        self.settings: dict[str, Any] = fields["settings"]

    def save_settings(self, values: "dict[str, Any]", forget: Any = ()) -> None:
        """Add `values` to the saved settings, and drop those named in `forget`."""
        settings = {name: value for name, value in self.settings.items() if name not in forget}
        settings.update(values)
        if settings != self.settings:  # a copy would push out an earlier version
            self.store.write("settings", {"name": self.name, "settings": settings})
        self.settings = settings

    def save_name(self, name: str) -> None:
        self.store.write("settings", {"name": name, "settings": self.settings})
        self.name = name

    def save_weights(self, record: str, brain: Brain, shape: "dict[str, Any]") -> None:
        """`shape` holds the settings that decide what each weight means."""
        weights = brain.context.weights
        fields = {
            "task": brain.task_name,
            "rule": brain.rule_name,
            "layout": weights.layout(),
            "shape": shape,
        }
        self.store.write(record, fields, *(block for _, block in weights.blocks))

    def weights(self) -> "tuple[Any, bytes]":
        record = self.store.read("weights")
        if record is None:
            raise Refusal("the robot has no stored weights; run with --save robot first")
        return record[0]["layout"], record[1]

    def save_journal(
        self, journal: "Journal", ticks: int, ended: str, saved: "str | None", firmware: Any
    ) -> None:
        """`saved` is the record that the run's weights went to."""
        fields, parts = journal.record(ticks, ended)
        self.store.write("runs", {})  # first, so that a cut never gives two runs one number
        fields["number"] = number = self.store.saves("runs")
        fields["weights_crc32"] = "%08x" % weights_crc32(journal.brain)
        fields["saved"] = saved
        fields["firmware"] = firmware
        self.store.write("journal%d" % (number % JOURNALS), fields, *parts)


def weights_crc32(brain: Brain) -> int:
    checksum = 0
    for _, block in brain.context.weights.blocks:
        checksum = binascii.crc32(block, checksum)
    return checksum
