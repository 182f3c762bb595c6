"""The tick message. Its fields all have a fixed width, so numpy can write and read it whole."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foreflex.records.setup import Setup, Signal
from foreflex.records.telemetry import TRUTH, Columns, as_integers

FORMAT = 1
TOPIC = "/ticks"
MESSAGE = "foreflex.Tick"
# Many a reading changes no output, so replay alone could not tell that it was altered.
CHECKSUM = Signal("readings_checksum", 1, "", "Of this tick's raw readings")


def logged_signals(setup: Setup) -> list[Signal]:
    return [*setup.signals, *(TRUTH if setup.arena else ())]


def checksum(columns: Columns, readings: Sequence[Signal]) -> NDArray[np.int32]:
    """The factors are odd, so a change in any one reading changes it."""
    factors = np.array([pow(0x01000193, n + 1, 1 << 32) for n in range(len(readings))], np.int64)
    return np.asarray(as_integers(columns, readings) @ factors).astype(np.int32)


def descriptor(signals: Sequence[Signal]) -> bytes:
    # Imported here, as reading a log has no need of protobuf.
    from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    files = FileDescriptorSet()
    package, name = MESSAGE.split(".")
    # In proto2 a zero is kept, so a message that another program re-encodes keeps its size.
    file = files.file.add(name="foreflex/tick.proto", package=package, syntax="proto2")
    message = file.message_type.add(name=name)
    for number, signal in enumerate([*signals, CHECKSUM], 1):
        kind = Field.TYPE_SFIXED32 if signal.scale == 1 else Field.TYPE_DOUBLE
        message.field.add(name=signal.name, number=number, type=kind, label=Field.LABEL_OPTIONAL)
    return files.SerializeToString()


def blank_message(signals: Sequence[Signal]) -> np.ndarray:
    """One encoded message, as a structured array: each field follows its protobuf tag."""
    fields, tags = [], {}
    for number, signal in enumerate([*signals, CHECKSUM], 1):
        whole = signal.scale == 1
        tag = number << 3 | (5 if whole else 1)
        tags[f"#{number}"] = tag if tag < 128 else (tag & 127) | 128 | (tag >> 7) << 8
        fields += [(f"#{number}", "u1" if tag < 128 else "<u2")]
        fields += [(signal.name, "<i4" if whole else "<f8")]
    message = np.zeros(1, fields)
    for name, tag in tags.items():
        message[name] = tag
    return message
