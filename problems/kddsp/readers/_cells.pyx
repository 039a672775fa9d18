"""Reads a few columns of a long text table, making a string only for each distinct cell."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp

from heurion.solving._random cimport random_bits

import secrets

import numpy as np

cdef enum:
    MAX_DIGITS = 18  # any more could overflow

cdef struct Span:
    int32_t start, end


@cython.final
cdef class Scanner:
    # The text ends in a zero byte, as all bytes objects do, and has no other.
    cdef bytes data
    cdef const unsigned char* text
    cdef int32_t at, line, distinct
    cdef unsigned char delimiter
    cdef uint64_t seed
    cdef uint32_t[:, ::1] buckets  # a hash and the number of its text, or zeros
    cdef int32_t[:, ::1] spans     # where each distinct text first stands
    cdef readonly int32_t comments, open_quote

    def __init__(self, bytes data, int32_t offset, str delimiter):
        self.data, self.text, self.delimiter = data, data, ord(delimiter)
        self.at, self.line = offset, data.count(b"\n", 0, offset) + 1
        self.seed = secrets.randbits(64)  # so that no file can be made to collide

    def scan(self, const int32_t[::1] columns, int32_t rows, int32_t most_texts):
        cdef int64_t[:, ::1] codes = np.zeros((rows, columns.shape[0]), np.int64)
        cdef int32_t[::1] lines = np.empty(rows, np.int32), widths = np.empty(rows, np.int32)
        cdef int32_t row = 0, column, width, filled, i
        cdef Span cell
        self.buckets = np.zeros((2 << int(most_texts).bit_length(), 2), np.uint32)
        self.spans, self.distinct = np.zeros((most_texts + 2, 2), np.int32), 1
        while self.text[self.at]:
            lines[row], column, width, filled = self.line, 0, 0, 0
            self.skip_blanks()
            if self.is_comment():
                self.comments += 1
                self.skip_line()
            while not self.is_line_end():
                cell = self.next_cell()
                for i in range(columns.shape[0] if cell.end > cell.start else 0):
                    if columns[i] == column:
                        codes[row, i] = self.intern(cell) if most_texts else self.number(cell)
                        if codes[row, i] < 0 or self.distinct > most_texts + 1:
                            return None
                        filled += 1
                column += 1
                width = column if cell.end > cell.start else width
            if width and not most_texts and filled < columns.shape[0]:
                return None
            widths[row] = width
            row += width > 0
            self.at += self.text[self.at] != 0
            self.line += 1
        return np.asarray(codes)[:row], np.asarray(lines)[:row], np.asarray(widths)[:row]

    def texts(self):
        cdef int32_t i
        return [self.data[self.spans[i, 0]:self.spans[i, 1]].decode() for i in range(self.distinct)]

    cdef inline bint is_line_end(self) noexcept:
        return self.text[self.at] == c'\n' or self.text[self.at] == 0

    cdef inline bint is_blank(self, int32_t at) noexcept:
        return self.text[at] == c' ' or (self.text[at] == c'\t' and self.delimiter != c'\t')

    cdef inline bint is_comment(self) noexcept:
        """A comment starts with # or % and no word, which would make it a hashtag."""
        return self.text[self.at] in b"#%" and self.text[self.at + 1] in b"\0\n\t #%-=*"

    cdef inline void skip_line(self) noexcept:
        while not self.is_line_end():
            self.at += 1

    cdef inline void skip_blanks(self) noexcept:
        while self.is_blank(self.at):
            self.at += 1

    cdef inline Span next_cell(self) noexcept:
        """Returns a cell with any quotes but without blanks, and moves past its delimiter."""
        cdef Span cell = Span(self.at, self.at)
        cdef bint by_blanks = self.delimiter == c' '
        cdef int32_t line = self.line
        while self.text[self.at] == c'"':  # a doubled quote closes one stretch and opens the next
            self.at += 1
            while self.text[self.at] and self.text[self.at] != c'"':
                self.line += self.text[self.at] == c'\n'
                self.at += 1
            if self.text[self.at]:
                self.at += 1
            else:
                self.open_quote = line
        if by_blanks and self.text[self.at] == c'{':  # networkx writes attributes as one dictionary
            self.skip_line()
        while not self.is_line_end() and self.text[self.at] != self.delimiter:
            if by_blanks and self.text[self.at] == c'\t':
                break
            self.at += 1
        cell.end = self.at
        while cell.end > cell.start and self.is_blank(cell.end - 1):
            cell.end -= 1
        self.at += not self.is_line_end()
        self.skip_blanks()
        if by_blanks and self.is_comment():
            self.skip_line()
        return cell

    cdef inline int64_t number(self, Span cell) noexcept:
        """Returns the cell's whole number, or -1. With a leading zero it is a name."""
        cdef int64_t value = 0
        cdef int32_t at, digits = cell.end - cell.start
        if digits > MAX_DIGITS or (digits > 1 and self.text[cell.start] == c'0'):
            return -1
        for at in range(cell.start, cell.end):
            if not c'0' <= self.text[at] <= c'9':
                return -1
            value = 10 * value + (self.text[at] - c'0')
        return value

    cdef inline int32_t intern(self, Span cell) noexcept:
        """Returns the number of the cell's text, which is new if no earlier cell had it."""
        cdef uint64_t state = self.seed, mask = self.buckets.shape[0] - 1
        cdef int32_t at, end, known, start = cell.start, length = cell.end - cell.start
        for at in range(cell.start, cell.end):
            state = (state ^ self.text[at]) * 0x100000001B3ULL
        cdef uint64_t bits = random_bits(&state), bucket = bits & mask
        while self.buckets[bucket, 1]:
            known = self.buckets[bucket, 1]
            if self.buckets[bucket, 0] == bits >> 32:
                at, end = self.spans[known, 0], self.spans[known, 1]
                if end - at == length and not memcmp(&self.text[at], &self.text[start], length):
                    return known
            bucket = (bucket + 1) & mask
        self.buckets[bucket, 0], self.buckets[bucket, 1] = bits >> 32, self.distinct
        self.spans[self.distinct, 0], self.spans[self.distinct, 1] = cell.start, cell.end
        self.distinct += 1
        return self.distinct - 1
