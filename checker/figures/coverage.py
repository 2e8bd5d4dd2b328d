"""Not drawn yet."""


def draw(run: object, finding: object) -> None:
    return None
