"""A regular package, so that no library's own top-level `tests` package hides this one."""
