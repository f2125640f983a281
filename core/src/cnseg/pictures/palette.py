"""The colours of every page and picture, which colour-blind readers can tell apart."""

import colorsys

from cnseg.model.segments import Call

INK = "#1c2530"
MUTED = "#5d6875"
RULE = "#d5dae0"
BAND = "#f3f5f7"
"""Behind every second chromosome."""
PROBE = "#9aa3ad"
NO_DATA = "#dcdcdc"
GAIN = "#e08214"
LOSS = "#4393c3"
MAJOR, MINOR, LOH = "#d55e00", "#009e73", "#7b3294"
LANDSCAPE = ("#ffffff", "#c6dbef", "#4292c6", "#08306b")

CALL_COLOURS = {
    Call.DELETION: "#12367a",
    Call.LOSS: LOSS,
    Call.NEUTRAL: PROBE,
    Call.GAIN: GAIN,
    Call.AMPLIFICATION: "#a3200c",
}
"""Blue against orange for the direction, and darkness for the strength."""

HEAT = (CALL_COLOURS[Call.DELETION], LOSS, "#ffffff", GAIN, CALL_COLOURS[Call.AMPLIFICATION])
"""Evenly spaced stops of the diverging scale."""
HEAT_LIMIT = 1.0
"""The distance from the baseline, in log2, at which that scale ends."""

SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
"""For methods or groups: Okabe and Ito's set, with grey for its yellow."""
_FURTHER = ("#6a3d9a", "#8c510a", "#9bc53d", "#c51b4a", "#12367a", "#00cfc1")
_MARKERS = "os^DvPX"
_DASHES = ("-", "--", ":", "-.")
_GOLDEN_TURN = 0.618034


def series_style(index: int) -> dict[str, str]:
    """A `color` of its own, and a `marker` and `linestyle` for where colours come close."""
    if index < len(chosen := SERIES + _FURTHER):
        colour = chosen[index]
    else:
        parts = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, (0.3, 0.62, 0.45)[index % 3], 0.65)
        colour = "#" + bytes(round(255 * part) for part in parts).hex()
    return {
        "color": colour,
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index // len(SERIES) % len(_DASHES)],
    }
