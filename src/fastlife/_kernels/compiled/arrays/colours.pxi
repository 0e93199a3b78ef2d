"""The mean colour of the live cells under each pixel of a shrunk picture.

A state's red, green and blue, and a 1 that counts the cell, are four 16-bit fields of one word, so
one addition sums them all. State 0 adds nothing. The fields are moved to the pixel's own totals
before they can overflow.
"""

cdef enum:
    FIELD_BITS = 16
    LONGEST_SUM = 256  # cells, each of which adds up to 255 to a field


cdef void add_colours(uint64_t *totals, const uint8_t *states, Py_ssize_t stride, Py_ssize_t cols,
                      Py_ssize_t side, const uint64_t *additions) noexcept nogil:
    """Add a row of cells to a row of pixels, each of which has four totals."""
    cdef Py_ssize_t channel, col = 0, stop, pixel_stop
    cdef uint64_t fields
    while col < cols:
        pixel_stop = min(col + side, cols)
        while col < pixel_stop:
            fields, stop = 0, min(col + LONGEST_SUM, pixel_stop)
            while col < stop:
                fields += additions[states[col * stride]]
                col += 1
            for channel in range(4):
                totals[channel] += <uint16_t>(fields >> FIELD_BITS * channel)
        totals += 4


def try_mean_colours(const uint8_t[:, :] states, Py_ssize_t side, const uint8_t[:, :] palette):
    cdef uint64_t additions[256]
    cdef Py_ssize_t state, channel, row, y, x, rows = states.shape[0], cols = states.shape[1]
    additions[0] = 0
    for state in range(1, 256):
        additions[state] = 1
        for channel in range(2, -1, -1):
            additions[state] <<= FIELD_BITS
            additions[state] |= palette[min(state, palette.shape[0] - 1), channel]

    picture = np.empty((divide_up(rows, side), divide_up(cols, side), 3), np.uint8)
    cdef uint8_t[:, :, ::1] colours = picture
    cdef Scratch row_of_totals = Scratch(1, colours.shape[1] * 4 * sizeof(uint64_t))
    cdef uint64_t *totals = <uint64_t *>row_of_totals.start
    cdef double count
    cdef Watch watch = Watch()
    with nogil:
        for y in range(colours.shape[0]):
            memset(totals, 0, row_of_totals.size)
            row = y * side
            while row < min((y + 1) * side, rows) and watch.keep_going(0, cols):
                add_colours(totals, &states[row, 0], states.strides[1], cols, side, additions)
                row += 1
            for x in range(colours.shape[1]):
                count = <int64_t>totals[4 * x + 3]
                for channel in range(3):
                    colours[y, x, channel] = (
                        <uint8_t>(<int64_t>totals[4 * x + channel] / count + 0.5) if count else
                        palette[0, channel])
    watch.finish()
    return picture
