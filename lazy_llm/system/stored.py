"""The base of our files' models. Not in storage.py, which a pull needs without pydantic."""

from __future__ import annotations

import json

from pydantic import BaseModel


class Stored(BaseModel):
    """A file of ours. A subclass whose format changes raises the default and migrates old ones."""

    version: int = 1

    def as_json(self) -> str:
        return self.model_dump_json()


class StoredPaths(Stored):
    """One with names of files, which need not be UTF-8."""

    def as_json(self) -> str:
        return json.dumps(self.model_dump())
