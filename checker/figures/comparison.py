"""Not drawn yet."""


def draw(*arrays: object) -> None:
    return None
