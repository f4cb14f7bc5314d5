"""Keeps a program's output within bounds, whatever it prints."""

RECORD_MARKER = b'@{"event"'  # starts each of a runner's records, which ends with its line

WHOLE_BYTES = 16 << 20
RECORD_BYTES = 256 << 20
TAIL_BYTES = 4 << 10


class Capture:
    """Keeps the first `whole` bytes as they come. After those it keeps only a runner's records,
    up to `most` bytes in all, and the last few lines of the rest."""

    def __init__(self, whole: int = WHOLE_BYTES, most: int = RECORD_BYTES) -> None:
        self._whole, self._most = whole, most
        self._kept = bytearray()
        self._sifting = False
        self._in_record = False
        self._undecided = b""  # it may be the start of a marker
        self._tail = b""

    def feed(self, chunk: bytes) -> None:
        if self._sifting:
            self._sift(self._undecided + chunk)
            return
        self._kept += chunk
        if len(self._kept) > self._whole:
            self._sifting = True
            line_start = self._kept.rfind(b"\n") + 1
            unfinished = bytes(self._kept[line_start:])
            del self._kept[line_start:]
            self._sift(unfinished)

    def shows_progress(self, chunk: bytes) -> bool:
        """Whether it begins a record, and there is room for that."""
        return RECORD_MARKER in chunk and len(self._kept) < self._most

    def content(self) -> bytes:
        return b"".join([self._kept, self._tail, self._undecided])

    def _sift(self, data: bytes) -> None:
        self._undecided = b""
        position = 0
        while position < len(data):
            if self._in_record:
                newline = data.find(b"\n", position)
                end = len(data) if newline < 0 else newline + 1
                self._in_record = newline < 0
                if len(self._kept) < self._most:
                    self._kept += data[position:end]
            else:
                end = data.find(RECORD_MARKER, position)
                self._in_record = end >= 0
                if end < 0:
                    end = max(position, len(data) - len(RECORD_MARKER) + 1)
                    self._undecided = data[end:]
                self._tail = (self._tail + data[position:end])[-TAIL_BYTES:]
                if not self._in_record:
                    return
            position = end
