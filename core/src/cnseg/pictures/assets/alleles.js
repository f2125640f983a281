// One sample's allele frequencies, its allelic copies, and the fits that were weighed.

const ALLELES_HEIGHT = 170;
const LANDSCAPE = { width: 420, height: 260, left: 46, bottom: 36, top: 12, highestPloidy: 6.5 };

class SamplePanel extends Panel {
  start(view, sample, visible) {
    this.begin(view, ALLELES_HEIGHT, 8);
    Object.assign(this, { sample, visible });
    this.drawBands();
  }

  /** A thick line at `y` along a segment. */
  mark(s, y, colour) {
    if (Number.isFinite(y)) this.bar(segments.left[s], segments.right[s], y - 1, y + 1.5, colour, 2 * LEAST_WIDTH);
  }

  details(x) {
    return segmentDetails(this.segmentNear(this.sample, x));
  }
}

class Alleles extends SamplePanel {
  draw(view, sample, visible, { place, frequency }) {
    this.start(view, sample, visible);
    const y = (share) => this.bottom - 8 - share * (this.bottom - 8 - this.top);
    this.drawScale("allele frequency", [0, 0.5, 1], y, String);
    const shown = Array.from(place.keys()).filter((i) => view[0] <= place[i] && place[i] < view[1]);
    const size = shown.length > 8000 ? 1.2 : shown.length > 600 ? 2 : 3.5;
    Object.assign(this.context, { fillStyle: calls[0].colour, globalAlpha: size < 2 ? 0.4 : 0.8 });
    for (const i of shown) this.context.fillRect(this.x(place[i] + 0.5) - size / 2, y(frequency[i]) - size / 2, size, size);
    this.context.globalAlpha = 1;
    for (const s of visible) {
      for (const share of [segments.baf[s], 1 - segments.baf[s]]) this.mark(s, y(share), hasLoh(s) ? colours.loh : colours.ink);
    }
    this.drawAxis();
  }
}

class Copies extends SamplePanel {
  draw(view, sample, visible) {
    this.start(view, sample, visible);
    const top = sample.highestCopies;
    const y = (copies) => this.bottom - 10 - (Math.min(copies, top) / top) * (this.bottom - 16 - this.top);
    this.drawScale("copies", roundNumbers(0, top, top > 5 ? 4 : top), y, String);
    for (const s of visible) {
      const [major, minor] = [segments.major?.[s], segments.minor?.[s]];
      const highest = Number.isFinite(major) ? major : segments.copy_number[s];
      this.context.globalAlpha = segments.cell_fraction?.[s] < 1 ? 0.35 : 1;
      this.mark(s, y(highest) - 2, Number.isFinite(major) ? colours.major : colours.ink);
      if (highest > top) this.arrowhead(this.x(middleInView(s, view)), y(top) - 7, -1);
      this.mark(s, y(minor) + 2, colours.minor);
    }
    this.context.globalAlpha = 1;
    this.drawAxis();
  }
}

function drawLandscape({ landscape, fits }) {
  const { width, height, left, bottom, top, highestPloidy } = LANDSCAPE;
  const canvas = Object.assign(element("landscape"), { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  const x = (ploidy) => left + ((clamp(ploidy, 0.9, highestPloidy) - 0.9) / (highestPloidy - 0.9)) * (width - left - 12);
  const y = (purity) => top + (1 - purity) * (height - bottom - top);

  landscape.score.forEach((score, i) => {
    const [ploidy, purity] = [landscape.ploidy[i] - landscape.width / 2, landscape.purity[i] + landscape.height / 2];
    context.fillStyle = shadeOf(colours.landscape, 1 - score / data.lowestScore);
    context.fillRect(x(ploidy), y(purity), x(ploidy + landscape.width) - x(ploidy) + 0.5, y(0) - y(landscape.height) + 0.5);
  });
  context.strokeStyle = context.fillStyle = colours.muted;
  context.strokeRect(x(0), y(1), x(highestPloidy) - x(0), y(0) - y(1));
  for (const ploidy of [1, 2, 3, 4, 5, 6]) context.fillText(ploidy, x(ploidy), y(0) + 11);
  for (const purity of [0, 0.5, 1]) context.fillText(purity, left - 13, y(purity));
  context.fillText("ploidy", (left + width) / 2, height - 8);
  context.fillText("purity", 18, y(0.75));
  for (let rank = fits.purity.length - 1; rank >= 0; rank--) {
    const centre = [x(fits.ploidy[rank]), y(fits.purity[rank])];
    context.beginPath();
    context.arc(...centre, 8, 0, 2 * Math.PI);
    context.fillStyle = rank ? "white" : calls[1].colour;
    context.fill();
    context.stroke();
    context.fillStyle = colours.ink;
    context.fillText(rank + 1, ...centre);
  }
  const cells = (rank) => ["purity", "ploidy", "compression", "probability"].map((key) => fits[key]?.[rank].toFixed(3) ?? "");
  element("fits").tBodies[0].replaceChildren(...fits.purity.map((_, rank) => tableRow([rank + 1, ...cells(rank)])));
}
