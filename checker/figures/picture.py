"""A finished picture, as data."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Picture:
    name: str
    data: bytes = field(repr=False)
    mime: str
    caption: str  # plain text, as `alt` is
    alt: str
    width: int  # in CSS pixels; the image has more, for sharp screens
