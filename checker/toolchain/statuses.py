"""How a stand-in exits when it has not done its work."""

FAILED, UNSUPPORTED, INTERRUPTED = 1, 3, 130
