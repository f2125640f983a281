// One sample: its probes, coloured by call, under its segments and above a strip of its calls.

const PROFILE_HEIGHT = cohort ? 280 : 420;
const CALL_STRIP = 9;
const NOISE_MARGIN = 4;
const MOST_GENES = 30;
const MOST_NUMBERS = 100; // with more segments in view, a level beyond the range is not spelt out
const HOVER_RADIUS = 8;
const DOTS_ON_A_PIXEL = 3; // more would add time and no colour

class Profile extends Panel {
  /** `points` are the sample's unpacked probes; `bounds` says which belong to each segment. */
  draw(view, sample, points, limit) {
    this.begin(view, PROFILE_HEIGHT, 8);
    Object.assign(this, { sample, points });
    const all = Array.from({ length: sample.segments }, (_, i) => sample.first + i);
    this.visible = all.filter((s) => this.inView(segments.left[s], segments.right[s]));
    this.visible.sort((a, b) => Math.abs(segments.height[a]) - Math.abs(segments.height[b]));
    this.range = limit ? [-limit, limit] : chromosomeOf(view) && this.visible.length ? this.rangeInView() : sample.range;

    this.drawBands();
    this.drawGenes();
    this.drawScale("log2 ratio", roundNumbers(...this.range, 9), (v) => this.y(v), (v) => String(v).replace("-", "−"));
    this.drawProbes();
    this.drawSegments();
    this.drawAxis();
  }

  /** Room for every level in view, with its probes' noise. */
  rangeInView() {
    const { baseline, noise } = this.sample;
    const levels = this.visible.map((s) => segments.level[s]);
    const margin = clamp(NOISE_MARGIN * noise, 0.2, 2);
    const [low, high] = [Math.min, Math.max].map((extreme) => levels.reduce((a, b) => extreme(a, b)));
    return [Math.min(low - margin, baseline - 1), Math.max(high + margin, baseline + 1)];
  }

  /** Names the genes in view, where they are few. */
  drawGenes() {
    const shown = Array.from(genes.name.keys()).filter((g) => this.inView(...placesOfGene(g)));
    const freeFrom = [-Infinity, -Infinity, -Infinity];
    for (const g of shown.length <= MOST_GENES ? shown : []) {
      const [left, right] = placesOfGene(g);
      const x = this.x((Math.max(left, this.view[0]) + Math.min(right, this.view[1])) / 2);
      const half = this.context.measureText(genes.name[g]).width / 2 + 3;
      const line = freeFrom.findIndex((free) => x - half >= free);
      this.bar(left, right, this.top, this.bottom, `${colours.rule}66`, 1);
      if (line < 0) continue;
      this.text(genes.name[g], clamp(x, this.left + half, this.right - half), this.top + 6 + 12 * line, "center", colours.ink);
      freeFrom[line] = x + half;
    }
  }

  /** A value beyond the range sits at its edge. */
  y(value) {
    const [low, high] = this.range;
    const floor = this.bottom - CALL_STRIP - 8;
    return floor - clamp((value - low) / (high - low), 0, 1) * (floor - this.top);
  }

  /** Calls `visit(place, value)` for each of a segment's probes in view. */
  eachProbe(s, visit) {
    const { bounds, position, value } = this.points;
    const [left, right] = this.view;
    const { shift } = chromosomes[segments.chromosome[s]];
    for (let i = bounds[s - this.sample.first], stop = bounds[s - this.sample.first + 1]; i < stop; i++) {
      const place = position[i] + shift + 0.5;
      if (left <= place && place < right) visit(place, value[i]);
    }
  }

  drawProbes() {
    const { context } = this;
    let count = 0;
    for (const s of this.visible) this.eachProbe(s, () => count++);
    const usual = count > 50000 ? 0.6 : count > 8000 ? 1 : count > 600 ? 1.7 : 2.6;
    const columns = Math.ceil(this.right) + 1;
    const dots = new Uint8Array(columns * PROFILE_HEIGHT);
    for (const s of this.visible) {
      const focal = segments.call[s] && segments.probes[s] <= data.focalProbes;
      const radius = focal ? Math.max(usual, 1.5) : usual;
      context.globalAlpha = radius < 1 ? 0.35 : 0.7;
      context.fillStyle = calls[segments.call[s]].colour;
      this.eachProbe(s, (place, value) => {
        const [x, y] = [this.x(place), this.y(value)];
        const pixel = (y | 0) * columns + (x | 0);
        if (dots[pixel] >= DOTS_ON_A_PIXEL && !focal) return;
        dots[pixel]++;
        if (value < this.range[0]) return this.arrowhead(x, y, 1);
        if (value > this.range[1]) return this.arrowhead(x, y, -1);
        if (radius <= 1) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
      });
    }
    context.globalAlpha = 1;
  }

  drawSegments() {
    const { left, right, level, neutral, call } = segments;
    for (const s of this.visible) this.bar(left[s], right[s], this.y(neutral[s]), this.y(neutral[s]) + 1, colours.muted);
    for (const s of this.visible) {
      this.bar(left[s], right[s], this.y(level[s]) - 1, this.y(level[s]) + 1, colours.ink, 2 * LEAST_WIDTH);
    }
    for (const s of this.visible.filter((s) => level[s] < this.range[0] || level[s] > this.range[1])) {
      const [x, down] = [this.x(middleInView(s, this.view)), level[s] < this.range[0] ? 1 : -1];
      this.context.fillStyle = colours.ink;
      this.arrowhead(x, this.y(level[s]), down, 5);
      if (this.visible.length <= MOST_NUMBERS) this.text(signed(level[s]), clamp(x + 8, this.left, this.right - 40), this.y(level[s]) - 9 * down, "left", colours.ink);
    }
    const called = this.visible.filter((s) => call[s]);
    this.paintTwice(called, (s, least) =>
      this.bar(left[s], right[s], this.bottom - CALL_STRIP - 1, this.bottom - 1, calls[call[s]].colour, least));
    this.text("calls", this.left - 8, this.bottom - CALL_STRIP / 2, "right");
  }

  details(x, y) {
    let nearest = { distance: HOVER_RADIUS };
    const [from, to] = [this.place(x - HOVER_RADIUS), this.place(x + HOVER_RADIUS)];
    for (const owner of this.visible.filter((s) => segments.right[s] > from && segments.left[s] <= to)) {
      this.eachProbe(owner, (place, value) => {
        if (place < from || place > to) return;
        const distance = Math.hypot(this.x(place) - x, this.y(value) - y);
        if (distance < nearest.distance) nearest = { distance, place, value, owner };
      });
    }
    if (nearest.owner === undefined) return segmentDetails(this.segmentNear(this.sample, x));
    return [["Probe", `${signed(nearest.value)} at ${positionText(nearest.place)}`], ...segmentDetails(nearest.owner)];
  }
}
