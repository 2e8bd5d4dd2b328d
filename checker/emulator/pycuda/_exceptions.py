"""PyCUDA's exception types."""


class Error(Exception):
    pass


class LogicError(Error):
    pass


class LaunchError(Error):
    pass


class MemoryError(Error):
    pass


class RuntimeError(Error):
    pass


class CompileError(Error):
    def __init__(self, msg: str, command_line: object = None, stdout: str | None = None, stderr: str | None = None):
        super().__init__(msg)
        self.msg, self.command_line, self.stdout, self.stderr = msg, command_line, stdout, stderr

    def __str__(self) -> str:
        return f"{self.msg}\n[stderr:\n{self.stderr}]" if self.stderr else self.msg


class ArgumentError(TypeError):
    """What PyCUDA's C++ layer raises when an argument has the wrong Python type."""


# Tracebacks should read as they do on a GPU.
for _type in (Error, LogicError, LaunchError, MemoryError, RuntimeError):
    _type.__module__ = "pycuda._driver"
CompileError.__module__ = "pycuda.driver"
ArgumentError.__module__ = "Boost.Python"
