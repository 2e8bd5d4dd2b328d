// The prelude has already declared what the emulator has of this header.
