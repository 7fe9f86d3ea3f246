"""Turn binary OTLP into OTLP JSON, one export request a line.

A file is one request, as an OTLP/HTTP client sends it, or a series of frames, as the Collector's file exporter writes
them: a length in four big-endian bytes, then a request in protobuf or JSON, which may be compressed with zstd.
"""

import base64
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import orjson

from headwater.graph.events import Place
from headwater.loaders.records import TORN_END, LoadReport, Loss
from headwater.loaders.sources import limits
from headwater.loaders.sources.compression import ZSTD_MAGIC, ZSTD_MODULE, check_unpacked_size, decompress_blocks
from headwater.loaders.sources.files import Unreadable
from headwater.loaders.sources.json_values import nested_objects

_LENGTH_BYTES = 4
_RESOURCE_TAG = b"\x0a"  # Field 1, length-delimited. It opens a request, and also each resource's entry in that.
_SCOPE_TAG = b"\x12"  # Field 2, which opens an entry that has no resource.
_VARINT_CONTINUES = bytes(range(0x80, 0x100))
_ID_FIELDS = ("traceId", "spanId", "parentSpanId")
_TRACE_ID_BYTES = 16


def looks_like_otlp(head: bytes) -> bool:
    """Return whether a file starts as binary OTLP does. This is cheap, and a text file may pass by chance."""
    return _is_framed(head) or _starts_request(head)


def otlp_to_json_lines(name: str, path: Path, load_report: LoadReport) -> Iterator[bytes]:
    """Yield each request as a line of OTLP JSON. A frame that holds none gives an empty line, so lines count frames."""
    size, unpacked = path.stat().st_size, 0
    for number, frame in enumerate(_frames(name, path, load_report), 1):
        try:
            data = _decompressed(name, frame)
            check_unpacked_size(name, unpacked := unpacked + len(data), size)
            yield (data.strip() if data.startswith(b"{") else orjson.dumps(_request(data))) + b"\n"
        except ValueError as error:
            load_report.reject(Place(name, line=number), f"this message {error}", Loss(bytes=len(frame)))
            yield b"\n"


def _starts_request(data: bytes) -> bool:
    after_length = data[1:].lstrip(_VARINT_CONTINUES)[1:]
    has_control_bytes = b"\x12" in data  # Every attribute and scope has this tag, and text has no such character.
    return data.startswith(_RESOURCE_TAG) and after_length.startswith((_RESOURCE_TAG, _SCOPE_TAG)) and has_control_bytes


def _is_framed(head: bytes) -> bool:
    length, first = int.from_bytes(head[:_LENGTH_BYTES]), head[_LENGTH_BYTES:]
    opens_request = _starts_request(first) or first.startswith((ZSTD_MAGIC, b'{"resource'))
    return 0 < length <= limits.RECORD_BYTES and not head.startswith(_RESOURCE_TAG) and opens_request


def _frames(name: str, path: Path, load_report: LoadReport) -> Iterator[bytes]:
    size, too_large = path.stat().st_size, f"is larger than the limit of {limits.RECORD_BYTES >> 20} MB"
    with path.open("rb") as stream:
        is_framed = _is_framed(stream.peek())
        if not is_framed:
            if size > limits.RECORD_BYTES:
                raise Unreadable(name, f"its one OTLP message {too_large}")
            yield stream.read()
        number = 0
        while prefix := stream.read(_LENGTH_BYTES):
            length, remaining, number = int.from_bytes(prefix), size - stream.tell(), number + 1
            if not 0 < length <= limits.RECORD_BYTES and remaining:
                message = f"this message has no length or {too_large}, so the rest of the file cannot be read"
                load_report.reject(Place(name, line=number), message, Loss(bytes=remaining))
                return
            if length > remaining or not remaining:
                load_report.reject(Place(name, line=number), "a torn message: the file ends inside it", TORN_END)
                return
            yield stream.read(length)


def _decompressed(name: str, frame: bytes) -> bytes:
    if not frame.startswith(ZSTD_MAGIC):
        return frame
    try:
        return b"".join(decompress_blocks(name, BytesIO(frame), ZSTD_MODULE, LoadReport()))
    except Unreadable as error:
        raise ValueError(f"cannot be read: {error.reason}") from error


def _request(data: bytes) -> dict[str, Any]:
    """Return a request for traces or logs in its JSON form. Nothing in the bytes says which, so both are tried."""
    from google.protobuf.json_format import MessageToDict  # Slow to import, and seldom needed.
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    for message in (TracesData(), LogsData()):
        try:
            message.ParseFromString(data)
        except DecodeError:
            continue
        if isinstance(message, TracesData):
            spans = (span for entry in message.resource_spans for scope in entry.scope_spans for span in scope.spans)
            fits = any(len(span.trace_id) == _TRACE_ID_BYTES and span.start_time_unix_nano for span in spans)
        else:
            logs = (log for entry in message.resource_logs for scope in entry.scope_logs for log in scope.log_records)
            fits = any(log.time_unix_nano or log.observed_time_unix_nano or log.trace_id for log in logs)
        if fits:
            return _with_hex_ids(MessageToDict(message, use_integers_for_enums=True))
    raise ValueError("is damaged, or holds neither OTLP spans nor log records")


def _with_hex_ids(request: dict[str, Any]) -> dict[str, Any]:
    """Return the request with its ids changed in place from protobuf's base64 to OTLP JSON's hex."""
    for item in nested_objects(request):
        item |= {field: base64.b64decode(item[field]).hex() for field in _ID_FIELDS if field in item}
    return request
