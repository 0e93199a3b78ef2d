/* Going once through a run of states, to count them or to find the greatest. */

/* Each byte of a vector keeps a count, which is emptied just before it could overflow. */
static int64_t count_equal(const uint8_t *bytes, ptrdiff_t count, uint8_t value)
{
    int64_t total = value ? 0 : -(-count & (VEC_BYTES - 1)); /* the last vector is filled up with zeros */
    for (ptrdiff_t done = 0, most = 255 * VEC_BYTES; done < count; done += most) {
        vec sums = vec_splat8(0);
        EACH_VECTOR(count - done < most ? count - done : most,
                    sums = vec_count_equal8(sums, load_some(bytes + done + x, n), vec_splat8(value)));
        total += sum_of_bytes(sums);
    }
    return total;
}

/* Adds to the total of each state. A few take a pass each, over a part that stays in L1. */
static void count_states(const uint8_t *bytes, ptrdiff_t count, int states, int64_t *totals)
{
    if (states > VEC_BYTES) {
        for (ptrdiff_t x = 0; x < count; x++) totals[bytes[x]]++;
        return;
    }
    totals[0] += count;
    for (ptrdiff_t done = 0, most = 255 * VEC_BYTES; done < count; done += most) for (int state = 1; state < states; state++) {
        const int64_t found = count_equal(bytes + done, count - done < most ? count - done : most, (uint8_t)state);
        totals[state] += found, totals[0] -= found;
    }
}

/* This goes backwards. Steps go forwards, so each starts on the part that the other left in the cache. */
static uint8_t greatest(const uint8_t *bytes, ptrdiff_t count)
{
    uint8_t most = 0;
#ifdef VEC_HAS_LOOKUP
    if (count >= 4 * VEC_BYTES) {
        uint8_t lanes[VEC_BYTES];
        const uint8_t *at = bytes + count - (uintptr_t)(bytes + count) % VEC_BYTES;
        vec so_far = vec_load(bytes + count - VEC_BYTES);
        for (; at - bytes >= 4 * VEC_BYTES; at -= 4 * VEC_BYTES)
            so_far = vec_max8(so_far, vec_max8(vec_max8(vec_load(at - VEC_BYTES), vec_load(at - 2 * VEC_BYTES)),
                                               vec_max8(vec_load(at - 3 * VEC_BYTES), vec_load(at - 4 * VEC_BYTES))));
        for (int i = 0; i < 4; i++) so_far = vec_max8(so_far, vec_load(bytes + i * VEC_BYTES));
        vec_store(lanes, so_far);
        for (int i = 0; i < VEC_BYTES; i++) most = lanes[i] > most ? lanes[i] : most;
        return most;
    }
#endif
    for (ptrdiff_t x = 0; x < count; x++) most = bytes[x] > most ? bytes[x] : most;
    return most;
}
