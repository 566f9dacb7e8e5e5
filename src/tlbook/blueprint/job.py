"""What is to be recorded."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tlbook.blueprint import SECONDS


@dataclass
class Job:
    script: Path
    overrides: dict[str, Any] = field(default_factory=dict)
    seconds: float = SECONDS
    entry: str = ""  # a function to call, in place of the one that the `__main__` block calls
    arguments: dict[str, Any] = field(default_factory=dict)
    argv: list[str] = field(default_factory=list)
    before: str = ""  # `module:function`, which puts data where the script looks for it
    needs: dict[str, Any] = field(default_factory=dict)  # as in a manifest
    with_feeds: bool = False  # on made-up input, with the values that are fed

    def write(self, file: Path) -> None:
        file.write_text(json.dumps(vars(self), default=str), encoding="utf-8")

    @classmethod
    def read(cls, file: Path) -> "Job":
        fields = json.loads(file.read_bytes())
        return cls(**fields | {"script": Path(fields["script"])})
