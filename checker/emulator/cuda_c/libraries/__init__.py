"""The host's side of the libraries that need one. `PF_CALL(thrust.allocate)` loads that module for that function."""
