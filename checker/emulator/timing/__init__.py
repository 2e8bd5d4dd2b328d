"""Estimates what a program would take on an H100, and why. See docs/profile.md."""
