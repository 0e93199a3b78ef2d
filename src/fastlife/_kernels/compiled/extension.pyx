"""The compiled extension. It is one module, written as the files that are included below.

Each of those opens with its layout and invariants, and uses only what comes before it here.
"""

import os
import sys
from time import thread_time

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport (PyMem_Free, PyMem_Malloc, PyMem_RawCalloc, PyMem_RawFree, PyMem_RawMalloc,
                          PyMem_RawRealloc)
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.pythread cimport (NOWAIT_LOCK, WAIT_LOCK, PyThread_acquire_lock,
                               PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock,
                               PyThread_type_lock)
from cpython.ref cimport Py_DECREF, Py_INCREF
from cpython.time cimport perf_counter
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport (INT32_MAX, INT64_MAX, INT64_MIN, SIZE_MAX, UINT16_MAX, UINT64_MAX,
                          int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t)
from libc.stdlib cimport llabs, qsort
from libc.string cimport memcmp, memcpy, memmove, memset

from fastlife._kernels.compiled.circuits import Design, circuit_for, turned
from fastlife._kernels.stepper import Stepper
from fastlife._rules import tables
from fastlife._rules.rule import Rule, spec_of
from fastlife._shared.machine import WORK_PER_THREAD, note_speedup, thread_count
from fastlife._shared.types import (CHANNELS, PICTURE_SIDE, SAMPLE_GENERATIONS, SQUARE_GREY_SIDE,
                                    Edge, Ending)

cnp.import_array()

include "loops.pxi"
include "team.pxi"
include "rules.pxi"

include "arrays/boards.pxi"
include "arrays/slabs.pxi"
include "arrays/sweeps.pxi"
include "arrays/bit_rows.pxi"
include "arrays/walk.pxi"
include "arrays/counter.pxi"
include "arrays/chains.pxi"
include "arrays/neighbours.pxi"
include "arrays/counting.pxi"
include "arrays/bundles.pxi"
include "arrays/sheet.pxi"
include "arrays/packed.pxi"
include "arrays/layers.pxi"
include "arrays/counting_runs.pxi"
include "arrays/live_cells.pxi"
include "arrays/cycles.pxi"
include "arrays/quiet.pxi"
include "arrays/lone_rows.pxi"
include "arrays/long_runs.pxi"
include "arrays/dispatch.pxi"
include "arrays/shortcut.pxi"
include "arrays/rule_lists.pxi"
include "arrays/colours.pxi"

include "plane/tile_map.pxi"
include "plane/pools.pxi"
include "plane/nodes.pxi"
include "plane/leaves.pxi"
include "plane/hashlife.pxi"
include "plane/rounds.pxi"
include "plane/tiles.pxi"
include "plane/ships.pxi"
include "plane/clusters.pxi"
include "plane/soups.pxi"
