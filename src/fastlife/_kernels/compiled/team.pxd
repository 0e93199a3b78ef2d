from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport int64_t

# `worker` is 0 on the calling thread, and tells each helper which scratch is its own.
ctypedef void (*Task)(void *context, Py_ssize_t index, Py_ssize_t worker) noexcept nogil


cdef class Watch:
    cdef object error
    cdef bint stopped
    cdef int64_t unwatched_work
    cdef double now
    cdef double next_look
    cdef bint keep_going(self, Py_ssize_t worker, int64_t work) noexcept nogil
    cdef void look_for_signals(self) noexcept nogil
    cdef int finish(self) except -1


cdef class Team(Watch):
    cdef Py_ssize_t size
    cdef list helpers
    cdef void **by_worker
    cdef PyThread_type_lock counter_lock
    cdef bint sharing
    cdef Task task
    cdef void *context
    cdef Py_ssize_t next_index
    cdef Py_ssize_t task_count
    cdef int64_t shared_tasks, own_tasks  # the second counts those that the caller took
    cdef double began, own_seconds
    cdef void share(self, Task task, void *context, Py_ssize_t count,
                    Py_ssize_t worker) noexcept nogil
    cdef void work(self, Py_ssize_t worker) noexcept nogil
