// The genome axis of genome_axis.py. A place is a point on it, and a view is the places [left, right].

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

const middleInView = (s, view) => (Math.max(segments.left[s], view[0]) + Math.min(segments.right[s], view[1])) / 2;

/** The places of a stretch of a chromosome, cut to its probes. It may then be empty. */
const placesOf = (chromosome, start, end) => [
  clamp(start + chromosome.shift, chromosome.left, chromosome.right),
  clamp(end + chromosome.shift + 1, chromosome.left, chromosome.right),
];

const placesOfGene = (g) => placesOf(chromosomes[genes.chromosome[g]], genes.start[g], genes.end[g]);

/** A unit at one end serves both, as in 34-36M, where the region then runs forwards. 1 is the first base. */
function parseEnds(limits) {
  const position = String.raw`(\d[\d,]{0,20}(?:\.\d+)?)\s*([kmg]b?|bp?|)`;
  const found = limits.trim().toLowerCase().match(String.raw`^${position}\s*(?:(?:-|–|\.\.)\s*${position})?$`);
  if (!found) throw new RangeError("Write a region like chr8 or chr8:1-2000000.");
  const bases = (number, unit) => Math.round(number.replaceAll(",", "") * ({ k: 1e3, m: 1e6, g: 1e9 }[unit[0]] ?? 1));
  const [, first, firstUnit, last, lastUnit] = found;
  if (last === undefined) return [bases(first, firstUnit)];
  let [start, end] = [bases(first, firstUnit), bases(last, lastUnit)];
  if (!firstUnit && first !== "1" && bases(first, lastUnit) <= end) start = bases(first, lastUnit);
  if (!lastUnit && end < start) end = bases(last, firstUnit);
  if (start > end) throw new RangeError("The region ends before it starts.");
  return [start, end];
}

/** The chromosome and the ends of all the bands whose names begin so, as in 8q or 8q24; or null. */
function bandNamed(text) {
  const [, name = "", begin] = text.trim().toLowerCase().match(/^(.+?)([pq][\w.]*)$/) ?? [];
  const chromosome = chromosomeNamed(name);
  const own = data.bands.filter(([on, band]) => on === chromosome?.name && band.toLowerCase().startsWith(begin));
  return own.length ? [chromosome, own[0][2], own.at(-1)[3]] : null;
}

/** A typed region's `view`; and for a gene or a position, its own places and name as `focus`.
    Throws a RangeError that says what is wrong with it. */
function parseRegion(text) {
  if (!text.trim()) return { view: GENOME };
  const [, name, limits] = (!chromosomeNamed(text) && text.match(/^(.*):(.*)$/)) || [text, text];
  let chromosome = chromosomeNamed(name);
  let [start, end, flank, label] = [0, Infinity, 0];
  if (!chromosome && bandNamed(text)) {
    [chromosome, start, end] = bandNamed(text);
  } else if (!chromosome && limits === undefined && genes.name.length) {
    const g = genes.name.findIndex((gene) => gene.toLowerCase() === name.trim().toLowerCase());
    if (g < 0) throw new RangeError(`No chromosome or gene is named '${name}'.`);
    [chromosome, start, end, label] = [chromosomes[genes.chromosome[g]], genes.start[g], genes.end[g], genes.name[g]];
    flank = Math.max(data.flank, end - start + 1);
  } else if (!chromosome) {
    throw new RangeError(`No probe lies on chromosome '${name}'.`);
  } else if (limits !== undefined) {
    [start, end] = parseEnds(limits);
    if (end === undefined) [end, flank, label] = [start, data.flank, `${prefixed(chromosome)}:${whole(start)}`];
  }
  const view = placesOf(chromosome, start - flank, end + flank);
  if (view[0] === view[1]) throw new RangeError(`The probes there span ${whole(chromosome.start)}-${whole(chromosome.end)}.`);
  return { view, focus: label && { label, isGene: limits === undefined, places: placesOf(chromosome, start, end) } };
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
