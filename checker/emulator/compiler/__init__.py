"""CUDA C++ to checked machine code: clang, the IR reader, instrumentation and the JIT."""
