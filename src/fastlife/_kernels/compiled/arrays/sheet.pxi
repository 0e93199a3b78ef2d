"""Boards at one bit a cell, laid out so that a neighbour is simply nearby in memory.

A sheet is a grid of elements, and each bit of an element is a lane with cells of its own:

- Stacked: lane k is board k of a stack of small boards. An element is up to a vector wide.
- Banded: an element is a byte, and lane k is rows k * height onwards of one board. Packing is
  then eight loads and no transposition.

Every position that is not the home of a cell (the margins, and the end of the last bands) holds
what np.pad would put there, so whole sheets can be compared. Between the rounds of one call, only
the positions that a round can carry into the board are restored.

A round is as many generations as the margin is deep. If that is more than one, the sheet is cut
into patches that fit the cache. Each patch starts with its overlap, which shrinks by a cell a
generation, so patches need nothing from each other and threads meet once a round.
"""

cdef enum:
    MAX_LANES = 8 * FL_MAX_VECTOR
    # Two buffers of this size share a 512 KB L2 cache, the smallest in common use, with room over.
    CACHED_BYTES = 160 * 1024
    PATCH_WIDTH = 1024  # a patch's overlap costs one more vector a row, so rows should be long
    # Margins are filled so many columns at a time, which stay in L1 between one move and the next.
    # It is also the length of a wall, so it must exceed a patch's width with its overlap.
    MOVED_BYTES = 2 * PATCH_WIDTH
    # Memory is crossed once a round, and 7 rows in 160 are stepped twice. 16 measures no faster.
    ROUND_GENERATIONS = 8
    MIN_PATCHED_HEIGHT = 4 * ROUND_GENERATIONS  # below this, margins would outweigh the cells
    # From about 128x128 a board fills the vectors by itself, and bands are cheaper to pack. But its
    # margins still cost much, so boards that can fill the lanes stack while they fit the cache.
    MAX_STACKED_CELLS = 128 * 128
    MANY_BOARDS = 32
    # Filling the margins of a row, and of a sheet, takes as long as Life does on so many bytes.
    ROW_MARGIN_COST = 64
    SHEET_MARGIN_COST = 1024
    SLOW_CIRCUIT = 8  # an isotropic or MAP rule takes about this many times as long as Life
    CORNERS_CIRCUIT = 4  # and a hexagonal or von Neumann rule, this many
    # A round of less than this takes under 20 us, which is too short to share among threads.
    MIN_SHARED_BYTES = 64 * 1024
    ROUND_COST = 4096  # in cell updates: the least that any round takes, however tiny its sheet

cdef double RULES_BY_LANE = 1.15  # a circuit takes so much longer if each lane has its own rule
cdef double CLEAR_GAIN = 1.33  # estimates that differ by less than this often pick the wrong layout


cdef struct Shape:
    bint banded
    Py_ssize_t element  # bytes from a cell to the next in its row
    Py_ssize_t height, width  # in rows and bytes, without margins
    Py_ssize_t margin  # in cells: also the generations in a round
    Py_ssize_t pitch, origin, size  # in bytes; `origin` is the offset of cell (0, 0)
    Py_ssize_t boards  # in one sheet


cdef struct Move:
    Py_ssize_t to_row, from_row
    bint from_wall
    bint is_out_of_reach  # its cells are too far below the board to affect it within a round
    int shift
    uint8_t lanes


cdef struct Pair:
    uint8_t *now
    uint8_t *spare


cdef struct Round:
    void *sheet
    const Pair *pair
    const fl_circuit *circuit
    Py_ssize_t generations


cdef inline void add_board(uint8_t *boards, Py_ssize_t board) noexcept nogil:
    """A set of boards has one bit for each."""
    boards[board >> 3] |= 1 << (board & 7)


cdef double cost_of_sheets(const Stack *stack, Py_ssize_t boards, Py_ssize_t element) noexcept:
    """Estimate a generation, in bytes stepped. An `element` of 0 stands for bands."""
    cdef Py_ssize_t sheets = divide_up(boards, 8 * element) if element else boards
    cdef Py_ssize_t height = stack.rows if element else divide_up(stack.rows, 8)
    cdef Py_ssize_t width = round_up(max(element, 1) * stack.cols, stack.rule.kernels.vector_bytes)
    cdef double circuit = 1
    if stack.rule.circuit.design >= FL_FEWER_CORNERS:
        circuit = CORNERS_CIRCUIT if stack.rule.circuit.design == FL_FEWER_CORNERS else SLOW_CIRCUIT
    cdef double cost = sheets * (height * (width * circuit + ROW_MARGIN_COST) + SHEET_MARGIN_COST)
    return cost * RULES_BY_LANE if element and stack.rule.codes else cost


cdef Py_ssize_t element_for(const Stack *stack, Py_ssize_t workers) noexcept:
    """Return the size of element that stacks these boards best, or 0 if bands are better still.

    The usual layout has the fewest sheets, or else bands if a few tall boards would leave lanes
    empty. Another is chosen only if it is clearly cheaper.
    """
    cdef Py_ssize_t cells = stack.rows * stack.cols, boards = divide_up(stack.count, workers)
    cdef Py_ssize_t element = 1
    if stack.count == 1 or cells > (CACHED_BYTES if boards >= MANY_BOARDS else MAX_STACKED_CELLS):
        return 0
    while (element < stack.rule.kernels.vector_bytes and 8 * element < boards and
           2 * element * cells <= CACHED_BYTES):
        element *= 2
    cdef Py_ssize_t best = 0 if stack.count < 8 <= stack.rows // stack.count else element
    cdef double least = cost_of_sheets(stack, boards, best)
    if not stack.rule.codes:  # a list of rules must not lose to a loop over its boards
        least /= CLEAR_GAIN
    while True:
        cost = cost_of_sheets(stack, boards, element)
        if cost < least:
            best, least = element, cost
        if not element:
            return best
        element //= 2


cdef Shape shape_for(const Stack *stack, Py_ssize_t workers, int64_t every) noexcept:
    """Lay out sheets that `workers` share, and that are looked at every `every` generations.

    With 0 they are never looked at, but a round is still one generation.
    """
    cdef Shape shape
    cdef Py_ssize_t vector = stack.rule.kernels.vector_bytes, cells = stack.rows * stack.cols
    shape.element = element_for(stack, workers)
    shape.banded = not shape.element
    shape.boards, shape.height, shape.margin = 8 * shape.element, stack.rows, 1
    if shape.banded:
        shape.element, shape.boards, shape.height = 1, 1, divide_up(stack.rows, 8)
        if (shape.height >= MIN_PATCHED_HEIGHT and stack.cols >= ROUND_GENERATIONS and
                cells // 8 > (CACHED_BYTES if workers == 1 else MIN_SHARED_BYTES)):
            shape.margin = max(1, min(<int64_t>ROUND_GENERATIONS, every))
    shape.width = stack.cols * shape.element
    shape.pitch = pitch_for(shape.width + 2 * shape.margin * shape.element, vector)
    shape.origin = FL_MAX_VECTOR + shape.margin * shape.pitch
    shape.size = round_up(shape.origin + (shape.height + shape.margin) * shape.pitch,
                          FL_MAX_VECTOR) + 2 * FL_MAX_VECTOR
    return shape


cdef Py_ssize_t pitch_for(Py_ssize_t width, Py_ssize_t vector) noexcept:
    cdef Py_ssize_t pitch = round_up(width, vector)
    return pitch if pitch % 256 else pitch + 64  # or rows would compete for a few cache sets


cdef struct OwnCircuit:  # for the boards that a worker has in hand, when each has its own rule
    uint8_t lane_terms[2 * FL_TOTALISTIC_TERMS * FL_MAX_VECTOR]
    fl_circuit circuit


cdef void patch_task(void *context, Py_ssize_t patch, Py_ssize_t worker) noexcept nogil:
    cdef Round *round = <Round *>context
    cdef int64_t cells = 8 * (<Sheet>round.sheet).patch_height * (<Sheet>round.sheet).patch_width
    if (<Sheet>round.sheet).team.keep_going(worker, (cells + ROUND_COST) * round.generations):
        (<Sheet>round.sheet).step_patch(round, patch, worker)


@cython.final
cdef class Sheet:
    """The operations on buffers of one shape. It holds no cells, so threads can share it."""

    cdef Shape shape
    cdef const OrientedRule *rule
    cdef Team team
    cdef Py_ssize_t rows, cols
    cdef Py_ssize_t last_lane, last_height  # the band that holds the last row, and its rows
    cdef Scratch walls, move_memory, patches, own_circuits
    cdef Move *moves
    cdef Py_ssize_t move_count
    cdef Py_ssize_t patch_height, patch_width, patch_pitch, patches_across, patch_count

    def __cinit__(self, Boards boards, Team team, int64_t every):
        cdef Py_ssize_t row, first_padded
        self.shape = shape_for(&boards.stack, team.size, every)
        self.rule, self.team = boards.stack.rule, team
        self.rows, self.cols = boards.stack.rows, boards.stack.cols
        self.last_lane = (self.rows - 1) // self.shape.height
        self.last_height = self.rows - self.last_lane * self.shape.height
        self.walls = Scratch(2, MOVED_BYTES)  # by fl_edge
        memset(slot(self.walls, 1), 0xFF, self.walls.size)

        self.move_memory = Scratch(1, 8 * (2 * self.shape.margin + 8) * sizeof(Move))
        self.moves = <Move *>self.move_memory.start
        first_padded = 0 if self.shape.banded and self.last_lane < 7 else self.last_height
        for row in range(first_padded, self.shape.height + self.shape.margin):
            self.plan_row(row)
        for row in range(-self.shape.margin, 0):
            self.plan_row(row)
        self.plan_patches(team.size)
        if self.rule.codes:
            self.own_circuits = Scratch(team.size, sizeof(OwnCircuit))

    cdef void plan_row(self, Py_ssize_t row) noexcept:
        """Note where each lane of a row comes from, joining lanes that can move together."""
        cdef Py_ssize_t lane, wanted, height = self.shape.height
        cdef bint is_margin = not 0 <= row < height
        # The margins are filled last, so they can also copy the padding in the last bands.
        cdef Py_ssize_t ready = 8 * height if self.shape.banded and is_margin else self.rows
        cdef Move move
        cdef Move *last = NULL
        for lane in range(8):
            wanted = row + lane * height * self.shape.banded
            if not is_margin and wanted < self.rows:
                continue
            move = Move(row, 0, True, False, 0, 0)
            move.is_out_of_reach = not is_margin and wanted >= self.rows + self.shape.margin
            if self.rule.row_edge == FL_WRAP and not 0 <= wanted < ready:
                wanted = (wanted % self.rows + self.rows) % self.rows
            if 0 <= wanted < ready:
                move.from_row, move.from_wall = wanted % height, False
                move.shift = (wanted // height - lane) * self.shape.banded
            if not (last and last.from_wall == move.from_wall and last.from_row == move.from_row
                    and last.shift == move.shift):
                last = &self.moves[self.move_count]
                last[0] = move
                self.move_count += 1
            last.lanes |= 1 << lane

    cdef int plan_patches(self, Py_ssize_t workers) except -1:
        cdef Py_ssize_t vector = self.rule.kernels.vector_bytes, margin = self.shape.margin
        cdef Py_ssize_t down, size = self.shape.height * self.shape.width
        self.patch_height, self.patch_width = self.shape.height, self.shape.width
        self.patches_across = self.patch_count = 1
        if not self.shape.banded or margin == 1 and size < 4 * CACHED_BYTES:
            return 0
        self.patches_across = divide_up(self.shape.width, PATCH_WIDTH)
        self.patch_width = round_up(divide_up(self.shape.width, self.patches_across), vector)
        self.patches_across = divide_up(self.shape.width, self.patch_width)
        down = divide_up(self.shape.height * self.patch_width, CACHED_BYTES)
        while (down * self.patches_across % workers and down * self.patches_across < 8 * workers and
               self.shape.height // (down + 1) >= 2 * margin):
            down += 1  # few patches must divide evenly between the threads
        self.patch_height = divide_up(self.shape.height, down)
        self.patch_count = divide_up(self.shape.height, self.patch_height) * self.patches_across
        if margin > 1:
            self.patch_pitch = pitch_for(self.patch_width + 2 * margin, vector)
            self.patches = Scratch(2 * self.team.size,
                                   (self.patch_height + 2 * margin + 1) * self.patch_pitch)
        return 0

    cdef void fill_margins(self, uint8_t *buffer, bint wholly) noexcept nogil:
        """Unless `wholly`, leave the padding that is out of the board's reach as it is."""
        cdef Py_ssize_t left = 0, pitch = self.shape.pitch, width = self.shape.width
        cdef Py_ssize_t side = self.shape.margin * self.shape.element
        cdef Py_ssize_t height = self.shape.height + 2 * self.shape.margin
        cdef uint8_t *cells = buffer + self.shape.origin
        cdef uint8_t *source
        cdef const fl_kernels *kernels = self.rule.kernels
        while width - left > MOVED_BYTES:
            self.move_rows(cells + left, MOVED_BYTES, wholly)
            left += MOVED_BYTES
        self.move_rows(cells + left, width - left, wholly)
        cells -= self.shape.margin * pitch
        if self.rule.col_edge == FL_WRAP:
            kernels.copy_columns(cells - side, pitch, cells + width - side, pitch, height, side)
            kernels.copy_columns(cells + width, pitch, cells, pitch, height, side)
        else:
            source = slot(self.walls, self.rule.col_edge)
            kernels.copy_columns(cells - side, pitch, source, 0, height, side)
            kernels.copy_columns(cells + width, pitch, source, 0, height, side)

    cdef inline void move_rows(self, uint8_t *cells, Py_ssize_t size, bint wholly) noexcept nogil:
        cdef Py_ssize_t i, pitch = self.shape.pitch
        cdef const uint8_t *source
        cdef const Move *move
        for i in range(self.move_count):
            move = &self.moves[i]
            if move.is_out_of_reach and not wholly:
                continue
            source = cells + move.from_row * pitch
            if move.from_wall:
                source = slot(self.walls, self.rule.row_edge)
            self.rule.kernels.move_lanes(cells + move.to_row * pitch, source, size, move.shift,
                                         move.lanes)

    cdef void choose_rules(self, const Py_ssize_t *boards, Py_ssize_t count,
                           Py_ssize_t worker) noexcept nogil:
        """Have a worker's next calls of `advance` use the rules of these boards."""
        cdef OwnCircuit *own = <OwnCircuit *>slot(self.own_circuits, worker)
        cdef Py_ssize_t lane, vector = self.rule.kernels.vector_bytes
        if self.shape.banded:
            circuit_of(self.rule, boards[0], &own.circuit)
            return
        own.circuit.design, own.circuit.lane_terms = FL_BY_LANE, &own.lane_terms[0]
        memset(own.lane_terms, 0, sizeof(own.lane_terms))
        for lane in range(count):
            set_lane_code(own.lane_terms, self.rule.codes[boards[lane]], lane, self.shape.element,
                          vector)

    cdef void step_patch(self, const Round *round, Py_ssize_t patch,
                         Py_ssize_t worker) noexcept nogil:
        """The first generation reads the sheet, the last writes it, and the rest stay in cache."""
        cdef const Pair *pair = round.pair
        cdef Py_ssize_t generations = round.generations
        cdef Py_ssize_t top = patch // self.patches_across * self.patch_height
        cdef Py_ssize_t left = patch % self.patches_across * self.patch_width
        cdef Py_ssize_t height = min(self.patch_height, self.shape.height - top)
        cdef Py_ssize_t width = min(self.patch_width, self.shape.width - left)
        cdef Py_ssize_t corner = self.shape.origin + top * self.shape.pitch + left
        cdef Py_ssize_t overlap, side = generations - 1, pitch = self.shape.pitch
        cdef const uint8_t *cells = pair.now + corner  # always the patch's own top left
        cdef uint8_t *to
        for overlap in range(generations - 1, 0, -1):
            to = slot(self.patches, 2 * worker + overlap % 2) + self.shape.margin * self.patch_pitch
            self.rule.kernels.step_sheet(
                to - overlap * self.patch_pitch, self.patch_pitch, cells - overlap * pitch - side,
                pitch, height + 2 * overlap, width + 2 * side, 1, round.circuit)
            self.restore_walls(to - overlap * self.patch_pitch, top - overlap,
                               top + height + overlap, left - side, left + width + side)
            cells, pitch = to + side, self.patch_pitch
        self.rule.kernels.step_sheet(pair.spare + corner, self.shape.pitch, cells, pitch,
                                     height, width, self.shape.element, round.circuit)

    cdef void restore_walls(self, uint8_t *cells, Py_ssize_t top, Py_ssize_t bottom,
                            Py_ssize_t left, Py_ssize_t right) noexcept nogil:
        """Reset the cells just outside the board in part of a sheet. None further out matter."""
        cdef Py_ssize_t pitch = self.patch_pitch
        cdef const uint8_t *wall
        cdef const fl_kernels *kernels = self.rule.kernels
        if self.rule.row_edge != FL_WRAP:
            wall = slot(self.walls, self.rule.row_edge)
            if top < 0:
                kernels.move_lanes(cells + (-1 - top) * pitch, wall, right - left, 0, 1)
            if top <= self.last_height < bottom:
                kernels.move_lanes(cells + (self.last_height - top) * pitch, wall, right - left, 0,
                                   1 << self.last_lane)
        if self.rule.col_edge != FL_WRAP:  # these go last, because the corners are theirs
            wall = slot(self.walls, self.rule.col_edge)
            if left < 0:
                kernels.copy_columns(cells - 1 - left, pitch, wall, 0, bottom - top, 1)
            if right > self.cols:
                kernels.copy_columns(cells + self.cols - left, pitch, wall, 0, bottom - top, 1)

    cdef int64_t advance(self, Pair *pair, int64_t generations, Py_ssize_t worker) noexcept nogil:
        """Return the generations finished, which falls short only on an interruption."""
        cdef int64_t done = 0
        cdef const Shape *shape = &self.shape
        cdef Round round = Round(<void *>self, pair, &self.rule.circuit, 1)
        if self.rule.codes:
            round.circuit = &(<OwnCircuit *>slot(self.own_circuits, worker)).circuit
        while done < generations:
            round.generations = min(shape.margin, generations - done)
            if self.patch_count > 1 or round.generations > 1:
                self.team.share(patch_task, &round, self.patch_count, worker)
            elif self.team.keep_going(worker, 8 * shape.height * shape.width + ROUND_COST):
                # A small board would notice the cost of sharing out its one patch.
                self.rule.kernels.step_sheet(
                    pair.spare + shape.origin, shape.pitch, pair.now + shape.origin, shape.pitch,
                    shape.height, shape.width, shape.element, round.circuit)
            if self.team.stopped:  # the round may be unfinished, but it wrote only to the spare
                break
            pair.now, pair.spare = pair.spare, pair.now
            done += round.generations
            self.fill_margins(pair.now, done == generations)
        return done

    cdef void advance_each(self, Pair *pair, uint8_t *result, const int64_t *generations,
                           Py_ssize_t count, Py_ssize_t worker) noexcept nogil:
        """Copy each board to `result` as it reaches its own count."""
        cdef uint8_t arrived[FL_MAX_VECTOR]
        cdef int64_t stop, done = 0
        cdef Py_ssize_t i
        memcpy(result, pair.now, self.shape.size)
        while True:
            stop = 0
            for i in range(count):
                if generations[i] > done and (not stop or generations[i] < stop):
                    stop = generations[i]
            if not stop or self.advance(pair, stop - done, worker) < stop - done:
                return
            done = stop
            memset(arrived, 0, FL_MAX_VECTOR)
            for i in range(count):
                if generations[i] == done:
                    add_board(arrived, i)
            self.copy_boards(result, pair.now, arrived)

    cdef void copy_boards(self, uint8_t *to, const uint8_t *source,
                          const uint8_t *boards) noexcept nogil:
        cdef uint8_t lanes[FL_MAX_VECTOR]
        cdef Py_ssize_t i, last_byte = self.shape.element - 1
        for i in range(FL_MAX_VECTOR):
            lanes[i] = 0xFF * boards[0] if self.shape.banded else boards[i & last_byte]
        self.rule.kernels.copy_lanes(to, source, self.shape.size, lanes)

    cdef bint is_same(self, const uint8_t *one, const uint8_t *other) noexcept nogil:
        cdef Py_ssize_t row, start
        for row in range(self.shape.height):
            start = self.shape.origin + row * self.shape.pitch
            if memcmp(one + start, other + start, self.shape.width):
                return False
        return True

    cdef bint compare(self, const uint8_t *one, const uint8_t *other, const uint8_t *boards,
                      uint8_t *equal) noexcept nogil:
        """Find the set of equal boards, or return False as soon as none of `boards` can be in it.

        Only the answers for `boards` mean anything. Both sets must have room for a vector.
        """
        cdef Py_ssize_t i, half = self.rule.kernels.vector_bytes
        if self.shape.banded:
            equal[0] = self.is_same(one, other)
            return equal[0]
        if not self.rule.kernels.compare_lanes(
                one + self.shape.origin, other + self.shape.origin, self.shape.pitch,
                self.shape.height, self.shape.width,
                boards if self.shape.element == half else slot(self.walls, FL_ALIVE), equal):
            return False
        while half > self.shape.element:  # a vector holds several cells of each board
            half //= 2
            for i in range(half):
                equal[i] &= equal[half + i]
        return True
