"""C code that is linked into each program: its heap and locals, the checks of its accesses, its start and its end."""
