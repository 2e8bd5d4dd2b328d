"""What workers do, as their caller sees it. A worker's own output belongs to its job, so it logs nothing itself."""

import logging
import os

log = logging.getLogger("checker.worker")
if _level := os.environ.get("PITFALLS_LOG"):
    _handler = logging.StreamHandler()
    _handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d pitfalls[%(process)d] %(message)s", "%H:%M:%S"))
    log.addHandler(_handler)
    log.setLevel(logging.DEBUG if _level.lower() == "debug" else logging.INFO)
# A notebook's or nbgrader's own logging must not pick it up unasked.
log.propagate = False
