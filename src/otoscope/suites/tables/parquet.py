"""Parquet files, a few rows at a time, so that gigabytes of embedded sound never sit in memory."""

import datetime
import math
from collections.abc import Collection, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from otoscope.core.errors import Problem
from otoscope.storage.files import from_json
from otoscope.suites import limits
from otoscope.suites.tables.embedded import EmbeddedPath, embedded_bytes, embedded_name, store_embedded
from otoscope.suites.tables.rows import DecimalText, Row, require_distinct
from otoscope.suites.text import bad_file, read_start

_BATCH = 8
_BUFFER = 1 << 20


def parquet_records(path: Path, columns: Collection[str] | None = None) -> Iterator[dict[str, Any]]:
    """Each row as Python values, embedded bytes included; of `columns`, those that the file has."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if read_start(path).startswith(b"version https://git-lfs"):
        raise bad_file(path, "is a Git LFS pointer, not the data; run git lfs pull")
    try:
        # An open file, since pyarrow would take some names for addresses.
        with path.open("rb") as source, pq.ParquetFile(source, buffer_size=_BUFFER, pre_buffer=False) as file:
            schema = file.schema_arrow
            require_distinct(schema.names, str(path))
            if file.metadata.num_rows > limits.ROWS:
                raise bad_file(path, limits.TOO_MANY_ROWS)
            if _text_bytes(file) > limits.FILE_BYTES:
                raise bad_file(path, limits.TOO_LARGE)
            names = [name for name in schema.names if columns is None or name in columns]
            features = _features(schema.metadata)
            for batch in file.iter_batches(_BATCH, columns=names, use_threads=False):
                # As a double, the 0.1 of a single-precision column would read 0.10000000149.
                for at, field in enumerate(batch.schema):
                    if pa.types.is_float32(field.type):
                        batch = batch.set_column(at, field.name, batch[at].cast(pa.string()).cast(pa.float64()))
                    elif "[ns" in str(field.type):
                        batch = batch.set_column(
                            at, field.name, batch[at].cast(_in_microseconds(field.type), safe=False)
                        )
                yield from (_with_label_names(row, features) for row in batch.to_pylist(maps_as_pydicts="strict"))
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        cause = str(error).strip().partition("\n")[0][:120]
        raise bad_file(path, f"is not a whole Parquet file ({cause}); copy or export it again") from None


def _in_microseconds(kind: Any) -> Any:
    """Python's times hold no nanoseconds, and pyarrow refuses them unless pandas is installed."""
    import pyarrow as pa

    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_in_microseconds(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_in_microseconds(kind.key_type), _in_microseconds(kind.item_type))
    if hasattr(kind, "value_type"):
        inner = _in_microseconds(kind.value_type)
        return inner if pa.types.is_dictionary(kind) else pa.large_list(inner)
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")


def _features(metadata: dict[bytes, bytes] | None) -> Any:
    """What Hugging Face's `datasets` says of the columns."""
    try:
        return from_json((metadata or {})[b"huggingface"].decode())["info"]["features"]
    except (LookupError, TypeError, ValueError):
        return None


def _with_label_names(value: Any, feature: Any) -> Any:
    """A `ClassLabel` is stored as its position among the names, or as -1 where there is none."""
    if isinstance(feature, list) and feature:
        feature = {"_type": "List", "feature": feature[0]}
    if not isinstance(feature, dict):
        return value
    if feature.get("_type") == "ClassLabel" and isinstance(value, int) and (names := feature.get("names")):
        return names[value] if 0 <= value < len(names) else None
    inner = feature.get("feature", feature) if "_type" in feature else feature
    if isinstance(value, dict) and isinstance(inner, dict):
        return {name: _with_label_names(each, inner.get(name)) for name, each in value.items()}
    return [_with_label_names(each, inner) for each in value] if isinstance(value, list) else value


def _text_bytes(file: Any) -> int:
    """As the file states them, before anything is unpacked."""
    texts = [at for at, column in enumerate(file.schema) if column.logical_type.type == "STRING"]
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    return sum(group.column(at).total_uncompressed_size for group in groups for at in texts)


def parquet_rows(path: Path, embedded: Path | None) -> Iterator[Row | Problem]:
    """Embedded recordings are stored in the folder `embedded`; without one they are only named."""
    total = 0
    for number, record in enumerate(parquet_records(path), 1):
        place = f"{path}, row {number}"
        try:
            values = {name: _plain(value, embedded) for name, value in record.items()}
        except ValueError as error:
            yield Problem(place, str(error))
            continue
        size = len(str(values))
        if (total := total + size) > limits.FILE_BYTES:
            raise bad_file(path, limits.TOO_LARGE)
        yield Row(place, values) if size <= limits.ROW_CHARACTERS else Problem(place, limits.ROW_TOO_LONG)


def _plain(value: Any, embedded: Path | None) -> Any:
    """As the same value would be read from JSON."""
    if isinstance(value, bytes) and (text := _as_text(value)) is not None:
        return text
    if (content := embedded_bytes(value)) is not None:
        return EmbeddedPath(store_embedded(content, embedded.absolute()) if embedded else embedded_name(content))
    if isinstance(value, dict):
        if value.keys() == {"bytes", "path"}:
            return value["path"]
        # A struct has every key that any row has.
        return {str(name): _plain(each, embedded) for name, each in value.items() if each is not None} or None
    if isinstance(value, list | tuple):
        return [_plain(each, embedded) for each in value]
    if isinstance(value, float):
        # pandas turns a column of whole numbers into floats as soon as one cell is empty.
        return None if math.isnan(value) else int(value) if value.is_integer() else DecimalText(repr(value))
    if isinstance(value, datetime.timedelta):
        return repr(value.total_seconds())
    if isinstance(value, Decimal):
        return DecimalText(f"{value:f}")
    return value if value is None or isinstance(value, str | int) else str(value).removesuffix(" 00:00:00")


def _as_text(content: bytes) -> str | None:
    """Some writers store text as binary. Every media format has a zero byte or broken UTF-8 near its start."""
    try:
        return None if b"\0" in content else content.decode()
    except UnicodeDecodeError:
        return None
