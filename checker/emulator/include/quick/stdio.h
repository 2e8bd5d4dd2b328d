// prelude_module.h has what most modules want from this header.
