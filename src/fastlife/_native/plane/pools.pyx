"""Growing and sweeping the pools that pools.pxd describes."""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport SIZE_MAX
from libc.string cimport memmove, memset


cdef extern from * nogil:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #endif
    /* Records are read at random, so small pages would miss the TLB on nearly every one. */
    static void prefer_huge_pages(void *start, size_t size) {
    #ifdef MADV_HUGEPAGE
        const size_t before = (size_t)start % 4096;
        if (size >= 2 << 20) madvise((char *)start - before, size + before, MADV_HUGEPAGE);
    #endif
    }
    """
    void prefer_huge_pages(void *start, size_t size)


cdef inline void enter(Pool *pool, uint64_t filled) noexcept nogil:
    cdef uint64_t *entry = home(pool, filled >> 32)
    while entry[0]:
        entry = following(pool, entry)
    entry[0] = filled


cdef bint resize(Pool *pool, size_t capacity) noexcept nogil:
    """Grow, or return False with nothing changed."""
    if capacity >> 31 or capacity > SIZE_MAX // BYTES_PER_RECORD:
        return False
    cdef Pool old = pool[0]
    cdef size_t i, offset = <uint8_t *>old.records - <uint8_t *>old.memory if old.memory else 0
    cdef uint64_t *index = <uint64_t *>PyMem_RawCalloc(2 * capacity, sizeof(uint64_t))
    cdef uint8_t *memory = NULL
    if index:
        memory = <uint8_t *>PyMem_RawRealloc(old.memory, (capacity + 1) * sizeof(Record))
    if not memory:
        PyMem_RawFree(index)
        return False
    prefer_huge_pages(memory, (capacity + 1) * sizeof(Record))
    prefer_huge_pages(index, 2 * capacity * sizeof(uint64_t))
    pool.memory, pool.index, pool.capacity = memory, index, capacity
    pool.records = <Record *>(memory + -<size_t>memory % sizeof(Record))  # never across two lines
    if not old.capacity:
        memset(pool.records, 0, sizeof(Record))
        pool.count = pool.untouched = 1
    elif <uint8_t *>pool.records != memory + offset:
        memmove(pool.records, memory + offset, old.untouched * sizeof(Record))
    for i in range(2 * <size_t>old.capacity):
        if old.index[i]:
            enter(pool, old.index[i])
    PyMem_RawFree(old.index)
    return True


cdef void close(Pool *pool) noexcept nogil:
    PyMem_RawFree(pool.memory)
    PyMem_RawFree(pool.index)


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
