"""Saves the tables' rows with their fields and counts, and loads them. docs/formats.md has both forms."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv, parquet

from tlbook.messages import TlbookError, say, suggestion
from tlbook.paths import atomic_write
from tlbook.slots.counts import Counts
from tlbook.slots.fields import Field, distinct

FORMAT = 1
FILES = {"named": "table.parquet", "integer_slots": "table.tsv"}
FIRST_LINE = b"# tlbook slots, format %d\n"
LARGEST_SLOT = 2**31 - 1


class Dump:
    """Make it before training: it checks at once that the fields' names suit the `dump_format`.

    `integer_slots` needs an integer for each field: its name, or else what `slot_ids` gives for its name.
    """

    def __init__(
        self, fields: Iterable[Field], dump_format: str = "named", slot_ids: Mapping[str, int] | None = None
    ) -> None:
        if dump_format not in FILES:
            raise TlbookError(
                "run.unknown_choice", name="dump_format", value=dump_format, hint=suggestion(dump_format, FILES)
            )
        self.fields, self.file, self.is_named = distinct(fields), FILES[dump_format], dump_format == "named"
        self.keys = (
            {field: field.name for field in self.fields} if self.is_named else integers(self.fields, slot_ids or {})
        )

    def save(self, tables: Mapping[str, np.ndarray], counts: Counts, folder: str | Path = ".") -> Path:
        """A row is saved if it was counted or is not zero, so tables that start at zero lose nothing."""
        path, parts = Path(folder, self.file), []
        for field, key in self.keys.items():
            table, (rows, shows, clicks) = np.asarray(tables[field.name], np.float32), counts.by_field[field]
            ids = np.flatnonzero((rows > 0) | table.any(axis=1))
            vectors = pa.ListArray.from_arrays(np.arange(len(ids) + 1) * table.shape[1], table[ids].ravel())
            columns = {"id": ids, "show": shows[ids], "click": clicks[ids], "vector": vectors}
            parts.append(pa.table({"field" if self.is_named else "slot": pa.repeat(key, len(ids))} | columns))
        whole = pa.concat_tables(parts)
        with atomic_write(path) as file:
            if self.is_named:
                parquet.write_table(whole.replace_schema_metadata({"tlbook_slots_format": str(FORMAT)}), file)
            else:
                spelt = compute.binary_join(whole["vector"].cast(pa.list_(pa.string())), " ")
                file.write(FIRST_LINE % FORMAT)
                options = csv.WriteOptions(delimiter="\t", quoting_style="none", quoting_header="none")
                csv.write_csv(whole.set_column(4, "vector", spelt), file, options)
        say("slots.dumped", count=len(whole), path=path.absolute())
        return path

    def load(self, widths: Mapping[str, int], folder: str | Path = ".") -> dict[str, np.ndarray]:
        """Each field's whole table, `widths[name]` wide, with zeros for the rows that were not saved."""
        path = Path(folder, self.file)
        try:
            whole = self.read(path)
        except (OSError, pa.ArrowException, LookupError) as error:
            raise TlbookError("slots.unreadable", path=path, cause=error) from None
        if others := set(compute.unique(whole[0]).to_pylist()) - set(self.keys.values()):
            raise TlbookError("slots.other_fields", path=path, names=sorted(others))
        tables = {}
        for field, key in self.keys.items():
            rows, width = whole.filter(compute.equal(whole[0], key)), widths[field.name]
            ids, values = rows["id"].to_numpy(), compute.list_flatten(rows["vector"]).to_numpy()
            if len(values) != len(ids) * width or not ((ids >= 0) & (ids < field.size)).all():
                raise TlbookError("slots.other_table", path=path, field=field, width=width)
            tables[field.name] = np.zeros((field.size, width), np.float32)
            tables[field.name][ids] = values.reshape(-1, width)
        return tables

    def read(self, path: Path) -> pa.Table:
        if self.is_named:
            whole = parquet.read_table(path)
            is_known = (whole.schema.metadata or {}).get(b"tlbook_slots_format") == b"%d" % FORMAT
        else:
            with path.open("rb") as file:
                is_known = file.readline().split() == (FIRST_LINE % FORMAT).split()
                types = csv.ConvertOptions(column_types={"slot": pa.int64(), "id": pa.int64(), "vector": pa.string()})
                whole = csv.read_csv(file, parse_options=csv.ParseOptions(delimiter="\t"), convert_options=types)
            whole = whole.set_column(
                4, "vector", compute.split_pattern(whole["vector"], " ").cast(pa.list_(pa.float32()))
            )
        if not is_known:
            raise TlbookError("slots.other_format", path=path, format=FORMAT)
        return whole


def integers(fields: list[Field], slot_ids: Mapping[str, int]) -> dict[Field, str | int]:
    if not isinstance(slot_ids, Mapping) or slot_ids.keys() - {field.name for field in fields}:
        raise TlbookError("slots.bad_slot_ids", slot_ids=slot_ids, names=[field.name for field in fields])
    spelt = {field: str(slot_ids.get(field.name, field.name)) for field in fields}
    found = {field: int(text) for field, text in spelt.items() if text.isdecimal() and int(text) <= LARGEST_SLOT}
    at_fault = [field.name for field in fields if list(found.values()).count(found.get(field, -1)) != 1]
    if at_fault:
        free = max([0, *found.values()]) + 1
        mapping = dict(slot_ids) | {name: number for number, name in enumerate(at_fault, free)}
        raise TlbookError("slots.needs_integers", names=", ".join(map(repr, at_fault)), mapping=mapping)
    return dict(found)
