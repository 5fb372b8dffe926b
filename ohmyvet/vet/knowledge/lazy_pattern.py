"""Regular expressions that are compiled on first use."""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self.pattern, self._flags), name)
        # Kept on the instance, where the next use finds it without coming here.
        setattr(self, name, found)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stand in for `re.compile`. Call the result's methods: the functions of `re` refuse it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
