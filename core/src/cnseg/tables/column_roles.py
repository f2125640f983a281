"""Which column is which: by name where the header says, else by what the first rows hold."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cnseg.model.samples import ALLELE_DIFFERENCE, ALLELE_TRACKS, BAF, NORMAL_BAF
from cnseg.tables.column_grid import Grid
from cnseg.tables.probe_table import ReadOptions, Scale
from cnseg.tables.text import CHROMOSOME, END, SAMPLE, START, find_column, is_missing, key, number

logger = logging.getLogger(__name__)

POSITION = (
    *("position", "pos", "physicalposition", "physpos", "chrposition", "chrpos", "maploc"),
    *("mapinfo", "genomicposition", "location", "coordinate", "midpoint", "mid", ""),
    *("chromosomalposition", "chromosomeposition"),
)
PROBE_NAME = ("snpname", "name", "snp", "snpid", "probename", "probeid", "probe", "marker")
_UNITS = {"bp": 1, "kb": 1_000, "mb": 1_000_000}
_SPELLINGS = {
    "chromosome": (
        *CHROMOSOME,
        "chromosomename",
        "chromosomeid",
        "chrs",
        "chrid",
        "chrno",
        "chromo",
        "chrnum",
        "chrnumber",
        "chromosomenumber",
    ),
    "start": tuple(filter(None, (n + u for n in (*START, *POSITION) for u in ("", *_UNITS))))
    + tuple("median" + unit for unit in _UNITS),
    "end": tuple(name + unit for name in END for unit in ("", *_UNITS)),
    "sample": SAMPLE,
    "weight": ("weight", "weights"),
    "gc": ("gc", "gccontent", "gcpercent", "gcpct", "percentgc", "pctgc", "gcfraction", "gcfrac"),
}
_END = set(_SPELLINGS["end"])
_ROLE_OF = {
    spelling: (role, rank)
    for role, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings)
}
_LOG_RATIOS: dict[str, Scale | None] = {
    **dict.fromkeys(("log2", "log2ratio", "log2copyratio", "log2r", "logratio", "logr", "lrr")),
    "log10ratio": "log10",
}
"""Beside a column with one of these names, no other is a sample."""
_UNNAMED_VALUES = {"value", "values", "ratio", "score", "signal", "cn", "copynumber", "copies"}
_COUNTS = {"count", "counts", "reads", "readcount", "readcounts", "nreads"}
_RESULTS = (
    *("zscore", "medianratio", "ratiomedian", "cnstate", "smoothsignal", "normaldiploid"),
    *("alleledifference", "allelicdifference", "weightedlog2ratio", "estimatedbaf", "segmented"),
    *(
        "subclonestatus",
        "subclonecn",
        "subclonepopulation",
        "correctedcopynumber",
        "logrcopynumber",
    ),
)
"""Endings. What another tool found is never a sample, whatever it holds."""
TRACK_SPELLINGS = {
    BAF: ("baf", "ballelefreq", "ballelefrequency", "tumorbaf", "tumourbaf"),
    NORMAL_BAF: ("normalbaf", "germlinebaf", "bafnormal"),
    ALLELE_DIFFERENCE: ("alleledifference", "allelicdifference"),
}
_BIN_FILTERS = ("use", "blacklist", "residual")
_LOG_R_RATIO = re.compile(r"(.*?)(?:[._ ]?log[._ ]?r[._ ]?ratio|\.logr)", re.IGNORECASE | re.DOTALL)
_RATIO_ENDING = re.compile(rf"[._ -]({'|'.join(_LOG_RATIOS)})$", re.IGNORECASE)
_ANNOTATIONS = {
    *PROBE_NAME,
    *("id", "index", "idx", "row", "rownames", "order", "unnamed0", "indexlevel0", "feature"),
    *("clone", "cloneid", "gene", "geneid", "genename", "symbol", "band", "cytoband", "arm"),
    *("strand", "length", "width", "size", "depth", "coverage", "reads", "count", "counts"),
    *("baf", "ballelefreq", "mappability", "map", "bases", "blacklist", "residual", "use"),
    *("intensityonly", "gentrainscore", "gcscore", "smoothed"),
    *("rmask", "spread", "flag", "quality", "pvalue", "sd", "se", "error", "call", "cm"),
}
_MEASURES = ("baf", "freq", "depth", "pvalue", "pval", "mappability")
"""Endings, as in `tumour_baf`."""
_SEGMENT_COLUMNS = (
    {"nummark", "segmean"},
    {"numprobes", "segmentmean"},
    {"probes", "log2"},
    {"numpointscopyratio"},
    {"nummark", "segmedianlogr"},
    {"bins", "median"},
)
_NUMBER_AND_MORE = re.compile(r"\(?-?\d+[.,]\d+[ )%]")
_LONGER_THAN_A_BIN = 10_000_000
_MOST_COPIES = 100
"""Whole numbers above this are counts or identifiers, and no sample."""


@dataclass(frozen=True)
class Layout:
    roles: dict[str, int]
    """The columns of `chromosome`, `start` and any of `end`, `sample`, `weight` and `gc`."""
    values: dict[int, str]
    """The columns of values, with their samples' names unless a `sample` column gives them."""
    unit: int = 1
    scale: Scale | None = None
    zero_based: bool = False
    maybe_samples: list[int] = field(default_factory=list)
    """Columns that may turn out to tell the samples of a long table apart."""
    tracks: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The columns of tracks, each with its name and its sample's, which is empty for all."""
    average_repeats: bool = False
    filters: dict[str, int] = field(default_factory=dict)
    """QDNAseq's columns that say which bins cannot be used."""
    unit_is_stated: bool = False


def named_roles(names: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The columns whose role an option or their own name gives."""
    keys = list(map(key, names))
    ranked = sorted(((_ROLE_OF[k], i) for i, k in enumerate(keys) if k in _ROLE_OF), reverse=True)
    stated = {
        role: keys.index(key(name)) for role, name in _stated(options).items() if key(name) in keys
    }
    taken = {*stated.values(), *(i for i, name in enumerate(names) if name in options.value_column)}
    return {role: i for (role, _), i in ranked if i not in taken} | stated


def has_positions(names: Sequence[str], options: ReadOptions) -> bool:
    return {"chromosome", "start"} <= named_roles(names, options).keys()


def is_log_r_ratio(name: str) -> bool:
    return name[-5:].lower() in ("ratio", ".logr") and bool(_LOG_R_RATIO.fullmatch(name))


def no_positions(names: Sequence[str], options: ReadOptions) -> str:
    """Why a header will not do."""
    roles = named_roles(names, options)
    role, what = ("start", "positions") if "chromosome" in roles else ("chromosome", "chromosomes")
    shown = ", ".join(f"'{name[:30]}'" for name in names[:8]) + (", ..." if len(names) > 8 else "")
    return f"found no column of {what} among {shown or 'its columns'}; name it with --{role}-column"


def _stated(options: ReadOptions) -> dict[str, str]:
    fields = vars(options)
    return {role: name for role in _SPELLINGS if (name := fields[f"{role}_column"])}


def find_layout(grid: Grid, options: ReadOptions, needs_positions: bool = True) -> Layout:
    header = grid.header
    roles = named_roles(header, options)
    roles |= {role: find_column(header, n, grid.error) for role, n in _stated(options).items()}
    if needs_positions and not {"chromosome", "start"} <= roles.keys():
        raise grid.error(no_positions(header, options))
    keys = list(map(key, header))
    if not options.value_column and _holds_segments(grid, keys, roles):
        raise grid.error("it holds segments, and not the probes that they were found in")
    signs = {"sample": _are_ratios, "gc": _has_negative_ratios, "weight": _has_negative_ratios}
    for role, is_sample in signs.items():
        if role in roles and role not in _stated(options) and is_sample(grid, roles[role]):
            del roles[role]  # a sample that has the role's name

    taken = set(roles.values())
    free = [i for i in range(len(header)) if i not in taken]
    columns = [find_column(header, name, grid.error) for name in options.value_column]
    tracks = _track_columns(grid, keys, [i for i in free if i not in columns], options.track)
    free = [i for i in free if i not in tracks]
    columns = list(dict.fromkeys(columns)) or _value_columns(grid, keys, free, options.scale)
    if len({*columns, *taken}) < len(columns) + len(roles):
        raise grid.error("the column options give one column two roles")
    if "sample" in roles and len(columns) > 1:
        listed = _listed(grid, columns[:8])
        raise grid.error(f"any of {listed} could hold the values; choose with --value-column")
    values = {i: _sample_name(grid, i, alone=len(columns) == 1) for i in columns}
    _refuse_twins(grid, [*values.values()], "sample")
    for i in [i for i, (track, owner) in tracks.items() if track in ALLELE_TRACKS and not owner]:
        if len(values) > 1:
            notice = f"'{header[i]}' is not used, as it names no sample; write SAMPLE.{header[i]}"
            logger.warning("%s", grid.error(notice))
        if len(values) > 1 or "medianratio" in keys:  # Control-FREEC's is a result
            del tracks[i]
    role_names = {header[i] for i in taken}
    _refuse_twins(grid, [name for name in header if name in role_names], "column")

    could_be_long = len(columns) == 1 and "sample" not in roles and not options.value_column
    unit = options.position_unit or (keys[roles["start"]][-2:] if "start" in roles else "bp")
    return Layout(
        roles,
        values,
        _UNITS.get(unit, 1),
        _scale_of(keys[columns[0]], keys),
        maybe_samples=[
            i
            for i in free
            if could_be_long
            and i not in values
            and (keys[i] in ("id", "name") or keys[i] not in _ANNOTATIONS)
            and not _are_ratios(grid, i)
            and not keys[i].endswith(("gtype", "ab", "freq"))
        ],
        tracks=tracks,
        average_repeats=options.average_repeats,
        filters={
            k: keys.index(k) for k in _BIN_FILTERS if k in keys and keys.index(k) not in values
        }
        if {"use", "blacklist"} & set(keys)
        else {},
        unit_is_stated=bool(options.position_unit),
    )


def _holds_segments(grid: Grid, keys: list[str], roles: dict[str, int]) -> bool:
    """WisecondorX's segments differ from its bins only in their lengths."""
    if "zscore" in keys and {"start", "end"} <= roles.keys():
        ends = (map(number, grid.first_cells(roles[role])) for role in ("start", "end"))
        lengths = [(end or 0) - (start or 0) for start, end in zip(*ends, strict=False)]
        if len(set(lengths)) > max(len(lengths) / 2, 2) and max(lengths) > _LONGER_THAN_A_BIN:
            return True
    return any(names <= set(keys) for names in _SEGMENT_COLUMNS)


def _scale_of(name: str, keys: list[str]) -> Scale | None:
    if name == "ratio" and "medianratio" in keys:  # Control-FREEC's
        return "ratio"
    return "counts" if name in _COUNTS else _LOG_RATIOS.get(name)


def _track_columns(
    grid: Grid, keys: list[str], free: list[int], wanted: Sequence[str]
) -> dict[int, tuple[str, str]]:
    """A column with a track's name belongs to every sample, and `NAME.track` to that one."""
    found, samples = {}, dict[str, str]()
    for track, _, column in (spec.partition("=") for spec in reversed(wanted)):
        endings = (key(column),) if column else TRACK_SPELLINGS.get(track, (key(track),))
        for i in [i for i in free if keys[i].endswith(endings)]:
            name = grid.header[i]
            samples = samples or _samples_by_prefix(grid.header)
            prefixes = (name[:cut] for cut in range(len(name), 0, -1) if key(name[cut:]) in endings)
            owner = next(filter(None, map(samples.get, prefixes)), "")
            if owner or (keys[i] in endings and track not in _SPELLINGS and i not in found):
                found[i] = track, owner
        if column and track not in {own for own, _ in found.values()}:
            find_column(grid.header, column, grid.error)  # says what is there instead
    return found


def _samples_by_prefix(header: Sequence[str]) -> dict[str, str]:
    """`S1_BAF` goes with `S1`, with `S1.Log R Ratio`, or with `S1_logR`."""
    names = [_LOG_R_RATIO.sub(r"\1", name) for name in header]
    return {_RATIO_ENDING.sub("", name): name for name in names} | {name: name for name in names}


def holds_text(grid: Grid, column: int) -> bool:
    return is_text_name(grid.header[column]) or not _is_numeric(grid, column)


def is_text_name(track: str) -> bool:
    """Such a track is text even where its first rows are empty."""
    return key(track).endswith(("gene", "name", "band"))


def _value_columns(grid: Grid, keys: list[str], free: list[int], scale: Scale | None) -> list[int]:
    header = grid.header
    results = [i for i in free if keys[i].endswith(_RESULTS) or keys[i] == "loh"]
    free = [i for i in free if i not in results]
    if columns := [i for i in free if is_log_r_ratio(header[i])]:
        others = (i for i in free if i not in columns and header[i] and keys[i] != "residual")
        _tell_of(grid, [i for i in others if _has_negative_ratios(grid, i)])
        return columns
    if results and "ratio" in keys and not _LOG_RATIOS.keys() & keys:
        return [keys.index("ratio")]
    if results:
        free = [i for i in free if not keys[i].endswith("copynumber")]
    numeric = [i for i in free if not _is_annotation(grid, i, keys[i]) and _is_numeric(grid, i)]
    columns = [i for i in free if keys[i] in _LOG_RATIOS] or _without_counts(grid, numeric)
    if not columns and "sample" in keys and keys.index("sample") in free:
        columns = [keys.index("sample")]
    may_hold_counts = scale == "counts" or _END & set(keys)
    if may_hold_counts and not any(_are_ratios(grid, i) for i in columns):
        named = [i for i in free if keys[i] in _COUNTS and _is_numeric(grid, i)]
        counts = [
            i
            for i in numeric
            if header[i] and (i in columns or not _counts_up(_whole_numbers(grid, i)))
        ]
        columns = columns if columns and named else named or counts or columns
    left_out = [i for i in numeric if header[i] and i not in columns]
    if not columns:
        whole = f": {_listed(grid, left_out)} holds counts or an index" if left_out else ""
        raise grid.error(f"found no column of log ratios{whole}; name one with --value-column")
    # SD or MB may be the initials of a sample whose first values happen not to be negative.
    short = [i for i in free if len(keys[i]) == 2 and i not in numeric and i not in columns]
    left_out += [i for i in short if _is_numeric(grid, i) and not _whole_numbers(grid, i)]
    _tell_of(grid, left_out)
    return columns


def _tell_of(grid: Grid, left_out: list[int]) -> None:
    if left_out:
        notice = f"not read as samples: {_listed(grid, left_out)}; see --value-column"
        logger.warning("%s", grid.error(notice))


def _listed(grid: Grid, columns: list[int]) -> str:
    return ", ".join(f"'{grid.header[i]}'" for i in columns)


def _is_numeric(grid: Grid, column: int) -> bool:
    """A stray word does not make a sample an annotation: it is reported when the column loads."""
    balance = 0
    for row in grid.first_rows:
        cell = row[column] if column < len(row) else ""
        if not is_missing(cell):
            if (value := number(cell)) is not None and -1 < value < 1 and value:
                return True
            balance += 1 if value is not None or _NUMBER_AND_MORE.match(cell) else -1
    return balance >= 0 and bool(grid.header[column] or balance)


def _are_ratios(grid: Grid, column: int) -> bool:
    values = map(number, grid.first_cells(column))
    return any(value is not None and value % 1 > 0 and value < 1 for value in values)


def _has_negative_ratios(grid: Grid, column: int) -> bool:
    values = map(number, grid.first_cells(column))
    return any(value is not None and value < 0 and value % 1 > 0 for value in values)


def _is_annotation(grid: Grid, column: int, name: str) -> bool:
    """By its name, unless it holds what no annotation does: SD and MB are also initials."""
    named = name in _ANNOTATIONS or name in _ROLE_OF or name.endswith(_MEASURES)
    return named and (name == "residual" or not _has_negative_ratios(grid, column))


def _without_counts(grid: Grid, columns: list[int]) -> list[int]:
    """Whole numbers are values if all are zero; or could be copies, in a table of no ratios."""
    whole = {i: found for i in columns if (found := _whole_numbers(grid, i))}
    beside_ratios = bool(whole) and any(_are_ratios(grid, i) for i in columns)
    return [
        i
        for i in columns
        if i not in whole
        or (not any(whole[i]) and bool(grid.header[i]))
        or (not beside_ratios and bool(grid.header[i]) and not _is_counter(whole[i]))
    ]


def _whole_numbers(grid: Grid, column: int) -> list[float]:
    """The first rows' numbers, if all are plain digits."""
    whole = []
    for row in grid.first_rows:
        cell = row[column] if column < len(row) else ""
        if cell.isdecimal():
            whole.append(float(cell))
        elif not is_missing(cell):
            return []
    return whole


def _is_counter(whole: list[float]) -> bool:
    return _counts_up(whole) or max(whole) > _MOST_COPIES


def _counts_up(whole: list[float]) -> bool:
    return len(whole) > 2 and all(a < b for a, b in pairwise(whole))


def _sample_name(grid: Grid, column: int, alone: bool) -> str:
    name = grid.header[column]
    if is_log_r_ratio(name):
        return _LOG_R_RATIO.sub(r"\1", name) or grid.stem
    if alone and (not name or key(name) in _LOG_RATIOS or key(name) in _UNNAMED_VALUES | _COUNTS):
        return grid.stem
    if not name:
        raise grid.error(f"column {column + 1} holds values, but has no name in the header")
    return name


def _refuse_twins(grid: Grid, names: list[str], what: str) -> None:
    if len(set(names)) < len(names):
        name, count = Counter(names).most_common(1)[0]
        raise grid.error(f"{count} {what}s are named '{name}'")
