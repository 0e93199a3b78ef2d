"""Interned 32-byte records, numbered from 1, for HashLife. Record 0 is all zeros.

A pool's index is open-addressed and at most half full. An entry holds a record's hash above its
number, so a probe reads no record but the right one, and growing reads none.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from fastlife._kernels.compiled.kernels cimport FL_PREFETCH
from fastlife._kernels.compiled.team cimport Watch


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
    uint64_t *index
    void *record_memory
    void *index_memory
    uint32_t reserved  # records that there is address space for
    uint32_t capacity  # the index has twice as many entries
    uint32_t count
    uint32_t untouched  # the first number that has never been used
    uint32_t freed  # the first of a list, linked through words[0]


cdef struct Key:
    uint64_t north, south
    uint32_t code


cdef extern from *:
    const uint32_t UNKNOWN "UINT32_MAX"  # a future that has not been worked out


cdef enum:
    BYTES_PER_RECORD = 32 + 2 * 8

cdef bint resize(Pool *pool, size_t capacity, bint is_lavish, Watch watch) noexcept nogil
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


cdef inline Key key_of(const Pool *nodes, uint32_t nw, uint32_t ne, uint32_t sw,
                       uint32_t se) noexcept nogil:
    """Hash four quarters and prefetch their entry. Make several keys before interning any."""
    cdef Key key = Key(nw | (<uint64_t>ne << 32), sw | (<uint64_t>se << 32), 0)
    key.code = mix(key.north, key.south)
    FL_PREFETCH(home(nodes, key.code))
    return key


cdef inline void fetch_record(const Pool *pool, uint32_t code) noexcept nogil:
    """Prefetch the record that a key most likely names."""
    FL_PREFETCH(&pool.records[<uint32_t>home(pool, code)[0]])


cdef inline uint32_t intern_node(Pool *nodes, Key key, int level) noexcept nogil:
    if not key.north | key.south:
        return 0
    cdef uint64_t *entry = home(nodes, key.code)
    cdef Record *record
    while entry[0]:
        if entry[0] >> 32 == key.code:
            record = &nodes.records[<uint32_t>entry[0]]
            if (record.words[0] == key.north and record.words[1] == key.south and
                    record.node.level == level):
                return <uint32_t>entry[0]
        entry = following(nodes, entry)
    cdef uint32_t number = claim(nodes, entry, key.code)
    record = &nodes.records[number]
    record.words[0], record.words[1], record.words[3] = key.north, key.south, 0
    record.node.result = record.node.partial = UNKNOWN
    record.node.level = level
    return number


cdef inline uint32_t intern_leaf(Pool *leaves, const Record *leaf, uint32_t code) noexcept nogil:
    if not leaf.words[0] | leaf.words[1] | leaf.words[2] | leaf.words[3]:
        return 0
    cdef uint64_t *entry = home(leaves, code)
    cdef const uint64_t *words
    while entry[0]:
        words = leaves.records[<uint32_t>entry[0]].words
        if entry[0] >> 32 == code and not ((words[0] ^ leaf.words[0]) | (words[1] ^ leaf.words[1]) |
                                           (words[2] ^ leaf.words[2]) | (words[3] ^ leaf.words[3])):
            return <uint32_t>entry[0]
        entry = following(leaves, entry)
    cdef uint32_t number = claim(leaves, entry, code)
    leaves.records[number] = leaf[0]
    return number
