"""Turns the emulator's events into findings. Detectors name a cause and its evidence; `causes.toml` has the words."""
