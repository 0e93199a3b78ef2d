"""Interned 32-byte records, numbered from 1, for HashLife. Record 0 is all zeros.

A pool's index is open-addressed and at most half full. An entry holds a record's hash above its
number, so a probe reads no record but the right one, and growing reads none.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from fastlife._native.kernels cimport FL_PREFETCH


cdef struct Node:
    uint32_t quarters[4]  # NW, NE, SW, SE
    uint32_t result  # the centre, a quarter of the node's side in generations on
    uint32_t partial  # the centre after the fewer generations that `epoch` stands for
    uint16_t level
    uint16_t epoch
    uint32_t population  # 0 until counted


cdef union Record:
    Node node
    uint16_t rows[16]  # a leaf
    uint64_t words[4]


cdef struct Pool:
    Record *records
    void *memory
    uint64_t *index
    uint32_t capacity  # the index has twice as many entries
    uint32_t count
    uint32_t untouched  # the first number that has never been used
    uint32_t freed  # the first of a list, linked through words[0]


cdef enum:
    BYTES_PER_RECORD = 32 + 2 * 8

cdef bint resize(Pool *pool, size_t capacity) noexcept nogil
cdef void close(Pool *pool) noexcept nogil
cdef void sweep(Pool *pool, const uint8_t *marks, bint holds_leaves) noexcept nogil


cdef inline uint32_t mix(uint64_t one, uint64_t other) noexcept nogil:
    cdef uint64_t mixed = one * 0x9E3779B97F4A7C15ULL + other * 0xC2B2AE3D27D4EB4FULL
    return ((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32


cdef inline uint32_t hash_of_leaf(const Record *leaf) noexcept nogil:
    cdef uint64_t upper = leaf.words[0] * 0xFF51AFD7ED558CCDULL
    cdef uint64_t lower = leaf.words[2] * 0xC4CEB9FE1A85EC53ULL
    upper = (upper ^ (upper >> 29) ^ leaf.words[1]) * 0xBF58476D1CE4E5B9ULL
    lower = (lower ^ (lower >> 31) ^ leaf.words[3]) * 0x94D049BB133111EBULL
    return mix(upper ^ (upper >> 32), lower ^ (lower >> 32))


cdef inline uint64_t *home(const Pool *pool, uint32_t code) noexcept nogil:
    return pool.index + ((<uint64_t>code * pool.capacity) >> 31)


cdef inline uint64_t *following(const Pool *pool, uint64_t *entry) noexcept nogil:
    return pool.index if entry + 1 == pool.index + 2 * <size_t>pool.capacity else entry + 1


cdef inline uint32_t claim(Pool *pool, uint64_t *entry, uint32_t code) noexcept nogil:
    """Number a new record, for which there must be room, in an empty entry."""
    cdef uint32_t number = pool.freed
    if number:
        pool.freed = <uint32_t>pool.records[number].words[0]
        FL_PREFETCH(&pool.records[pool.freed])
    else:
        number = pool.untouched
        pool.untouched += 1
    pool.count += 1
    entry[0] = (<uint64_t>code << 32) | number
    return number
