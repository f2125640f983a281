// The cohort: how often each place is gained or lost, and every sample as a row of a heatmap.

const FREQUENCY_HEIGHT = 190;
const HEATMAP_HEIGHT = 540; // what the rows share, down to a pixel each
const NAMED_ROW = 12; // the least height of a row that carries its name
const WEAKEST_FIRST = [1, -1, 2, -2];

class Frequency extends Panel {
  draw(view) {
    this.begin(view, FREQUENCY_HEIGHT, 8);
    const { edges } = cohort;
    const steps = Array.from(cohort.samples.keys()).filter((i) => this.inView(edges[i], edges[i + 1]));
    const peak = steps.reduce((most, i) => Math.max(most, cohort.gain[i] / cohort.samples[i], cohort.loss[i] / cohort.samples[i]), 0);
    const limit = Math.max(Math.ceil(peak * 5) / 5, 0.2);
    const y = (share) => this.top + ((1 - share / limit) / 2) * (this.bottom - 8 - this.top);

    this.drawBands();
    const ticks = [-1, -0.5, 0, 0.5, 1].map((part) => part * limit);
    this.drawScale("lost   ·   gained", ticks, y, (share) => `${Math.round(Math.abs(share) * 100)}%`);
    for (const call of WEAKEST_FIRST) {
      const counts = cohort[calls[call].name];
      for (const i of steps.filter((i) => counts[i])) {
        const height = Math.max(y(0) - y(counts[i] / cohort.samples[i]), 1);
        this.bar(edges[i], edges[i + 1], y(0), y(0) - Math.sign(call) * height, calls[call].colour, 1);
      }
    }
    this.drawAxis();
  }

  /** The highest counts within the pixel, as drawn. */
  details(x) {
    const { edges } = cohort;
    const [from, to] = [this.place(x - 0.5), this.place(x + 0.5)];
    const steps = [];
    for (let i = edges.findIndex((edge) => edge > from) - 1; edges[i] <= to; i++) steps.push(i);
    const measured = cohort.samples[steps[0]];
    const row = (label, counts) => {
      const count = steps.reduce((most, i) => Math.max(most, counts[i]), 0);
      return [label, `${count} of ${measured} (${Math.round((100 * count) / measured)}%)`];
    };
    return [
      ["Position", positionText(this.place(x))],
      row("Gained", cohort.gain),
      row("Amplified", cohort.amplification),
      row("Lost", cohort.loss),
      row("Deleted", cohort.deletion),
    ];
  }
}

/** The colour at a share of the way along evenly spaced `stops`. */
function shadeOf(stops, share) {
  const along = clamp(share, 0, 1) * (stops.length - 1);
  const stop = Math.min(Math.floor(along), stops.length - 2);
  const channel = (colour, at) => parseInt(colour.slice(at, at + 2), 16);
  const mixed = (at) => channel(stops[stop], at) * (stop + 1 - along) + channel(stops[stop + 1], at) * (along - stop);
  return `rgb(${[1, 3, 5].map(mixed).map(Math.round)})`;
}

const SHADES = Array.from({ length: 201 }, (_, shade) => shadeOf(colours.heat, shade / 200));

const SHADINGS = {
  height: (s) => SHADES[Math.round(100 + 100 * clamp(segments.height[s] / data.heatLimit, -1, 1))],
  call: (s) => (segments.call[s] ? calls[segments.call[s]].colour : "white"),
};

class Heatmap extends Panel {
  constructor(id, onZoom, onChoose) {
    super(id, onZoom);
    this.onChoose = onChoose;
    this.rowHeight = clamp(Math.floor(HEATMAP_HEIGHT / samples.length), 1, 22);
  }

  /** `rows` are the samples' indices, from the top down. */
  draw(view, rows, shading) {
    this.begin(view, 6 + rows.length * this.rowHeight + AXIS_HEIGHT, 6);
    this.rows = rows;
    this.tops = [];
    rows.forEach((sample, row) => (this.tops[sample] = this.top + row * this.rowHeight));

    this.box(this.left, this.right, this.top, this.bottom, colours.noData);
    this.paintTwice(cohort.order, (s, least) => {
      const top = this.tops[segments.sample[s]];
      this.bar(segments.left[s], segments.right[s], top, top + this.rowHeight, SHADINGS[shading](s), least);
    });
    // Faint, so that an event at a chromosome's end shows through.
    for (const { left } of chromosomes.filter((c) => c.left > view[0] && c.left < view[1])) {
      this.box(this.x(left), this.x(left) + 1, this.top, this.bottom, `${colours.muted}44`);
    }
    this.drawAxis();
  }

  /** Names the rows if they have room, and otherwise the chosen sample's alone. */
  drawNames(chosen) {
    this.context.clearRect(0, 0, this.left - 1, this.bottom + 6);
    samples.forEach(({ name, poor }, index) => {
      const top = this.tops[index];
      const middle = top + this.rowHeight / 2;
      if (poor) this.box(this.left - 6, this.left - 2, top, top + this.rowHeight, colours.ink);
      if (index === chosen) this.text(`${this.shortened(name)} ▸`, this.left - 8, Math.max(middle, 7), "right", colours.ink);
      else if (this.rowHeight >= NAMED_ROW) this.text(this.shortened(name), this.left - 18, middle, "right");
    });
  }

  shortened(name) {
    const fits = (text) => this.context.measureText(text).width <= this.left - 20;
    // Names in a cohort often differ only at their ends, so the middle goes.
    for (let kept = 12, text = name; ; kept--) {
      if (fits(text) || !kept) return text;
      text = `${name.slice(0, kept)}…${name.slice(-kept)}`;
    }
  }

  sampleAt(y) {
    return this.rows[clamp(Math.floor((y - this.top) / this.rowHeight), 0, this.rows.length - 1)];
  }

  details(x, y) {
    const sample = samples[this.sampleAt(y)];
    return [["Sample", sampleLabel(sample)], ...segmentDetails(this.segmentNear(sample, x))];
  }

  click(x, y) {
    this.onChoose(this.sampleAt(y));
  }
}

const sampleLabel = ({ name, poor }) => (poor ? `${name} (poor)` : name);
