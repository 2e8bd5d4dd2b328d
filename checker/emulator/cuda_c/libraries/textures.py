"""CUDA arrays and texture objects, for include/libraries/textures.

An array is a dense buffer behind a handle. A texture object is the address of a record that fetches read.
"""

import ctypes
import itertools
from collections import deque
from ctypes import c_float, c_int, c_size_t, c_uint
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np

from checker.emulator import datatypes, driver, hardware
from checker.emulator.cuda_c.api import copies
from checker.emulator.cuda_c.api.copies import Direction
from checker.emulator.cuda_c.api.memory import allocate_named
from checker.emulator.cuda_c.api.runtime import WAITS, ApiCall, Failure, require, succeed
from checker.emulator.driver import Status
from checker.emulator.runtime.abi import Action, Space
from checker.source.texts import Location

Record = TypeVar("Record", bound=ctypes.Structure)
_ARRAY_HANDLES = itertools.count(0x5A << 56, 16)  # no address on either side
_LAYERED, _SURFACE, _CUBEMAP, _GATHER = 1, 2, 4, 8
_WRAP, _CLAMP, _MIRROR, _BORDER = range(4)
_SIGNED, _UNSIGNED, _FLOAT, _NONE = range(4)
_ARRAY, _MIPMAPS, _LINEAR, _PITCHED = range(4)
# A destroyed texture's record stays for a while, so that a fetch can say what became of it.
_MOST_DESTROYED = 1024


class _Shape(IntEnum):
    DESTROYED = 0
    LINEAR = 1
    FLAT = 2
    VOLUME = 3
    LAYERED_ROWS = 4
    LAYERED_PLANES = 5


# The attributes that give the largest width, height and depth of each.
_LIMITS = {
    _Shape.FLAT: (22, 23, 23),
    _Shape.VOLUME: (24, 25, 26),
    _Shape.LAYERED_ROWS: (42, 42, 43),
    _Shape.LAYERED_PLANES: (27, 28, 29),
}


class _Format(ctypes.Structure):
    _fields_ = (("bits", c_int * 4), ("kind", c_int))


class _Resource(ctypes.Structure):
    """The members of its union overlap: an array's handle is `address`, and linear memory's size is `width`."""

    _fields_ = (
        ("kind", c_int),
        ("address", c_size_t),
        ("format", _Format),
        *((name, c_size_t) for name in ("width", "height", "pitch")),
        ("rest", c_int * 19),
    )


class _Settings(ctypes.Structure):
    _fields_ = (
        ("modes", c_int * 3),
        *((name, c_int) for name in ("filter", "read_mode", "is_srgb")),
        ("border", c_float * 4),
        ("has_normalised_coordinates", c_int),
        ("rest", c_int * 7),
    )


class _Texture(ctypes.Structure):
    """`pf_texture` in texture_fetches.h."""

    _fields_ = (
        *((name, c_size_t) for name in ("self", "texels", "pitch")),
        ("axes", c_int * 3 * 3),
        *((name, c_int) for name in "shape channels channel_bytes kind is_filtered is_normalised".split()),
        ("border", c_uint * 4),
    )


class _Texel(NamedTuple):
    format: _Format
    channels: int
    channel: "np.dtype[np.generic]"

    @property
    def size(self) -> int:
        return self.channels * self.channel.itemsize


@dataclass
class _Image:
    """What a texture reads: an array, or memory of the program's own."""

    address: int
    texel: _Texel
    shape: _Shape
    sizes: tuple[int, int, int]
    pitch: int


@dataclass
class _Array:
    image: _Image
    name: str | None
    extent: tuple[int, int, int]  # as it was given, with 0 for an axis that it lacks
    flags: int
    is_freed: bool = False
    freed_at: Location | None = None


@dataclass
class _Kept:
    arrays: dict[int, _Array] = field(default_factory=dict)
    textures: dict[int, tuple[_Resource, _Settings]] = field(default_factory=dict)
    destroyed: deque[int] = field(default_factory=deque)


def _read(api: ApiCall, kind: type[Record], address: int) -> Record:
    require(address and api.runtime.host.may_use(address, ctypes.sizeof(kind), Action.READ))
    return kind.from_buffer_copy(kind.from_address(address))


def _texel(api: ApiCall, given: _Format) -> _Texel:
    if given.kind in range(_NONE + 1, 32):
        api.unchecked.unsupported("a compressed or packed texture format")
    bits = list(given.bits)
    channels = next((count for count in (1, 2, 4) if bits == bits[:1] * count + [0] * (4 - count)), 0)
    widths = (16, 32) if given.kind == _FLOAT else (8, 16, 32)
    if not channels or given.kind not in range(_NONE) or bits[0] not in widths:
        raise Failure(api.unchecked.refuse("texel-format", Status.INVALID_CHANNEL_DESCRIPTOR, bits=tuple(bits)))
    return _Texel(given, channels, np.dtype(f"{'iuf'[given.kind]}{bits[0] // 8}"))


def new_array(api: ApiCall, result: int, format_at: int, width: int, height: int, depth: int, flags: int) -> Status:
    call = api.begin()
    api.store(result, c_size_t(0))
    texel = _texel(api, _read(api, _Format, format_at))
    if flags & _CUBEMAP and depth:
        call.unsupported("a cubemap")
    require(not flags & ~(_LAYERED | _SURFACE | _GATHER) and (depth if flags & _LAYERED else height or not depth))
    if flags & _LAYERED:
        shape = _Shape.LAYERED_PLANES if height else _Shape.LAYERED_ROWS
    else:
        shape = _Shape.VOLUME if depth else _Shape.FLAT
    sizes, most = (width, height or 1, depth or 1), tuple(hardware.IMAGE_LIMITS[number] for number in _LIMITS[shape])
    for axis, size, limit in zip(("width", "height", "depth"), sizes, most, strict=True):
        if not 0 < size <= limit:
            return call.refuse("array-size", axis=axis, size=size, most=limit)
    name, pitch = api.pointer(0).text, width * texel.size
    element = datatypes.from_numpy(texel.channel)
    succeed(allocate_named(api, result, pitch * sizes[1] * sizes[2], "raw", name, type=element))
    image = _Image(c_size_t.from_address(result).value, texel, shape, sizes, pitch)
    handle = next(_ARRAY_HANDLES)
    api.runtime.kept(_Kept).arrays[handle] = _Array(image, name, (width, height, depth), flags)
    api.store(result, c_size_t(handle))
    return Status.SUCCESS


def _array(api: ApiCall, handle: int) -> _Array:
    call, array = api.begin(), api.runtime.kept(_Kept).arrays.get(handle)
    if array is None:
        raise Failure(call.refuse("no-array", Status.INVALID_HANDLE))
    if array.is_freed:
        facts = {"what": "array", "name": array.name, "destroyed_at": array.freed_at}
        raise Failure(call.refuse("handle-destroyed", Status.INVALID_HANDLE, **facts))
    return array


def free_array(api: ApiCall, handle: int) -> Status:
    if not handle:
        return api.on().begin()
    array = _array(api, handle)
    array.is_freed, array.freed_at = True, api.unchecked.where
    return driver.free(api.on(), array.image.address)


def describe_array(api: ApiCall, format_at: int, extent_at: int, flags_at: int, handle: int) -> Status:
    array = _array(api, handle)
    answers = array.image.texel.format, (c_size_t * 3)(*array.extent), c_uint(array.flags)
    for address, answer in zip((format_at, extent_at, flags_at), answers, strict=True):
        if address:
            api.store(address, answer)
    return Status.SUCCESS


def _corner(api: ApiCall, array: _Array, start: tuple[int, int, int], extent: tuple[int, int, int]) -> int:
    """The address at which a copy starts. Along a row, both count bytes."""
    image = array.image
    room = image.pitch, *image.sizes[1:]
    for unit, first, count, most in zip(("bytes in a row", "rows", "planes"), start, extent, room, strict=True):
        if first + count > most and all(extent):
            raise Failure(
                api.unchecked.refuse("array-overrun", name=array.name, unit=unit, needed=first + count, most=most)
            )
    return image.address + (start[2] * image.sizes[1] + start[1]) * image.pitch + start[0]


def _check_direction(api: ApiCall, kind: int, is_to_array: bool, is_from_array: bool, status: Status) -> None:
    require(kind < len(Direction), Status.INVALID_DIRECTION)
    name = Direction(kind).name
    if (is_to_array and name.endswith("Host")) or (is_from_array and name.startswith("Host")):
        raise Failure(api.unchecked.refuse("array-direction", status, direction=f"cudaMemcpy{name}"))


def copy_rows(
    api: ApiCall,
    handle: int,
    x: int,
    y: int,
    other: int,
    pitch: int,
    width: int,
    height: int,
    is_to_array: int,
    kind: int,
    stream: int,
) -> Status:
    array = _array(api, handle)
    _check_direction(api, kind, bool(is_to_array), not is_to_array, Status.INVALID_DIRECTION)
    own, others = (_corner(api, array, (x, y, 0), (width, height, 1)), array.image.pitch), (other, pitch)
    to, source = (own, others) if is_to_array else (others, own)
    return copies.copy_2d(api, *to, *source, width, height, kind, stream)


def copy_bytes(
    api: ApiCall, handle: int, x: int, y: int, other: int, size: int, is_to_array: int, kind: int, stream: int
) -> Status:
    """It goes on from each row to the next."""
    array = _array(api, handle)
    _check_direction(api, kind, bool(is_to_array), not is_to_array, Status.INVALID_DIRECTION)
    own = _corner(api, array, (x, y, 0), (min(size, 1), 1, 1))
    to, source = (own, other) if is_to_array else (other, own)
    return copies.copy(api, to, source, size, kind, stream)


def copy_between_arrays(
    api: ApiCall, to: int, to_x: int, to_y: int, source: int, x: int, y: int, width: int, height: int, kind: int
) -> Status:
    _check_direction(api, kind, True, True, Status.INVALID_DIRECTION)
    array = _array(api, source)
    start = _corner(api, array, (x, y, 0), (width, height, 1))
    return copy_rows(api, to, to_x, to_y, start, array.image.pitch, width, height, True, kind, WAITS)


def copy_3d(api: ApiCall, parameters: int, stream: int) -> Status:
    """With an array on either side, the extent and that side's position count its elements."""
    given = _read(api, copies.Parameters3D, parameters)
    _check_direction(api, given.direction, bool(given.to.array), bool(given.source.array), Status.INVALID_VALUE)
    sides = [(side, _array(api, side.array)) for side in (given.to, given.source) if side.array]
    size = sides[0][1].image.texel.size
    given.width *= size
    for side, array in sides:
        require(not side.address and array.image.texel.size == size)
        side.x *= size
        _corner(api, array, (side.x, side.y, side.z), (given.width, given.height, given.depth))
        side.address, side.pitch, side.height = array.image.address, array.image.pitch, array.image.sizes[1]
    return copies.copy_volume(api, given, stream)


def _image(api: ApiCall, resource: _Resource) -> _Image:
    if resource.kind == _ARRAY:
        return _array(api, resource.address).image
    if resource.kind == _MIPMAPS:
        api.unchecked.unsupported("a mipmapped array")
    require(resource.kind in (_LINEAR, _PITCHED))
    texel, memory = _texel(api, resource.format), api.runtime.device.memory
    address = memory.seen_by_device(resource.address) or resource.address
    require(address)
    owner, is_pitched = memory.owner_of(address), resource.kind == _PITCHED
    for what, value, attribute in (
        ("address", address - owner.buffer.address if owner else 0, "TEXTURE_ALIGNMENT"),
        ("pitch", resource.pitch if is_pitched else 0, "TEXTURE_PITCH_ALIGNMENT"),
    ):
        if value % (multiple := hardware.attribute(attribute)):
            raise Failure(api.unchecked.refuse("texture-alignment", what=what, multiple=multiple))
    if is_pitched:
        return _Image(address, texel, _Shape.FLAT, (resource.width, resource.height, 1), resource.pitch)
    return _Image(address, texel, _Shape.LINEAR, (resource.width // texel.size, 1, 1), 0)


def _axis(size: int, mode: int, is_normalised: bool) -> tuple[int, int, int]:
    """Only normalised coordinates wrap or mirror. They keep enough bits to tell a texel's 256ths apart."""
    if is_normalised:
        return size, mode, max((size - 1).bit_length() + 8, 21)
    return size, mode if mode == _BORDER else _CLAMP, 0


def _border(settings: _Settings, channel: "np.dtype[np.generic]", is_normalised: bool) -> list[int]:
    """As a texel's bits."""
    colour = np.nan_to_num(np.array(settings.border, np.float32))
    if is_normalised:
        whole = np.iinfo(channel.name)
        colour = np.ceil(np.clip(colour, max(whole.min, -1), 1) * whole.max - 0.5)
    held = colour.astype(channel) if is_normalised or channel.kind == "f" else colour.view(np.uint32).astype(channel)
    return [int(bits) for bits in held.view(f"u{channel.itemsize}")]


def _record(image: _Image, settings: _Settings, address: int) -> _Texture:
    texel, is_normalised = image.texel, bool(settings.read_mode)
    record = _Texture(address, image.address, image.pitch, shape=image.shape, kind=texel.format.kind)
    record.channels, record.channel_bytes, record.is_normalised = texel.channels, texel.channel.itemsize, is_normalised
    for number, size in enumerate(image.sizes):
        record.axes[number][:] = _axis(size, settings.modes[number], bool(settings.has_normalised_coordinates))
    if image.shape == _Shape.LAYERED_ROWS:
        record.axes[1][1] = _CLAMP  # A plain row, though, is read as the top edge of a plane, and can have a border.
    if image.shape == _Shape.LINEAR:
        record.axes[0][1] = _BORDER
    else:
        record.is_filtered, record.border[:] = settings.filter, _border(settings, texel.channel, is_normalised)
    return record


def new_texture(api: ApiCall, result: int, resource_at: int, settings_at: int, view: int) -> Status:
    call, resource = api.begin(), _read(api, _Resource, resource_at)
    require(result)
    require(settings_at, Status.INVALID_HANDLE)
    settings, image = _read(api, _Settings, settings_at), _image(api, resource)
    if settings.filter not in (0, 1) or not all(mode in range(4) for mode in settings.modes):
        return call.refuse("texture-settings")
    if view or settings.is_srgb == 1:
        call.unsupported("a texture with a resource view" if view else "an sRGB texture")
    settings.read_mode, channel = settings.read_mode == 1, image.texel.channel
    if settings.read_mode and (channel.kind == "f" or channel.itemsize == 4):
        return call.refuse("texture-read-mode", Status.INVALID_NORM_SETTING)
    if settings.filter and channel.kind != "f" and not settings.read_mode:
        return call.refuse("texture-filter", Status.INVALID_FILTER_SETTING)
    status, allocation = driver.allocate(
        call, ctypes.sizeof(_Texture), "library", api.pointer(0).text, space=Space.CONSTANT
    )
    if allocation:
        address = allocation.buffer.address
        driver.store_record(call, address, bytes(_record(image, settings, address)))
        api.runtime.kept(_Kept).textures[address] = resource, settings
        api.store(result, c_size_t(address))
    return status


def destroy_texture(api: ApiCall, handle: int) -> Status:
    """A GPU accepts any number."""
    call, kept = api.begin(), api.runtime.kept(_Kept)
    if kept.textures.pop(handle, None):
        kept.destroyed.append(handle)
        driver.store_record(call, handle, bytes(_Texture(handle, shape=_Shape.DESTROYED)))
    if len(kept.destroyed) > _MOST_DESTROYED:
        return driver.free(call, kept.destroyed.popleft(), ["library"])
    return Status.SUCCESS


def describe_texture(api: ApiCall, resource_at: int, settings_at: int, handle: int) -> Status:
    textures = api.runtime.kept(_Kept).textures
    require(handle in textures)
    resource, settings = textures[handle]
    api.store(resource_at or settings_at, resource if resource_at else settings)
    return Status.SUCCESS
