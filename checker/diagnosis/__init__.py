"""Turns the emulator's events into findings. Each detector is one file, listed in `diagnose.py`."""
