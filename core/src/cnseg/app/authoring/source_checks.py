"""The checks of the two kinds that make samples, and are given none: suites and readers."""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from cnseg.app.authoring.subjects import require, snapshot
from cnseg.engine.blame import blaming
from cnseg.engine.masking import to_profile
from cnseg.files.inputs import read_whole
from cnseg.files.tidying import Tidier
from cnseg.harness.replicates import draw_replicate, known_probes
from cnseg.model.errors import CnsegError, PluginError
from cnseg.model.samples import Sample
from cnseg.plugin.evaluation import Suite
from cnseg.plugin.reading import Reader
from cnseg.tables.opening import sources
from cnseg.tables.probe_table import ReadOptions
from cnseg.tables.source import COMPRESSED, Source


def valid_replicates(suite: Suite) -> None:
    for index in range(min(suite.count(None), 3)):
        for sample in (replicate := draw_replicate(suite, index, 0)).samples:
            probes = sample.probes
            sizes = np.diff(probes.offsets, prepend=-1)
            covers = (sizes > 0).all() and sizes[0] == 1 and probes.offsets[-1] == len(probes)
            require(
                covers and len(sizes) == len(probes.chromosomes) + 1,
                "offsets must bound each chromosome",
            )
            rises = np.delete(np.diff(probes.start), probes.offsets[1:-1] - 1) > 0
            require(rises.all(), "positions must increase along each chromosome")
        names = {sample.name for sample in replicate.samples}
        require(len(names) == len(replicate.samples), "each sample needs a name of its own")


def repeatable_draws(suite: Suite) -> None:
    first, *_, again = (
        snapshot(draw_replicate(suite, i, 0)) for i in (0, min(suite.count(None), 2) - 1, 0)
    )
    require(first == again, "the same index and stream gave another replicate")


def distinct_replicates(suite: Suite) -> None:
    if suite.count(None) > 1:
        first, second = (snapshot(draw_replicate(suite, i, 0).samples[0].values) for i in (0, 1))
        require(first != second, "two replicates have the same values")


def truth_fits_the_values(suite: Suite) -> None:
    drawn = [known_probes(draw_replicate(suite, i, 0)) for i in range(min(suite.count(None), 10))]
    pairs = [pair for r in drawn for pair in zip(r.samples, r.truths, strict=True)]
    agreement = sum((sample.values - sample.values.mean()) @ truth for sample, truth in pairs)
    chance = sum((sample.values.std() * truth.std()) ** 2 * len(truth) for sample, truth in pairs)
    require(not chance or agreement > 2 * chance**0.5, "the values do not rise with the truth")


OF_SUITES = (valid_replicates, repeatable_draws, distinct_replicates, truth_fits_the_values)


class Example(NamedTuple):
    reader: Reader
    path: Path

    def samples(self, change: Callable[[bytes], bytes] = bytes) -> list[Sample]:
        """Of a file like it, with the same name."""
        with TemporaryDirectory() as folder:
            copy = Path(folder, self.path.name.removesuffix(self.path.suffix * self._is_packed))
            copy.write_bytes(change(bytes(Source(self.path).whole(text=False))))
            return read_whole([copy], self.reader, ReadOptions(), Tidier())

    @property
    def _is_packed(self) -> bool:
        return self.path.suffix in COMPRESSED


def recognises_its_format_alone(example: Example) -> None:
    reader = example.reader
    with blaming(reader):
        own = reader.recognises(next(sources(example.path)))
        others = b"chromosome\tposition\ts\n1\t100\t0.1\n", b"Dear all,\n", bytes(range(256))
        claims = [reader.recognises(Source(Path("other.txt"), content)) for content in others]
    require(own, "it does not recognise the example")
    require(reader.generic or not any(claims), "it claims a plain table, a letter or random bytes")


def reads_the_example(example: Example) -> None:
    first = example.samples()
    for sample in first:
        to_profile(sample)
    require(snapshot(example.samples()) == snapshot(first), "the same file gave other samples")


def any_line_ending(example: Example) -> None:
    if b"\0" not in Source(example.path).magic:  # it is text
        windows = example.samples(lambda text: re.sub(rb"\r?\n", b"\r\n", text))
        require(
            snapshot(windows) == snapshot(example.samples()), "Windows' endings change the samples"
        )


def clear_errors(example: Example) -> None:
    """A damaged file is read as far as it goes, or gets a message: `source.error(cause, line)`."""
    for damage in (lambda b: b[: len(b) // 2], lambda b: b[:-2] + b"x?", lambda b: b[:20]):
        try:
            example.samples(damage)
        except PluginError:
            raise
        except CnsegError:
            continue


OF_READERS = (recognises_its_format_alone, reads_the_example, any_line_ending, clear_errors)
