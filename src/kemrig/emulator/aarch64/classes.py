"""The classes of A64 micro-op to which a core gives a cost. A number is a width in bits."""

from enum import Enum, auto


class Op(Enum):
    # Integer
    INTEGER = auto()
    INTEGER_SHIFTED = auto()  # with a shifted or extended operand
    BIT_FIELD_INSERT = auto()
    EXTRACT = auto()  # the second half of extr
    CRC = auto()
    MULTIPLY_32 = auto()
    MULTIPLY_64 = auto()
    MULTIPLY_HIGH = auto()
    DIVIDE_32 = auto()
    DIVIDE_64 = auto()
    BRANCH = auto()

    # Memory
    LOAD = auto()  # into general registers
    LOAD_VECTOR = auto()
    PREFETCH = auto()
    STORE = auto()  # of up to 8 bytes
    STORE_128 = auto()
    ZERO_BLOCK = auto()  # dc zva
    CHANGE_FILE = auto()  # between general and vector registers

    # Neon
    VECTOR = auto()  # additions, logic, comparisons and moves
    PERMUTE = auto()  # within a structure load or store
    TABLE_STEP = auto()
    SELECT_64 = auto()  # bsl, bit, bif
    SELECT_128 = auto()
    REDUCE = auto()  # across lanes
    VECTOR_MULTIPLY_64 = auto()
    VECTOR_MULTIPLY_128 = auto()
    VECTOR_MULTIPLY_LONG = auto()
    ACCUMULATE = auto()  # sra, adalp, abal
    DIFFERENCE_ACCUMULATE_64 = auto()
    DIFFERENCE_ACCUMULATE_128 = auto()
    SHIFT = auto()  # by a constant
    SHIFT_ROUNDING = auto()  # or saturating, by a constant
    SHIFT_VARIABLE_64 = auto()  # also sli and sri
    SHIFT_VARIABLE_128 = auto()
    SHIFT_VARIABLE_ROUNDING_64 = auto()  # or saturating
    SHIFT_VARIABLE_ROUNDING_128 = auto()

    # Scalar floating point
    FLOAT_COMPARE = auto()
    FLOAT_SELECT = auto()
    FLOAT_CONVERT = auto()
    FLOAT_ADD = auto()
    FLOAT_MULTIPLY = auto()
    FLOAT_MULTIPLY_ADD = auto()
    FLOAT_DIVIDE_32 = auto()
    FLOAT_DIVIDE_64 = auto()
    FLOAT_ROOT_32 = auto()
    FLOAT_ROOT_64 = auto()
