"""The native half of the emulator: the thread scheduler and the checks on each access."""
