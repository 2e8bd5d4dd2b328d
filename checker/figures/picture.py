"""A finished picture, as data."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Picture:
    name: str
    data: bytes = field(repr=False)
    mime: str
    caption: str  # with code in backticks
    alt: str  # plain text
    width: int  # in CSS pixels; the image has more, for sharp screens
