// The short way for a load or store of whole words that raises no doubt, as nearly all do.
//
// It calls nothing and so saves few registers. At the first doubt it hands over to access.c, having changed nothing.

INLINE int is_plain(const Buffer *buffer, i64 offset, i64 size, i64 site) {
    return buffer->plain_in == launch_number && offset >= 0 && offset <= buffer->size - size &&
           !(offset & (size - 1)) && !current->bad_bound && current->status != DEAD && !jumps(site, offset, FAR);
}

INLINE Place place_in(Buffer *buffer, i64 offset) {
    return (Place){AT(u8, buffer->data + offset), AT(u8, buffer->state + offset)};
}

INLINE int any_concurrent(const u64 *cells, const Buffer *buffer, i64 offset, i64 size, i64 end) {
    return offset < end && (is_concurrent(cells[0], buffer) || (size == 8 && is_concurrent(cells[1], buffer)));
}

// A shared array stays where it is for the whole launch, and so do its cells until they split.
INLINE void remember_tile(Site *site, i64 base, const Buffer *tile) {
    site->tile_base = base, site->tile_start = tile->start;
    site->tile_data = tile->data, site->tile_state = tile->state;
    site->tile_words = (tile->read_end < tile->readers_end ? tile->read_end : tile->readers_end) / 4;
    site->tile_writers = tile->cells;
    site->tile_readers = tile->cells + tile->cell_count * sizeof(u64);
    site->tile_second_readers = tile->cells + 2 * tile->cell_count * sizeof(u64);
}

INLINE int load_plainly(i64 base, i64 address, i64 site, i64 size, u64 *value) {
    Buffer *buffer = size < 4 ? 0 : buffer_of(base);
    if (UNLIKELY(!buffer)) return 0;
    i64 offset = address - buffer->start, count = buffer->cell_count;
    if (UNLIKELY(!is_plain(buffer, offset, size, site) || sites[site].flags & SITE_VOLATILE)) return 0;
    Place place = place_in(buffer, offset);
    u64 *writer = AT(u64, buffer->cells + 2 * offset), *reader = writer + count;
    if (UNLIKELY(!is_set(place, size) || any_concurrent(writer, buffer, offset, size, buffer->writers_end))) return 0;
    *value = bytes_at(place.data, size);
    for (int word = 0; word < size / 4; word++) {
        int is_second = offset < buffer->readers_end && is_concurrent(reader[word], buffer);
        reader[is_second ? word + count : word] = stamp_now(site);
    }
    extend(&buffer->readers_end, offset + size);
    note_use(buffer, offset, size, site, 0);
    if (size == 4 && buffer->space == SPACE_SHARED) remember_tile(&sites[site], base, buffer);
    pf_fuel -= ACCESS_COST;
    return 1;
}

// Shorter still, for the inner loop of a tiled kernel: a site reads the shared array that it read before, within the
// part that the launch has read already. With the clock still at the barrier, only a stamp of this very time by
// another thread is concurrent.
INLINE int load_from_tile(i64 base, i64 address, i64 site, u64 *value) {
    const Site *it = &sites[site];
    // Rotating makes a misaligned offset a huge one.
    u64 word = __builtin_rotateright64(address - it->tile_start, 2), now = calm_stamp;
    if (word >= it->tile_words || UNLIKELY(base != it->tile_base)) return 0;
    if (UNLIKELY(~AT(u32, it->tile_state)[word] & every_byte(BYTE_WRITTEN, 4))) return 0;
    // No stamp is later than `now`. So this also turns away a thread that is not calm.
    u64 this_time = stamp_time(now) << 25;
    if (UNLIKELY(AT(u64, it->tile_writers)[word] >= this_time)) return 0;
    u64 read = AT(u64, it->tile_readers)[word];
    *value = AT(u32, it->tile_data)[word];
    // `volatile` keeps this a branch. As a choice of address, it would hold up the loads that follow.
    if (read >= this_time && stamp_thread(read ^ now))
        AT(volatile u64, it->tile_second_readers)[word] = now | site << 10;
    else
        AT(u64, it->tile_readers)[word] = now | site << 10;
    pf_fuel -= ACCESS_COST;
    return 1;
}

INLINE int store_plainly(i64 base, i64 address, i64 site, u64 value, i64 size) {
    Buffer *buffer = size < 4 ? 0 : buffer_of(base);
    if (UNLIKELY(!buffer)) return 0;
    i64 offset = address - buffer->start, count = buffer->cell_count;
    if (UNLIKELY(!is_plain(buffer, offset, size, site))) return 0;
    u64 *writer = AT(u64, buffer->cells + 2 * offset), *reader = writer + count;
    for (int word = 0; word < size / 4; word++) {
        u64 written = stamp_in(writer + word, offset, buffer->writers_end);
        u64 read = stamp_in(reader + word, offset, buffer->readers_end);
        if (UNLIKELY(written & AGREED || is_concurrent(written, buffer) || is_concurrent(read, buffer) ||
                     (read && is_concurrent(reader[word + count], buffer))))
            return 0;
    }
    for (int word = 0; word < size / 4; word++) writer[word] = stamp_now(site);
    put(place_in(buffer, offset), value, size);
    extend(&buffer->writers_end, offset + size);
    note_use(buffer, offset, size, site, 1);
    if (buffer->space == SPACE_GLOBAL) note_global_store();
    pf_fuel -= ACCESS_COST;
    return 1;
}

#define SIZED(size)                                                                                                 \
    NOINLINE u64 load_fully##size(i64 base, i64 address, i64 site) { return load(base, address, site, size); }      \
    NOINLINE u64 load##size(i64 base, i64 address, i64 site) {                                                      \
        u64 value;                                                                                                  \
        return load_plainly(base, address, site, size, &value) ? value : load_fully##size(base, address, site);     \
    }                                                                                                               \
    u64 pf_load##size(i64 base, i64 address, i64 site) {                                                            \
        u64 value;                                                                                                  \
        return size == 4 && load_from_tile(base, address, site, &value) ? value : load##size(base, address, site);  \
    }                                                                                                               \
    NOINLINE void store_fully##size(i64 base, i64 address, i64 site, u64 value) {                                   \
        store(base, address, site, value, size);                                                                    \
    }                                                                                                               \
    void pf_store##size(i64 base, i64 address, i64 site, u64 value) {                                               \
        if (!store_plainly(base, address, site, value, size)) store_fully##size(base, address, site, value);        \
    }
SIZED(1) SIZED(2) SIZED(4) SIZED(8)
