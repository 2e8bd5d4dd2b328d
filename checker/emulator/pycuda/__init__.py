"""Stands in for the `pycuda` package. Each public module here mirrors the one of the same name."""

VERSION = (2026, 1)
VERSION_STATUS = ""
VERSION_TEXT = "2026.1"
