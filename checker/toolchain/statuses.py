"""How a stand-in exits when it has not done its work."""

FAILED, UNSUPPORTED, NOT_FOUND, INTERRUPTED = 1, 3, 127, 130
