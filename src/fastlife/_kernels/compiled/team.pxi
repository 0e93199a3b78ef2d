"""Threads, their scratch memory, and Ctrl-C, for work that runs without the GIL.

Helpers are plain system threads that never touch Python. They sleep in a pool between calls, and
each call borrows its own, so calls from several Python threads never wait for one another.

A helper is only offered work. If the tasks run out before it gets a core, the caller takes the
offer back and does not wait for it.
"""

cdef class Scratch:
    """Slots of zeroed memory, each aligned for vectors. NumPy asks for huge pages where it can."""

    cdef object memory
    cdef uint8_t *start
    cdef Py_ssize_t size

    def __cinit__(self, Py_ssize_t slots, Py_ssize_t size):
        self.size = round_up(size, FL_MAX_VECTOR)
        cdef cnp.npy_intp total = slots * self.size + FL_MAX_VECTOR
        self.memory = cnp.PyArray_ZEROS(1, &total, cnp.NPY_UBYTE, 0)
        self.start = aligned(cnp.PyArray_DATA(<cnp.ndarray>self.memory))


cdef inline uint8_t *slot(Scratch scratch, Py_ssize_t index) noexcept nogil:
    return scratch.start + index * scratch.size


# `worker` is 0 on the calling thread, and tells each helper which scratch is its own.
ctypedef void (*Task)(void *context, Py_ssize_t index, Py_ssize_t worker) noexcept nogil


cdef extern from "pythread.h" nogil:
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int interrupt)


cdef extern from * nogil:
    """
    /* A fork must wait for threads to end, and those that Python starts cannot be waited for. */
    #ifdef _WIN32 /* which has no fork */
    typedef unsigned long fl_thread;
    static int fl_start_thread(fl_thread *thread, void *(*run)(void *), void *argument) {
        *thread = PyThread_start_new_thread((void (*)(void *))run, argument);
        return *thread != PYTHREAD_INVALID_THREAD_ID;
    }
    #define fl_join_thread(thread)
    #else
    #include <pthread.h>
    typedef pthread_t fl_thread;
    #define fl_start_thread(thread, run, argument) !pthread_create(thread, NULL, run, argument)
    #define fl_join_thread(thread) pthread_join(thread, NULL)
    #endif
    """
    ctypedef struct fl_thread:
        pass
    bint fl_start_thread(fl_thread *thread, void *(*run)(void *) noexcept nogil, void *argument)
    void fl_join_thread(fl_thread thread)


# Checking for signals needs the GIL, and may wait 5 ms for it. So check rarely, but within 0.2 s.
cdef double SECONDS_BETWEEN_LOOKS = 0.04
# Cell updates. The slowest rule takes 1 ms for these, and the fastest 100 times a clock reading.
cdef int64_t WORK_BETWEEN_CLOCK_READINGS = 1 << 19
# Spin this long before sleeping. Waking a sleeping thread takes about as long.
cdef double SPIN_SECONDS = 50e-6


cdef class Watch:
    """Runs signal handlers now and then, and keeps what they raise until the work has stopped."""

    cdef object error
    cdef bint stopped
    cdef int64_t unwatched_work
    cdef double now
    cdef double next_look

    @cython.final
    cdef inline bint keep_going(self, Py_ssize_t worker, int64_t work) noexcept nogil:
        if worker == 0:
            self.unwatched_work += work
            if self.unwatched_work >= WORK_BETWEEN_CLOCK_READINGS:
                self.unwatched_work = 0
                self.look_for_signals()
        return not self.stopped

    cdef void look_for_signals(self) noexcept nogil:
        self.now = perf_counter()
        if self.stopped or self.now < self.next_look:
            return
        if self.next_look:
            with gil:
                try:
                    PyErr_CheckSignals()
                except BaseException as error:
                    self.error = error
                    self.stopped = True
        self.next_look = self.now + SECONDS_BETWEEN_LOOKS

    cdef int finish(self) except -1:
        error, self.error = self.error, None
        if error is not None:
            raise error
        return 0


cdef class Helper:
    cdef fl_thread thread
    cdef PyThread_type_lock start, done  # locks used as signals: releasing one wakes its waiter
    cdef void *team  # NULL tells the thread to end
    cdef Py_ssize_t worker

    def __dealloc__(self):
        if self.start:
            PyThread_free_lock(self.start)
        if self.done:
            PyThread_free_lock(self.done)


cdef list idle = []


def end_idle_helpers():
    """Python warns of a fork in a process that has other threads, even sleeping ones.

    A thread that is still ending may hold the allocator's lock, and the child would hang on that.
    """
    cdef Helper helper
    while True:
        try:
            helper = idle.pop()
        except IndexError:
            return
        helper.team = NULL
        PyThread_release_lock(helper.start)
        fl_join_thread(helper.thread)
        Py_DECREF(helper)


if hasattr(os, "register_at_fork"):
    # Another thread may return helpers just before the fork. Their threads stay with the parent.
    os.register_at_fork(before=end_idle_helpers, after_in_child=idle.clear)


cdef bint spin_for(PyThread_type_lock lock) noexcept nogil:
    cdef double give_up = perf_counter() + SPIN_SECONDS
    while not PyThread_acquire_lock(lock, NOWAIT_LOCK):
        if perf_counter() > give_up:
            return False
    return True


cdef void *serve(void *helper) noexcept nogil:
    while True:
        if not spin_for((<Helper>helper).start):
            PyThread_acquire_lock((<Helper>helper).start, WAIT_LOCK)
        if (<Helper>helper).team == NULL:
            return NULL
        (<Team>(<Helper>helper).team).work((<Helper>helper).worker)
        PyThread_release_lock((<Helper>helper).done)


cdef Helper borrow_helper():
    """Return None if the system will start no more threads."""
    try:
        return idle.pop()
    except IndexError:
        pass
    cdef Helper helper = Helper()
    helper.start, helper.done = PyThread_allocate_lock(), PyThread_allocate_lock()
    if not helper.start or not helper.done:
        return None
    PyThread_acquire_lock(helper.start, WAIT_LOCK)
    PyThread_acquire_lock(helper.done, WAIT_LOCK)
    if not fl_start_thread(&helper.thread, serve, <void *>helper):
        return None
    Py_INCREF(helper)  # the thread's own reference
    return helper


cdef class Team(Watch):
    """The calling thread and up to `workers - 1` helpers, for one `with` block."""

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

    def __cinit__(self, Py_ssize_t workers):
        cdef Helper helper
        self.size = 1
        self.helpers = []
        if workers == 1:
            return
        self.by_worker = <void **>PyMem_Malloc(workers * sizeof(void *))
        self.counter_lock = PyThread_allocate_lock()
        if not self.by_worker or not self.counter_lock:
            raise MemoryError("no memory for threads; pass workers=1")
        while self.size < workers:
            helper = borrow_helper()
            if helper is None:
                break
            self.helpers.append(helper)
            helper.team, helper.worker = <void *>self, self.size
            self.by_worker[self.size] = <void *>helper
            self.size += 1

    def __dealloc__(self):
        PyMem_Free(self.by_worker)
        if self.counter_lock:
            PyThread_free_lock(self.counter_lock)

    def __enter__(self):
        if self.size > 1:
            self.began, self.own_seconds = perf_counter(), -thread_time()
        return self

    def __exit__(self, *_):
        if self.size > 1:
            idle.extend(self.helpers)
        if self.shared_tasks:
            self.own_seconds += thread_time()
            note_speedup(perf_counter() - self.began,
                         self.own_seconds * self.shared_tasks / max(<int64_t>1, self.own_tasks))
        self.finish()

    cdef void share(self, Task task, void *context, Py_ssize_t count,
                    Py_ssize_t worker) noexcept nogil:
        """Run `count` tasks on the team. If a task calls this again, its own thread runs those."""
        cdef Py_ssize_t i, workers = min(self.size, count)
        cdef PyThread_type_lock done
        if self.sharing or workers <= 1:
            for i in range(count):
                task(context, i, worker)
            return
        self.task, self.context, self.next_index, self.task_count = task, context, 0, count
        self.sharing = True
        self.shared_tasks += count
        for i in range(1, workers):
            PyThread_release_lock((<Helper>self.by_worker[i]).start)
        self.work(0)
        for i in range(1, workers):
            if PyThread_acquire_lock((<Helper>self.by_worker[i]).start, NOWAIT_LOCK):
                continue
            done = (<Helper>self.by_worker[i]).done
            if not spin_for(done):
                while not PyThread_acquire_lock_timed(done, <int>(SECONDS_BETWEEN_LOOKS * 5e5), 0):
                    self.look_for_signals()
        self.sharing = False

    cdef void work(self, Py_ssize_t worker) noexcept nogil:
        cdef Py_ssize_t index
        while True:
            PyThread_acquire_lock(self.counter_lock, WAIT_LOCK)
            index = self.next_index
            self.next_index += 1
            PyThread_release_lock(self.counter_lock)
            if index >= self.task_count:
                return
            if worker == 0:
                self.own_tasks += 1
            self.task(self.context, index, worker)
