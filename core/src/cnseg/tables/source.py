"""A user's file as readers see it: uncompressed and decoded."""

import codecs
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cnseg.model.errors import CnsegError

MAX_BYTES = 4 << 30
"""Of one file, uncompressed."""
MAX_LINE = 8 << 20
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
COMPRESSED = tuple(_CODECS)
_HEAD_BYTES = 4096
_BLOCK_BYTES = 1 << 20


class Source:
    """One file, or one sheet of a workbook as tab-separated text."""

    def __init__(
        self, path: Path, content: bytes | None = None, encoding: str | None = None
    ) -> None:
        self.path = path
        self._content = content
        if content is None:
            self._check_size(path.stat().st_size)
        with self._explained(), self.open() as stream:
            self.magic: bytes = stream.read(_HEAD_BYTES)
            """The first few kilobytes."""
        plain = path.with_suffix("") if path.suffix in COMPRESSED else path
        self.stem = plain.stem.encode(errors="replace").decode()
        """The name of a sample that the file does not name."""
        self.suffix = plain.suffix.lower()
        marked = json.detect_encoding(self.magic)  # by a byte-order mark, or by UTF-16's zeros
        self.encoding = codecs.lookup(encoding).name if encoding and marked == "utf-8" else marked
        self.head = self.magic.decode(self.encoding, "replace")
        """`magic` as text, to recognise a format by."""

    def error(self, cause: str, line: int | None = None) -> CnsegError:
        return CnsegError(f"{self.path}{f', line {line}' if line else ''}: {cause}")

    def open(self) -> Any:
        """A stream of the uncompressed bytes."""
        if self._content is not None:
            return io.BytesIO(self._content)
        import pyarrow as pa

        codec = _CODECS.get(self.path.suffix)  # as bytes, since pyarrow takes text to be UTF-8
        return pa.input_stream(pa.OSFile(os.fsencode(self.path)), compression=codec)

    def lines(self) -> Iterator[str]:
        """Each line, with its ending."""
        size = 0
        with self._explained(), io.TextIOWrapper(self.open(), self.encoding, newline="") as text:
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise self.error(f"a line is longer than the limit of {MAX_LINE >> 20} MB")
                self._check_size(size := size + len(line))
                yield line

    def whole(self, text: bool = True) -> Any:
        """All the uncompressed bytes, `text` as UTF-8, in a pyarrow buffer."""
        import pyarrow as pa

        content: Any = self._content
        with self._explained():
            if content is None and self.path.suffix in COMPRESSED:
                content = bytearray()
                with self.open() as stream:
                    while block := stream.read(_BLOCK_BYTES):
                        content += block
                        self._check_size(len(content))
            elif content is None:
                with pa.memory_map(os.fsencode(self.path)) as mapped:
                    content = mapped.read_buffer()
            if text and not self.encoding.startswith("utf-8"):
                content = codecs.decode(content, self.encoding).encode()
        if isinstance(content, pa.Buffer):
            return content
        # Arrow's own memory, which its threads can let go of without Python's lock.
        buffer = pa.allocate_buffer(len(content))
        memoryview(buffer).cast("B")[:] = content
        return buffer

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise self.error(f"it is over the limit of {MAX_BYTES >> 30} GB; split it by sample")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise self.error(
                "it is not UTF-8 or UTF-16 text. Save it as UTF-8, or name its encoding, as in "
                "--encoding cp1252 for Windows' Latin. If it is compressed, its name "
                f"must end in one of {', '.join(COMPRESSED)}"
            ) from None
        except OSError as error:
            raise self.error(f"it cannot be read: {error.strerror or error}") from None
