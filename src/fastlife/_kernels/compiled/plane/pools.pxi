"""Interned 32-byte records, numbered from 1, for HashLife. Record 0 is all zeros.

A pool's index is open-addressed. An entry holds a record's number, and as much of its hash as fits
above that, so a probe seldom reads any record but the right one.

A lavish pool trades memory for time. Its index is at most a quarter full, since each collision
costs a mispredicted branch. Any other's may be half full, which leaves room for more records.
"""

cdef enum:
    # Records are read at random, so small pages would miss the TLB on nearly every one. From a
    # quarter of this size, one huge page also costs less to fault in than the small ones would.
    HUGE_PAGE = 2 << 20
    # Up to here a pool takes address space for eight times its records, so that it seldom moves.
    RESERVING_CAPACITY = 1 << 20
    ENTERED_AT_A_TIME = 64  # records, whose waits for memory overlap
    ENTRY_COST = 16  # in cell updates, for a watch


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
    uint32_t *index
    void *record_memory
    void *index_memory
    uint32_t reserved  # records that there is address space for
    uint32_t capacity
    uint32_t count
    uint32_t untouched  # the first number that has never been used
    uint32_t freed  # the first of a rising list, linked through words[0]
    size_t index_size  # in entries
    int number_bits  # of an entry
    bint holds_leaves


cdef struct Key:
    uint64_t north, south
    uint32_t hashed
    uint32_t place  # where `intern_nodes` is to put the node's number


cdef extern from *:
    const uint32_t UNKNOWN "UINT32_MAX"  # a future that has not been worked out


cdef inline uint32_t mix(uint64_t one, uint64_t other) noexcept nogil:
    cdef uint64_t mixed = one * 0x9E3779B97F4A7C15ULL + other * 0xC2B2AE3D27D4EB4FULL
    return ((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32


cdef inline uint32_t hash_of_leaf(const Record *leaf) noexcept nogil:
    cdef uint64_t upper = leaf.words[0] * 0xFF51AFD7ED558CCDULL
    cdef uint64_t lower = leaf.words[2] * 0xC4CEB9FE1A85EC53ULL
    upper = (upper ^ (upper >> 29) ^ leaf.words[1]) * 0xBF58476D1CE4E5B9ULL
    lower = (lower ^ (lower >> 31) ^ leaf.words[3]) * 0x94D049BB133111EBULL
    return mix(upper ^ (upper >> 32), lower ^ (lower >> 32))


cdef inline size_t entries_per_record(bint is_lavish) noexcept nogil:
    return 4 if is_lavish else 2


cdef inline size_t bytes_per_record(bint is_lavish) noexcept nogil:
    return sizeof(Record) + entries_per_record(is_lavish) * sizeof(uint32_t)


cdef inline uint32_t *home(const Pool *pool, uint32_t hashed) noexcept nogil:
    return pool.index + (<uint64_t>hashed * pool.index_size >> 32)


cdef inline uint32_t *following(const Pool *pool, uint32_t *entry) noexcept nogil:
    return pool.index if entry + 1 == pool.index + pool.index_size else entry + 1


cdef inline uint32_t claim(Pool *pool, uint32_t *entry, uint32_t hashed) noexcept nogil:
    """Number a new record, for which there must be room, in an empty entry."""
    cdef uint32_t number = pool.freed
    if number:
        pool.freed = <uint32_t>pool.records[number].words[0]
        FL_PREFETCH(&pool.records[pool.freed])
    else:
        number = pool.untouched
        pool.untouched += 1
    pool.count += 1
    entry[0] = (hashed << pool.number_bits) | number
    return number


cdef inline Key key_of(const Pool *nodes, uint32_t nw, uint32_t ne, uint32_t sw,
                       uint32_t se, int place) noexcept nogil:
    """Hash four quarters and prefetch their entry. Make several keys before interning any."""
    cdef Key key = Key(nw | (<uint64_t>ne << 32), sw | (<uint64_t>se << 32), 0, place)
    key.hashed = mix(key.north, key.south)
    FL_PREFETCH(home(nodes, key.hashed))
    return key


cdef inline uint32_t intern_node(Pool *nodes, Key key, int level) noexcept nogil:
    if not key.north | key.south:
        return 0
    cdef uint32_t *entry = home(nodes, key.hashed)
    cdef uint32_t number
    cdef Record *record
    while entry[0]:
        number = entry[0] ^ (key.hashed << nodes.number_bits)
        if number < nodes.capacity:
            record = &nodes.records[number]
            if (record.words[0] == key.north and record.words[1] == key.south and
                    record.node.level == level):
                return number
        entry = following(nodes, entry)
    number = claim(nodes, entry, key.hashed)
    record = &nodes.records[number]
    record.words[0], record.words[1], record.words[3] = key.north, key.south, 0
    record.node.result = record.node.partial = UNKNOWN
    record.node.level = level
    return number


cdef inline void intern_nodes(Pool *pool, const Key *keys, int count, int level,
                              uint32_t *numbers) noexcept nogil:
    cdef Pool nodes = pool[0]  # a copy that no store can change, so it stays in registers
    cdef int i
    for i in range(count):
        numbers[keys[i].place] = intern_node(&nodes, keys[i], level)
    pool[0] = nodes


cdef inline uint32_t intern_leaf(Pool *leaves, const Record *leaf, uint32_t hashed) noexcept nogil:
    if not leaf.words[0] | leaf.words[1] | leaf.words[2] | leaf.words[3]:
        return 0
    cdef uint32_t *entry = home(leaves, hashed)
    cdef uint32_t number
    cdef const uint64_t *words
    while entry[0]:
        number = entry[0] ^ (hashed << leaves.number_bits)
        if number < leaves.capacity:
            words = leaves.records[number].words
            if not ((words[0] ^ leaf.words[0]) | (words[1] ^ leaf.words[1]) |
                    (words[2] ^ leaf.words[2]) | (words[3] ^ leaf.words[3])):
                return number
        entry = following(leaves, entry)
    number = claim(leaves, entry, hashed)
    leaves.records[number] = leaf[0]
    return number


cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #endif
    static void prefer_huge_pages(void *start, size_t size) {
    #ifdef MADV_HUGEPAGE
        madvise(start, size, MADV_HUGEPAGE);
    #endif
    }
    """
    void prefer_huge_pages(void *start, size_t size)


cdef inline size_t alignment_for(size_t size, bint is_lavish) noexcept nogil:
    if size >= <size_t>(HUGE_PAGE // 4 if is_lavish else 16 * HUGE_PAGE):
        return HUGE_PAGE
    return sizeof(Record)  # so that no record lies across two cache lines


cdef inline size_t padded(size_t size, size_t alignment) noexcept nogil:
    return size + 2 * alignment


cdef void *aligned_for_pool(void *memory, size_t size, size_t alignment) noexcept nogil:
    cdef uint8_t *start = <uint8_t *>memory + -<size_t>memory % alignment
    if alignment == HUGE_PAGE:
        prefer_huge_pages(start, size + -size % alignment)
    return start


cdef inline uint32_t hash_of(const Pool *pool, uint32_t number) noexcept nogil:
    cdef const Record *record = &pool.records[number]
    return hash_of_leaf(record) if pool.holds_leaves else mix(record.words[0], record.words[1])


cdef bint fill_index(Pool *pool, Watch watch) noexcept nogil:
    """Enter every record that is in use in an empty index. Return False if interrupted."""
    cdef uint32_t hashes[ENTERED_AT_A_TIME]
    cdef uint32_t first = 1, i, count, freed = pool.freed
    cdef uint32_t *entry
    while first < pool.untouched:
        count = min(pool.untouched - first, <uint32_t>ENTERED_AT_A_TIME)
        for i in range(count):
            hashes[i] = hash_of(pool, first + i)
            FL_PREFETCH(home(pool, hashes[i]))
        for i in range(count):
            if first + i == freed:
                freed = <uint32_t>pool.records[freed].words[0]
                continue
            entry = home(pool, hashes[i])
            while entry[0]:
                entry = following(pool, entry)
            entry[0] = (hashes[i] << pool.number_bits) | (first + i)
        first += count
        if watch is not None and not watch.keep_going(0, count * ENTRY_COST):
            return False
    return True


cdef bint reserve(Pool *pool, size_t wanted, bint is_lavish) noexcept nogil:
    cdef size_t size = wanted * sizeof(Record), alignment = alignment_for(size, is_lavish)
    cdef size_t offset = <uint8_t *>pool.records - <uint8_t *>pool.record_memory
    # Reallocating needs no second copy, but would leave the old records on small pages.
    cdef bint in_place = not is_lavish or wanted > 8 * RESERVING_CAPACITY
    cdef void *memory = PyMem_RawRealloc(pool.record_memory if in_place else NULL,
                                         padded(size, alignment))
    if not memory:
        return False
    cdef void *old = <uint8_t *>memory + offset if in_place else <uint8_t *>pool.records
    pool.records, pool.reserved = <Record *>aligned_for_pool(memory, size, alignment), wanted
    if pool.untouched and old != <void *>pool.records:
        memmove(pool.records, old, pool.untouched * sizeof(Record))
    if not in_place:
        PyMem_RawFree(pool.record_memory)
    pool.record_memory = memory
    return True


cdef bint resize(Pool *pool, size_t capacity, bint is_lavish, Watch watch) noexcept nogil:
    """Grow, or return False with every record as it was."""
    if capacity >> 31 or capacity > SIZE_MAX // (2 * bytes_per_record(is_lavish)):
        return False
    cdef bint looks_ahead = is_lavish and HUGE_PAGE // 8 < capacity * sizeof(Record)
    if capacity > pool.reserved and not (
            looks_ahead and capacity <= RESERVING_CAPACITY and reserve(pool, 8 * capacity, True) or
            reserve(pool, capacity, is_lavish)):
        return False
    cdef Pool grown = pool[0]
    # A hash has 32 bits, so it can reach no further entries.
    grown.index_size = min(<uint64_t>entries_per_record(is_lavish) * capacity, 1ULL << 32)
    cdef size_t size = grown.index_size * sizeof(uint32_t)
    cdef size_t alignment = alignment_for(size, is_lavish)
    grown.index_memory = PyMem_RawCalloc(padded(size, alignment), 1)
    if not grown.index_memory:
        return False
    grown.index = <uint32_t *>aligned_for_pool(grown.index_memory, size, alignment)
    grown.capacity, grown.number_bits = capacity, bit_length(capacity - 1)
    if not pool.capacity:
        memset(grown.records, 0, sizeof(Record))
        grown.count = grown.untouched = 1
    if not fill_index(&grown, watch):
        PyMem_RawFree(grown.index_memory)
        return False
    PyMem_RawFree(pool.index_memory)
    pool[0] = grown
    return True


cdef void free_pool(Pool *pool) noexcept nogil:
    PyMem_RawFree(pool.record_memory)
    PyMem_RawFree(pool.index_memory)


cdef void free_records(Pool *pool, const uint8_t *marks) noexcept nogil:
    """Free every record that is not marked. The rest keep their numbers."""
    cdef uint32_t number
    pool.count, pool.freed = 1, 0
    for number in range(pool.untouched - 1, 0, -1):
        if marks[number]:
            pool.count += 1
        else:
            pool.records[number].words[0], pool.freed = pool.freed, number
    memset(pool.index, 0, pool.index_size * sizeof(uint32_t))
    fill_index(pool, None)
