"""Growing and sweeping the pools that pools.pxd describes."""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport SIZE_MAX
from libc.string cimport memmove, memset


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

cdef enum:
    # Records are read at random, so small pages would miss the TLB on nearly every one. From a
    # quarter of this size, one huge page also costs less to fault in than the small ones would.
    HUGE_PAGE = 2 << 20
    # Up to here a pool takes address space for eight times its records, so that it seldom moves.
    RESERVING_CAPACITY = 1 << 20
    ENTRIES_IN_A_BATCH = 256
    BATCHES_BETWEEN_LOOKS = 256  # for Ctrl-C


cdef inline size_t alignment_for(size_t size, bint is_lavish) noexcept nogil:
    if size >= <size_t>(HUGE_PAGE // 4 if is_lavish else 16 * HUGE_PAGE):
        return HUGE_PAGE
    return sizeof(Record)  # so that no record lies across two cache lines


cdef inline size_t padded(size_t size, size_t alignment) noexcept nogil:
    return size + 2 * alignment


cdef void *aligned(void *memory, size_t size, size_t alignment) noexcept nogil:
    cdef uint8_t *start = <uint8_t *>memory + -<size_t>memory % alignment
    if alignment == HUGE_PAGE:
        prefer_huge_pages(start, size + -size % alignment)
    return start


cdef inline void enter(Pool *pool, uint64_t filled) noexcept nogil:
    cdef uint64_t *entry = home(pool, filled >> 32)
    while entry[0]:
        entry = following(pool, entry)
    entry[0] = filled


cdef inline void enter_batch(Pool *pool, const uint64_t *entries, size_t count) noexcept nogil:
    """Half of the entries are empty, at random, so the rest are picked out without a branch."""
    cdef uint64_t filled[ENTRIES_IN_A_BATCH]
    cdef size_t i, found = 0
    for i in range(count):
        filled[found] = entries[i]
        found += entries[i] != 0
    for i in range(found):
        enter(pool, filled[i])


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
    pool.records, pool.reserved = <Record *>aligned(memory, size, alignment), wanted
    if pool.untouched and old != <void *>pool.records:
        memmove(pool.records, old, pool.untouched * sizeof(Record))
    if not in_place:
        PyMem_RawFree(pool.record_memory)
    pool.record_memory = memory
    return True


cdef bint resize(Pool *pool, size_t capacity, bint is_lavish, Watch watch) noexcept nogil:
    """Grow, or return False with every record as it was. A lavish pool trades memory for time."""
    if capacity >> 31 or capacity > SIZE_MAX // (2 * BYTES_PER_RECORD):
        return False
    cdef bint looks_ahead = is_lavish and HUGE_PAGE // 8 < capacity * sizeof(Record)
    if capacity > pool.reserved and not (
            looks_ahead and capacity <= RESERVING_CAPACITY and reserve(pool, 8 * capacity, True) or
            reserve(pool, capacity, is_lavish)):
        return False
    cdef size_t batch, first, entries = 2 * <size_t>pool.capacity
    cdef size_t size = 2 * capacity * sizeof(uint64_t)
    cdef size_t alignment = alignment_for(size, is_lavish)
    cdef Pool grown = pool[0]
    grown.index_memory = PyMem_RawCalloc(padded(size, alignment), 1)
    if not grown.index_memory:
        return False
    grown.index, grown.capacity = <uint64_t *>aligned(grown.index_memory, size, alignment), capacity
    if not pool.capacity:
        memset(grown.records, 0, sizeof(Record))
        grown.count = grown.untouched = 1
    for batch in range((entries + ENTRIES_IN_A_BATCH - 1) // ENTRIES_IN_A_BATCH):
        first = batch * ENTRIES_IN_A_BATCH
        enter_batch(&grown, pool.index + first, min(entries - first, <size_t>ENTRIES_IN_A_BATCH))
        if not (batch + 1) % BATCHES_BETWEEN_LOOKS and watch is not None:
            watch.look_for_signals()
            if watch.stopped:
                PyMem_RawFree(grown.index_memory)
                return False
    PyMem_RawFree(pool.index_memory)
    pool[0] = grown
    return True


cdef void close(Pool *pool) noexcept nogil:
    PyMem_RawFree(pool.record_memory)
    PyMem_RawFree(pool.index_memory)


cdef void sweep(Pool *pool, const uint8_t *marks, bint holds_leaves) noexcept nogil:
    """Free every record that is not marked. The rest keep their numbers."""
    cdef uint32_t number, code
    cdef Record *record
    memset(pool.index, 0, 2 * <size_t>pool.capacity * sizeof(uint64_t))
    pool.count, pool.freed = 1, 0
    for number in range(pool.untouched - 1, 0, -1):
        record = &pool.records[number]
        if marks[number]:
            code = hash_of_leaf(record) if holds_leaves else mix(record.words[0], record.words[1])
            enter(pool, (<uint64_t>code << 32) | number)
            pool.count += 1
        else:
            record.words[0], pool.freed = pool.freed, number
