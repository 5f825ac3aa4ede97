"""How `check` wants a kernel compiled."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..code import Launch

DEFAULT_CAPABILITY = 90


@dataclass(frozen=True)
class Request:
    signature: Any
    arch: str | None
    launch: Launch

    @property
    def capability(self) -> int:
        """As in 90 for sm_90a."""
        return int(self.arch.strip("sm_af")) if self.arch else DEFAULT_CAPABILITY
