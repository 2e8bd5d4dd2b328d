// Philox 4x32-10, of Salmon and others: ten rounds turn a counter and a key into a block of four numbers.
#pragma once
#pragma clang system_header

// Keeps the last three numbers of the state's block, and returns the first.
PF_INLINE unsigned pf_philox_block(curandStatePhilox4_32_10 *state) {
    unsigned long long block = state->block, sequence = state->sequence, key = state->key;
    unsigned a = block, b = block >> 32, c = sequence, d = sequence >> 32, low = key, high = key >> 32;
    for (int round = 0; round < 10; round++, low += 0x9e3779b9u, high += 0xbb67ae85u) {
        unsigned long long of_a = 0xd2511f53ull * a, of_c = 0xcd9e8d57ull * c;
        a = of_c >> 32 ^ b ^ low, b = of_c, c = of_a >> 32 ^ d ^ high, d = of_a;
    }
    state->output[0] = b, state->output[1] = c, state->output[2] = d;
    return a;
}

// Here and in a skip, the block's number carries into the sequence's.
PF_INLINE unsigned pf_next(curandStatePhilox4_32_10 *state) {
    unsigned position = state->position, number = position ? state->output[position - 1] : pf_philox_block(state);
    state->position = (position + 1) % 4;
    if (position == 3 && !++state->block) state->sequence++;
    return number;
}

PF_INLINE void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
    pf_note_skip(state->extras);
    unsigned position = state->position + count % 4;
    unsigned long long blocks = count / 4 + position / 4;
    state->position = position % 4;
    if ((state->block += blocks) < blocks) state->sequence++;
    pf_philox_block(state);
}

PF_INLINE void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) {
    pf_note_skip(state->extras);
    state->sequence += count;
    pf_philox_block(state);
}

PF_INLINE void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                           curandStatePhilox4_32_10 *state) {
    state->key = seed, state->sequence = sequence, state->block = offset / 4, state->position = offset % 4;
    pf_philox_block(state);
    pf_note_seeding(state->extras);
}
