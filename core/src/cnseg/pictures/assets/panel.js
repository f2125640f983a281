// A canvas along the genome axis, with zooming and details on hover.

const MARGIN = { left: 112, right: 8 };
const AXIS_HEIGHT = 34;
const MOST_NAMES = 12;
const LEAST_DRAG = 4;
const LEAST_WIDTH = 2; // pixels; a narrower event is widened to this

/** A subclass draws, gives `details(x, y)` as [label, text] rows, and may take a `click(x, y)`. */
class Panel {
  constructor(id, onZoom) {
    this.canvas = element(id);
    this.context = this.canvas.getContext("2d");
    this.onZoom = onZoom;
    this.selection = Object.assign(document.createElement("div"), { className: "selection", hidden: true });
    this.canvas.after(this.selection);
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = (event) => this.release(event);
    this.canvas.onpointerleave = this.canvas.onpointercancel = () => this.rest();
  }

  /** Clears the canvas. The picture will lie between `top` and `bottom`, above the axis. */
  begin(view, height, top) {
    const width = Math.max(this.canvas.clientWidth, 2 * MARGIN.left); // a hidden frame has none
    // Browsers refuse a canvas much taller than 30,000 pixels.
    this.scale = Math.min(devicePixelRatio, 30000 / height);
    this.canvas.style.height = `${height}px`;
    this.canvas.width = Math.round(width * this.scale);
    this.canvas.height = Math.round(height * this.scale);
    this.context.scale(this.scale, this.scale);
    this.context.font = "11px system-ui, sans-serif";
    this.context.textBaseline = "middle";
    Object.assign(this, { view, top, bottom: height - AXIS_HEIGHT, left: MARGIN.left, right: width - MARGIN.right });
    this.basesPerPixel = (view[1] - view[0]) / (this.right - this.left);
  }

  x(place) {
    return this.left + (place - this.view[0]) / this.basesPerPixel;
  }

  place(x) {
    return clamp(this.view[0] + (x - this.left) * this.basesPerPixel, this.view[0], this.view[1] - 0.001);
  }

  inView(left, right) {
    return right > this.view[0] && left < this.view[1];
  }

  /** Fills whole device pixels, so that neighbours meet without a seam. */
  box(x0, x1, y0, y1, colour) {
    const snap = (value) => Math.round(value * this.scale) / this.scale;
    this.context.fillStyle = colour;
    this.context.fillRect(snap(x0), snap(y0), snap(x1) - snap(x0), snap(y1) - snap(y0));
  }

  /** The part in view of the places from `left` to `right`, at least `least` pixels wide. */
  bar(left, right, y0, y1, colour, least = 0) {
    if (!this.inView(left, right)) return;
    const [x0, x1] = [Math.max(this.x(left), this.left), Math.min(this.x(right), this.right)];
    const pad = Math.max(least - (x1 - x0), 0) / 2;
    this.box(x0 - pad, x1 + pad, y0, y1, colour);
  }

  /** Paints segments, then the narrow ones again with a least width, so that none is lost. */
  paintTwice(order, paint) {
    const narrow = 3 * LEAST_WIDTH * this.basesPerPixel; // widened neighbours could cover this much
    for (const s of order) paint(s, 0);
    for (const s of order) if (segments.right[s] - segments.left[s] < narrow) paint(s, LEAST_WIDTH);
  }

  text(text, x, y, align, colour = colours.muted) {
    Object.assign(this.context, { fillStyle: colour, textAlign: align });
    this.context.fillText(text, x, y);
  }

  /** In the fill colour, pointing down for a `direction` of 1. */
  arrowhead(x, y, direction, size = 3) {
    this.context.beginPath();
    this.context.moveTo(x, y + size * direction);
    this.context.lineTo(x - size, y - size * direction);
    this.context.lineTo(x + size, y - size * direction);
    this.context.fill();
  }

  drawBands() {
    if (chromosomeOf(this.view)) return;
    chromosomes.forEach((c, i) => i % 2 && this.bar(c.left, c.right, this.top, this.bottom, colours.band));
  }

  /** Grid lines at `ticks`, which `y` places and `label` spells. */
  drawScale(title, ticks, y, label) {
    for (const tick of ticks) {
      this.box(this.left, this.right, y(tick), y(tick) + 1, `${colours.rule}88`);
      this.text(label(tick), this.left - 8, y(tick), "right");
    }
    this.context.save();
    this.context.translate(this.left - 58, (this.top + this.bottom) / 2);
    this.context.rotate(-Math.PI / 2);
    this.text(title, 0, 0, "center");
    this.context.restore();
  }

  /** Positions within one chromosome, or else the names of the chromosomes that have room. */
  drawAxis() {
    const y = this.bottom + 14;
    const only = chromosomeOf(this.view);
    const freeFrom = [-Infinity, -Infinity]; // a name that would touch its neighbour drops a line
    const label = (text, place) => {
      const [x, half] = [this.x(place), this.context.measureText(text).width / 2 + 1];
      const line = freeFrom.findIndex((free) => x - half >= free);
      if (line < 0 || x + half > this.right + MARGIN.right) return;
      this.text(text, x, y + 13 * line, "center", colours.ink);
      freeFrom[line] = x + half;
    };
    const tick = (place) => this.box(this.x(place), this.x(place) + 1, this.bottom, this.bottom + 5, colours.muted);
    this.box(this.left, this.right, this.bottom, this.bottom + 1, colours.muted);
    if (only) {
      const [low, high] = this.view.map((place) => place - only.shift);
      const [unit, name] = high - low > 1e5 ? [1e6, " Mb"] : [1, ""];
      this.text(prefixed(only), this.left - 44, y, "right", colours.ink);
      for (const position of roundNumbers(low, high, (this.right - this.left) / 110).filter(Number.isInteger)) {
        tick(position + only.shift);
        label((position / unit).toLocaleString("en-US") + name, position + only.shift);
      }
      return;
    }
    for (const c of chromosomes.filter((c) => this.inView(c.left, c.right))) {
      if (c.left >= this.view[0]) tick(c.left);
      label(c.name, (Math.max(c.left, this.view[0]) + Math.min(c.right, this.view[1])) / 2);
    }
  }

  /** The sample's segment at `x`: the most altered of the widened ones there, or else the one below. */
  segmentNear(sample, x) {
    const [place, reach] = [this.place(x), LEAST_WIDTH * this.basesPerPixel];
    let found = null;
    for (let s = sample.first; s < sample.stop; s++) {
      const [left, right] = [segments.left[s], segments.right[s]];
      if (right - left > reach || Math.abs((left + right) / 2 - place) > reach) continue;
      if (found === null || Math.abs(segments.height[s]) > Math.abs(segments.height[found])) found = s;
    }
    return found ?? segmentAt(sample, place);
  }

  press(event) {
    if (event.button || !this.view) return;
    this.pressedAt = event.offsetX;
    this.canvas.setPointerCapture(event.pointerId);
  }

  /** The pixels that the pointer has been dragged across, or null. */
  dragged({ offsetX }) {
    if (!(Math.abs(offsetX - this.pressedAt) >= LEAST_DRAG)) return null;
    return [this.pressedAt, offsetX].map((x) => clamp(x, this.left, this.right)).sort((a, b) => a - b);
  }

  move(event) {
    const { offsetX: x, offsetY: y } = event;
    const drag = this.dragged(event);
    const inside = x >= this.left && x <= this.right && y >= this.top && y < this.bottom;
    this.canvas.style.cursor = y >= this.bottom ? "pointer" : "";
    showTooltip(inside && !drag ? this.details(x, y) : [], event);
    this.selection.hidden = !drag;
    if (!drag) return;
    const box = { left: drag[0], width: drag[1] - drag[0], top: this.canvas.offsetTop + this.top, height: this.bottom - this.top };
    for (const [side, pixels] of Object.entries(box)) this.selection.style[side] = `${pixels}px`;
  }

  release(event) {
    if (this.pressedAt === undefined) return;
    const drag = this.dragged(event);
    this.rest();
    if (drag) {
      const [left, right] = drag.map((x) => this.place(x));
      if (right > left) this.onZoom(viewAround((left + right) / 2, right - left));
    } else if (event.offsetY >= this.bottom) {
      const chromosome = chromosomeAt(this.place(event.offsetX));
      this.onZoom([chromosome.left, chromosome.right]);
    } else {
      this.click?.(event.offsetX, event.offsetY);
    }
  }

  rest() {
    this.pressedAt = undefined;
    this.selection.hidden = element("tooltip").hidden = true;
  }
}

function showTooltip(rows, { clientX, clientY }) {
  const tooltip = element("tooltip");
  tooltip.hidden = !rows.length;
  tooltip.replaceChildren(...rows.flat().map((textContent) => Object.assign(document.createElement("span"), { textContent })));
  const beside = (at, size, room) => `${at + 16 + size < room ? at + 16 : Math.max(at - 12 - size, 0)}px`;
  tooltip.style.left = beside(clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
  tooltip.style.top = beside(clientY, tooltip.offsetHeight, innerHeight);
}

function noteText(key, s) {
  const names = (data.notes[key][s] ?? "").split(",");
  return names.slice(0, MOST_NAMES).join(", ") + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "");
}

/** What segments.tsv says of a segment, and of the breakpoint that opens it. */
function segmentDetails(s) {
  if (s === null) return [];
  const optional = (label, key, spell) => (Number.isFinite(segments[key]?.[s]) ? [[label, spell(segments[key][s])]] : []);
  return [
    ["Segment", segmentText(s)],
    ["Size", `${sizeText(segments.end[s] - segments.start[s] + 1)}, ${whole(segments.probes[s])} probe${segments.probes[s] > 1 ? "s" : ""}`],
    ["Call", callText(s)],
    ["Mean log2", signed(segments.log2[s])],
    ["From baseline", signed(segments.height[s])],
    ["Level", signed(segments.level[s])],
    ...["bands", "genes"].filter((key) => data.notes[key]?.[s]).map((key) => [key === "bands" ? "Bands" : "Genes", noteText(key, s)]),
    ...optional("Copy number", "copy_number", whole),
    ...optional("Major + minor", "major", (major) => `${major} + ${segments.minor?.[s]}`),
    ...optional("Share of tumour cells", "cell_fraction", String),
    ...optional("Minor allele frequency", "baf", signed),
    ...optional("Left breakpoint, p", "start_p_value", (p) => String(Number(p.toPrecision(2)))),
    ...optional("Left breakpoint, probability", "start_probability", (p) => p.toFixed(3)),
    ...optional("Left breakpoint, within", "start_earliest", (first) => `${whole(first)}-${whole(segments.start_latest[s])}`),
  ];
}
