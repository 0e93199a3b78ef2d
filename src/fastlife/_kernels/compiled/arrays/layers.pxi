"""Long runs of a Generations rule, on layers of bits.

Each bit of the cells' states has a sheet of its own (sheet.pxi), which is called a layer. One more
sheet says which cells are in state 1. The circuit of the two-state rule steps that, as it does for
Life, and `age_layers` then adds to the states. Only that sheet needs its margins.
"""

cdef enum:
    LAYER_STRIP_BYTES = 8192  # the circuit's verdicts are still in L1 when the states take them
    GENERATIONS_FOR_A_LAYER = 3  # repay packing and unpacking it
    LAYERS_SETUP = 1 << 18  # in cell updates, which take as long as making the sheets
    SHEET_BYTES_FOR_A_CELL = 2  # so many bytes of all the sheets take as long as a cell in a byte
    LAYERS_ALLOWANCE = 1 << 21  # bytes that the sheets may take beyond one and a half a cell


cdef fl_format[8] ONE_BIT_OF_A_BYTE
for _bit in range(8):
    ONE_BIT_OF_A_BYTE[_bit].size, ONE_BIT_OF_A_BYTE[_bit].significant[0] = 1, 1 << _bit


cdef struct LayerRound:
    void *job
    Pair alive
    uint8_t *layers


cdef void layer_strip_task(void *context, Py_ssize_t strip, Py_ssize_t _worker) noexcept nogil:
    cdef const LayerRound *round = <LayerRound *>context
    (<LayersJob>round.job).step_strip(round, strip)


@cython.final
cdef class LayersJob(SheetJob):
    """A group's buffers are the two sheets of state 1, and then its layers."""

    cdef int last_state, layer_count
    cdef int64_t generations

    cdef void run_group(self, const Group *group) noexcept nogil:
        cdef const Shape *shape = &self.sheet.shape
        cdef Py_ssize_t i, k, size = self.buffers.size
        cdef Py_ssize_t strip, strips = divide_up(shape.height, self.rows_in_strip())
        cdef uint8_t *alive = self.buffer(group, 0)
        cdef uint8_t *layers = self.buffer(group, 2)
        cdef LayerRound round = LayerRound(<void *>self, Pair(alive, alive + size), layers)
        self.transfer_layers(group, True)
        memcpy(alive, layers, size)
        for k in range(1, self.layer_count):
            for i in range(size):
                alive[i] &= ~layers[k * size + i]
        for _ in range(self.generations):  # the layers change in place, so a round never stops
            if not self.team.keep_going(group.worker, 8 * size + ROUND_COST):
                break
            self.sheet.fill_margins(round.alive.now, False)
            if size >= MIN_SHARED_BYTES:
                self.team.share(layer_strip_task, &round, strips, group.worker)
            else:
                for strip in range(strips):
                    self.step_strip(&round, strip)
            round.alive.now, round.alive.spare = round.alive.spare, round.alive.now
        self.transfer_layers(group, False)

    cdef inline Py_ssize_t rows_in_strip(self) noexcept nogil:
        return max(<Py_ssize_t>MIN_STRIP_ROWS, LAYER_STRIP_BYTES // self.sheet.shape.pitch & -2)

    cdef void transfer_layers(self, const Group *group, bint packing) noexcept nogil:
        cdef Stack boards = self.source.stack
        cdef int k
        for k in range(self.layer_count):
            boards.format = &ONE_BIT_OF_A_BYTE[k]
            self.transfer(group, &boards, self.buffer(group, 2 + k), packing)

    cdef void step_strip(self, const LayerRound *round, Py_ssize_t strip) noexcept nogil:
        cdef const Shape *shape = &self.sheet.shape
        cdef const OrientedRule *rule = self.sheet.rule
        cdef Py_ssize_t top = strip * self.rows_in_strip()
        cdef Py_ssize_t rows = min(self.rows_in_strip(), shape.height - top)
        cdef Py_ssize_t start = shape.origin + top * shape.pitch
        rule.kernels.step_sheet(round.alive.spare + start, shape.pitch, round.alive.now + start,
                                shape.pitch, rows, shape.width, shape.element, &rule.circuit)
        rule.kernels.age_layers(round.alive.spare + start, round.layers + start, self.buffers.size,
                                rows * shape.pitch, self.last_state)


cdef bint advance_on_layers(CountingRule rule, Stack stack, int64_t generations, int64_t byte_work,
                            Py_ssize_t workers) except -1:
    """Return False, and do nothing, if layers do not suit. `byte_work` is a generation without."""
    cdef int layer_count = bit_length(rule.plan.last_state)
    cdef Py_ssize_t least = GENERATIONS_FOR_A_LAYER * layer_count, cells = stack.rows * stack.cols
    # A board that fills only part of a vector takes as long to pack as a vector and a half more.
    if rule.uses_maps and cells < rule.kernels.vector_bytes:
        least += least * 3 * rule.kernels.vector_bytes // (2 * cells)
    if (layer_count < 2 or generations < least or
            <double>byte_work * generations < LAYERS_SETUP or not has_byte_rows(&stack)):
        return False
    cdef CompiledRule two_state_rule = rule.two_state_rule
    if two_state_rule is None:
        return False
    stack.rule = &two_state_rule.oriented[0][0]
    cdef Shape shape = shape_for(&stack, workers, 0)
    cdef int64_t size = (2 + layer_count) * shape.size
    if (size * divide_up(stack.count, shape.boards) > SHEET_BYTES_FOR_A_CELL * byte_work or
            size > 3 * stack.rows * stack.cols // 2 + LAYERS_ALLOWANCE):
        return False
    cdef LayersJob job = LayersJob()
    job.last_state, job.layer_count = rule.plan.last_state, layer_count
    job.generations = generations
    with Team(workers) as team:
        try:
            job.start(borrowed(&stack), team, 2 + layer_count, 0)
        except MemoryError:  # no cell has changed, and bytes need only a few rows
            return False
    return True
