"""Whole figures: which panels a view has, their sizes in inches and their legends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from cnseg.files.annotation import Annotation
from cnseg.files.band_names import BandNames
from cnseg.files.loose_files import loose_files
from cnseg.files.sample_sheet import read_sheet
from cnseg.model.errors import CnsegError
from cnseg.model.segments import Call, Fit
from cnseg.pictures import allele_views, landmarks, palette, views
from cnseg.pictures.allele_data import has_alleles, has_copies
from cnseg.pictures.genome_axis import Gene, bands_in, genes_in
from cnseg.pictures.overview import Overview, Strip
from cnseg.pictures.palette import CALL_COLOURS
from cnseg.pictures.plot_options import PlotOptions, ViewOfFits
from cnseg.pictures.style import Picture, figure_bytes, new_figure, styled

MOST_PANELS = 24
_PANEL_HEIGHT = 1.7
_ALLELE_HEIGHT = 0.95
_LETTER_HEIGHT, _IDEOGRAM = 0.075, 0.14
_MOST_GROUPS = 24
_NO_CLASS = "unknown"
_FREQUENCY_HEIGHT = 1.4
_AXIS_AND_LEGEND = 0.7
_HEATMAP_HEIGHT = 7.0
"""Inches that the rows share, until they would be too thin to print."""
_THINNEST_ROW, _THICKEST_ROW = 0.01, 0.25
_COLOUR_BAR = 0.6
_LEAST_WIDTH = 0.012
_LEAST_PIXELS = 2.0
"""A focal event's width, in inches and in pixels, if its panel were as wide as the figure."""
_MOST_PIXELS = 200_000_000


def saved(
    drawing: Callable[[], Picture], options: PlotOptions, output: str | PathLike[str] | None
) -> Picture:
    format = Path(output or "").suffix.lower().removeprefix(".")
    if output is not None and format not in ("png", "svg", "pdf"):
        raise CnsegError(f"{output} must end in .png, .svg or .pdf")
    figure = drawing()
    figure.set_figheight(height := options.height or figure.get_figheight())
    if options.width * height * options.dpi**2 > _MOST_PIXELS:
        raise CnsegError(
            f"{options.width:g} by {height:g} inches at {options.dpi} dpi is more than "
            f"{_MOST_PIXELS:,} pixels; lower one of them"
        )
    if output is not None:
        with loose_files(Path(output)) as stage:
            stage(Path(output)).write_bytes(figure_bytes(figure, format, dpi=options.dpi))
    return figure


@styled()
def draw(fits: Sequence[Fit], options: PlotOptions, annotation: Annotation) -> Picture:
    view = options.view
    if view not in get_args(ViewOfFits) or options.suite or options.method:
        own = ", ".join(get_args(ViewOfFits))
        raise CnsegError(
            f"this result holds segments, whose views are {own}, with no suite or method"
        )
    if view == "auto":
        view = "profile" if options.sample or len(fits) == 1 else "cohort"
    if view in ("profile", "levels", "fits"):
        if len(fits) > MOST_PANELS:
            raise CnsegError(
                f"the {view} view has a panel for each sample, and room for {MOST_PANELS} of these "
                f"{len(fits)}; name some with --sample"
            )
        fits = list(fits)  # they are needed twice
    if view == "fits":
        return _landscapes(fits, options)
    overview = Overview.of(map(Strip.of, fits))
    genes = genes_in(annotation.with_genes_of(fits[0])) if options.region or options.label else []
    bands = bands_in(annotation)
    region = overview.axis.find(options.region, genes, bands) if options.region else None
    least_width = max(_LEAST_WIDTH, _LEAST_PIXELS / options.dpi) / options.width
    scope = views.Scope(overview.axis, region, options.limit, least_width)
    if options.trait and view not in ("cohort", "heatmap"):
        raise CnsegError(f"the trait groups a heatmap, and the {view} view has none")
    frame = _Frame(
        options,
        scope,
        genes,
        landmarks.genes_to_label(genes, options.label, scope),
        annotation.bands,
    )
    if view == "profile":
        return _profiles(fits, overview, frame)
    if view == "levels":
        return _levels(fits, scope, options)
    return _cohort(overview, frame, view != "heatmap", view != "frequency")


@dataclass(frozen=True)
class _Frame:
    """Panels along the genome, under its landmarks."""

    options: PlotOptions
    scope: views.Scope
    known: list[Gene]
    genes: list[Gene]
    """Those to label."""
    bands: BandNames | None

    @property
    def focus(self) -> tuple[int, int]:
        """The gene that the region names, or else all that is in sight."""
        name = (self.options.region or "").strip().lower()
        own = (self.scope.axis.window(g.region) for g in self.known if g.name.lower() == name)
        return next(own, self.scope.window)

    def stacked(self, heights: list[float], extra: float = 0.0) -> tuple[Picture, list[Axes]]:
        longest = max((len(views.label(gene.name)) for gene in self.genes), default=0)
        above = [_LETTER_HEIGHT * (longest + 2)] * bool(longest) + [_IDEOGRAM] * bool(self.bands)
        figure = _figure(self.options, sum(above) + sum(heights) + extra)
        grid = figure.add_gridspec(len(above) + len(heights), height_ratios=above + heights)
        panels = [figure.add_subplot(grid[len(above) + row]) for row in range(len(heights))]
        inches = self.options.width - _AXIS_AND_LEGEND
        if self.genes:
            landmarks.draw_genes(
                figure.add_subplot(grid[0]), panels, self.genes, self.scope, inches
            )
        if self.bands:
            axes = figure.add_subplot(grid[len(above) - 1])
            landmarks.draw_ideogram(axes, self.bands, self.scope, inches)
        return figure, panels


def _profiles(fits: Sequence[Fit], overview: Overview, frame: _Frame) -> Picture:
    panels = [
        (row, draw_panel, height)
        for row, fit in enumerate(fits)
        for draw_panel, height, wanted in (
            (views.draw_profile, _PANEL_HEIGHT, True),
            (allele_views.draw_alleles, _ALLELE_HEIGHT, has_alleles(fit)),
            (allele_views.draw_copies, _ALLELE_HEIGHT, has_copies(fit)),
        )
        if wanted
    ]
    figure, every = frame.stacked([height for _, _, height in panels])
    for axes, (row, draw_panel, _) in zip(every, panels, strict=True):
        draw_panel(axes, fits[row], overview, row, frame.scope)
        axes.label_outer()
    figure.align_ylabels()
    colours = {"loh": ("LOH", palette.LOH), "major": ("major", palette.MAJOR)}
    colours["minor"] = "minor", palette.MINOR
    _call_legend(figure, list(Call), [own for k, own in colours.items() if k in overview.segments])
    return figure


def _landscapes(fits: Sequence[Fit], options: PlotOptions) -> Picture:
    if not (fits := [fit for fit in fits if "fits" in fit.tables]):
        raise CnsegError(
            "no sample here has a fit of purity and ploidy. That takes a tumour, and either "
            "allele frequencies or --estimate purity"
        )
    columns = min(len(fits), 3)
    rows = -(-len(fits) // columns)
    figure = _figure(options, (1.3 + (columns == 1) * 0.6) * _PANEL_HEIGHT * rows)
    for number, fit in enumerate(fits, 1):
        allele_views.draw_landscape(figure.add_subplot(rows, columns, number), fit)
    bar = figure.colorbar(allele_views.landscape_colours(), ax=figure.axes, shrink=0.9 / rows)
    bar.set_label("Log odds against the best fit")
    return figure


def _levels(fits: Sequence[Fit], scope: views.Scope, options: PlotOptions) -> Picture:
    columns = min(len(fits), 2)
    rows = -(-len(fits) // columns)
    figure = _figure(options, 1.3 * _PANEL_HEIGHT * rows)
    for number, fit in enumerate(fits, 1):
        views.draw_levels(figure.add_subplot(rows, columns, number), fit, scope)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


def _cohort(overview: Overview, frame: _Frame, frequency: bool, heatmap: bool) -> Picture:
    rows, scope, options = len(overview.names), frame.scope, frame.options
    row_height = min(max(_HEATMAP_HEIGHT / rows, _THINNEST_ROW, 1.5 / options.dpi), _THICKEST_ROW)
    heights = [_FREQUENCY_HEIGHT] * frequency + [max(rows * row_height, 0.6)] * heatmap
    figure, panels = frame.stacked(heights, _COLOUR_BAR * heatmap)
    if frequency:
        views.draw_frequency(panels[0], overview, scope)
        _call_legend(figure, [call for call in Call if call])
    if heatmap:
        spare = figure.get_figheight() - _AXIS_AND_LEGEND - _COLOUR_BAR
        inches = spare * heights[-1] / sum(heights)
        if inches * options.dpi < rows:
            raise CnsegError(f"{rows} samples need a pixel each; raise the height or the dpi")
        # Samples that were named keep that order.
        by_change = scope.region and not options.sample
        ranked = overview.order_in(frame.focus) if by_change else np.arange(rows)
        if options.phenotypes:
            classes = _classes(overview.names, options.phenotypes, options.trait)
            ranked = np.array(sorted(ranked, key=lambda i: (classes[i] == _NO_CLASS, classes[i])))
            views.draw_groups(panels[-1], [classes[i] for i in ranked])
        tiles = views.draw_heatmap(panels[-1], overview, scope, inches, ranked)
        gap = 0.08 / inches
        bar = figure.colorbar(
            tiles, ax=panels, location="bottom", shrink=0.3, aspect=25, pad=gap, extend="both"
        )
        bar.set_label("log₂ ratio from the sample's baseline")
    if frequency and heatmap:
        panels[0].set_xlabel("")
    return figure


def _classes(samples: list[str], phenotypes: Path, trait: str | None) -> list[str]:
    sheet = read_sheet(phenotypes, trait, samples)
    found, names = sheet.classes(samples)
    if len(names) > _MOST_GROUPS:
        raise CnsegError(
            f"{sheet.column} has {len(names)} values, and a heatmap takes up to {_MOST_GROUPS} "
            "groups. Add a column that puts them into classes"
        )
    return [f"{sheet.column} {names[found[s]]}" if s in found else _NO_CLASS for s in samples]


def _figure(options: PlotOptions, panels_height: float) -> Picture:
    return new_figure(options.height or panels_height + _AXIS_AND_LEGEND, options.width)


def _call_legend(
    figure: Picture, calls: list[Call], others: Sequence[tuple[str, str]] = ()
) -> None:
    handles = [Patch(color=CALL_COLOURS[call], label=call.name.lower()) for call in calls]
    handles += [Patch(color=colour, label=name) for name, colour in others]
    figure.legend(
        handles=handles, loc="outside upper right", ncols=8, handlelength=0.8, columnspacing=1.2
    )
