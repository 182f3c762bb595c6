"""The MCAP container, for one channel of messages that are all the same size.

The `mcap` package encodes the other records. Its writer and reader handle messages one at a
time, and keep an object for each chunk; here a chunk is one numpy array, and memory stays flat.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream, RecordBuilder
from mcap.opcode import Opcode

MAGIC = b"\x89MCAP0\r\n"
RECORD = struct.Struct("<BQ")  # opcode and length
CHUNK = struct.Struct("<16xQII")  # size and CRC unpacked, and the length of the compression's name
MESSAGE_HEAD = [
    ("opcode", "u1"),
    ("length", "<u8"),
    ("channel", "<u2"),
    ("sequence", "<u4"),
    ("log_time", "<u8"),
    ("publish_time", "<u8"),
]
ID = 1  # of the one schema, and of the one channel
MAX_RECORD_BYTES = 64_000_000
DAMAGE = (zstandard.ZstdError, struct.error, ValueError, KeyError, EOFError)


def record_type(message: np.dtype) -> np.dtype:
    return np.dtype([*MESSAGE_HEAD, ("message", message)])


def encoded(*parts: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for part in parts:
        part.write(builder)
    return bytes(builder.end())


class Writer:
    """Each call leaves whole records with the operating system, so a killed writer loses none."""

    def __init__(
        self, file: IO[bytes], library: str, schema: records.Schema, channel: records.Channel
    ) -> None:
        self.file = file
        self.at = 0
        self.packer = zstandard.ZstdCompressor(level=1)
        self.declared = {Opcode.SCHEMA: encoded(schema), Opcode.CHANNEL: encoded(channel)}
        self.indexes: dict[Opcode, IO[bytes]] = {
            opcode: SpooledTemporaryFile(1 << 16)  # noqa: SIM115 (`close` does that)
            for opcode in (Opcode.CHUNK_INDEX, Opcode.METADATA_INDEX)
        }
        self.totals = records.Statistics(0, 1, {}, 0, 0, 0, 0, 0, 1)
        self._write(MAGIC + encoded(records.Header("", library), schema, channel))

    def add_metadata(self, name: str, fields: dict[str, str]) -> None:
        record = encoded(records.Metadata(name, fields))
        index = records.MetadataIndex(self.at, len(record), name)
        self.indexes[Opcode.METADATA_INDEX].write(encoded(index))
        self.totals.metadata_count += 1
        self._write(record)

    def add_chunk(self, rows: np.ndarray) -> None:
        """`rows` are of `record_type`, with `message`, `sequence` and `log_time` filled in."""
        rows["opcode"], rows["length"] = Opcode.MESSAGE, rows.itemsize - RECORD.size
        rows["channel"], rows["publish_time"] = ID, rows["log_time"]
        data = rows.tobytes()
        packed = self.packer.compress(data)
        first_ns, last_ns = int(rows["log_time"][0]), int(rows["log_time"][-1])
        chunk = encoded(
            records.Chunk("zstd", packed, last_ns, first_ns, zlib.crc32(data), len(data))
        )
        offsets = np.arange(0, len(data), rows.itemsize, dtype="<u8")
        entries = np.column_stack((rows["log_time"], offsets)).tobytes()
        head = struct.pack("<BQHI", Opcode.MESSAGE_INDEX, len(entries) + 6, ID, len(entries))
        index = records.ChunkIndex(
            chunk_length=len(chunk),
            chunk_start_offset=self.at,
            compression="zstd",
            compressed_size=len(packed),
            message_end_time=last_ns,
            message_index_length=len(head) + len(entries),
            message_index_offsets={ID: self.at + len(chunk)},
            message_start_time=first_ns,
            uncompressed_size=len(data),
        )
        self.indexes[Opcode.CHUNK_INDEX].write(encoded(index))
        totals = self.totals
        totals.message_start_time = totals.message_start_time or first_ns
        totals.message_end_time = last_ns
        totals.chunk_count += 1
        totals.message_count += len(rows)
        self._write(chunk + head + entries)

    def finish(self) -> None:
        """Write the summary, by which other programs seek, and the footer."""
        self._write(encoded(records.DataEnd(0)))
        self.totals.channel_message_counts = {ID: self.totals.message_count}
        fixed = {**self.declared, Opcode.STATISTICS: encoded(self.totals)}
        groups = {opcode: io.BytesIO(data) for opcode, data in fixed.items()} | self.indexes
        summary_at, places = self.at, []
        for opcode, group in groups.items():
            group_at = self.at
            group.seek(0)
            while data := group.read(1 << 20):
                self._write(data)
            places.append(records.SummaryOffset(opcode, group_at, self.at - group_at))
        self._write(encoded(*places, records.Footer(summary_at, self.at, 0)) + MAGIC)
        self.close()

    def close(self) -> None:
        for file in *self.indexes.values(), self.file:
            file.close()

    def _write(self, data: bytes) -> None:
        self.file.write(data)
        self.file.flush()
        self.at += len(data)


def scan(file: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The opcode and length of each whole record of the data, with `file` at its body."""
    size, at = file.seek(0, io.SEEK_END), len(MAGIC)
    while at + RECORD.size <= size:
        file.seek(at)
        opcode, length = RECORD.unpack(file.read(RECORD.size))
        at += RECORD.size + length
        if at > size or length > MAX_RECORD_BYTES or opcode in (0, Opcode.DATA_END):
            return
        yield opcode, length


def read_metadata(body: bytes) -> records.Metadata:
    note: records.Metadata = records.Metadata.read(ReadDataStream(io.BytesIO(body)))
    return note


def unpacked(body: bytes, unpacker: zstandard.ZstdDecompressor) -> memoryview:
    """The records in a chunk, from its first message on."""
    size, crc, name_bytes = CHUNK.unpack_from(body)
    data = body[CHUNK.size + name_bytes + 8 :]
    if name_bytes:
        if max(size, zstandard.frame_content_size(data)) > MAX_RECORD_BYTES:
            raise ValueError("oversized chunk")
        data = unpacker.decompress(data, size)
    if len(data) != size or crc not in (0, zlib.crc32(data)):
        raise ValueError("damaged chunk")
    at = 0
    while at < size and data[at] != Opcode.MESSAGE:
        at += RECORD.size + RECORD.unpack_from(data, at)[1]
    return memoryview(data)[at:]
