// The genome axis of genome.py. A place is a point on it, and a view is the places [left, right].

const GENOME = [0, data.edges.at(-1)];
const NARROWEST_VIEW = Math.min(20, GENOME[1]);
const chromosomes = data.chromosomes.map(({ chromosome, start, end }, i) => ({
  name: chromosome,
  start,
  end,
  left: data.edges[i],
  right: data.edges[i + 1],
  shift: data.edges[i] - start,
}));

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const whole = (number) => Math.round(number).toLocaleString("en-US");
const signed = (number) => number.toFixed(3).replace("-", "−");
const chromosomeAt = (place) => chromosomes.find((c) => place < c.right) ?? chromosomes.at(-1);
const prefixed = ({ name }) => (/^(\d+|[XYM]|MT)$/.test(name) ? `chr${name}` : name);

function positionText(place) {
  const chromosome = chromosomeAt(place);
  return `${prefixed(chromosome)}:${whole(Math.floor(place) - chromosome.shift)}`;
}

function segmentText(s) {
  const chromosome = chromosomes[segments.chromosome[s]];
  return `${prefixed(chromosome)}:${whole(segments.start[s])}-${whole(segments.end[s])}`;
}

function sizeText(bases) {
  const [unit, name] = bases >= 1e6 ? [1e6, "Mb"] : bases >= 1e3 ? [1e3, "kb"] : [1, "bp"];
  return `${Number((bases / unit).toPrecision(3))} ${name}`;
}

/** The one chromosome that holds the whole view, if there is one. */
function chromosomeOf([left, right]) {
  const chromosome = chromosomeAt(left);
  return right <= chromosome.right ? chromosome : null;
}

function viewText([left, right]) {
  const chromosome = chromosomeOf([left, right]);
  if (!chromosome) return "";
  if (left === chromosome.left && right === chromosome.right) return prefixed(chromosome);
  return `${positionText(left)}-${whole(right - 1 - chromosome.shift)}`;
}

/** A view around a place, slid and cut to stay within `limits`. */
function viewAround(middle, width, limits = GENOME) {
  width = Math.round(Math.min(Math.max(width, NARROWEST_VIEW), limits[1] - limits[0]));
  const left = clamp(Math.round(middle - width / 2), limits[0], limits[1] - width);
  return [left, left + width];
}

function chromosomeNamed(text) {
  const name = text.trim().toUpperCase().replace(/^CHR(OMOSOME|OM)?[_ ]?(?=.)/, "").replace(/^0+(?=\d+$)/, "");
  const named = (wanted) => chromosomes.find((chromosome) => chromosome.name === wanted);
  return named(name) ?? named({ 23: "X", 24: "Y" }[name]);
}

/** The view of a typed region. Throws a RangeError that says what is wrong with it. */
function parseRegion(text) {
  if (!text.trim()) return GENOME;
  const [, name, limits] = (!chromosomeNamed(text) && text.match(/^(.*):(.*)$/)) || [text, text];
  const chromosome = chromosomeNamed(name);
  if (!chromosome) throw new RangeError(`No probe lies on chromosome '${name}'.`);
  if (limits === undefined) return [chromosome.left, chromosome.right];

  const position = String.raw`(\d[\d,]*(?:\.\d+)?)\s*([kmg]?)b?`;
  const found = limits.trim().toLowerCase().match(String.raw`^${position}\s*(?:-|–|\.\.)\s*${position}$`);
  if (!found) throw new RangeError("Write a region like chr8 or chr8:1-2000000.");
  const bases = (number, unit) => Math.round(number.replaceAll(",", "") * ({ k: 1e3, m: 1e6, g: 1e9 }[unit] ?? 1));
  const [start, end] = [bases(found[1], found[2]), bases(found[3], found[4])];
  if (start > end) throw new RangeError("The region ends before it starts.");
  if (start > chromosome.end || end < chromosome.start) {
    throw new RangeError(`The probes there span ${whole(chromosome.start)}-${whole(chromosome.end)}.`);
  }
  return [Math.max(start, chromosome.start) + chromosome.shift, Math.min(end, chromosome.end) + chromosome.shift + 1];
}

/** At most about `count` round numbers from `low` to `high`. */
function roundNumbers(low, high, count) {
  const least = (high - low) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}
