"""Writes annotations in other formats, one module for each.

CONTRIBUTING.md says how to add one.
"""

from pathlib import Path
from typing import Protocol

from vidtext.collection.export.receipts import Receipts


class Format(Protocol):
    """What each format's module has. It reads the records from `receipts.annotations`."""

    def check(self, receipts: Receipts, target: Path) -> None:
        """Refuse a target that must not be written. This runs before any clip is described."""

    def write(self, receipts: Receipts, target: Path) -> str:
        """Write the export, and say where it is."""
