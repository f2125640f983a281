// The page's data, and the reverse of packing.py.

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const TYPES = { int8: Int8Array, int16: Int16Array, int32: Int32Array, float64: Float64Array };

async function unpack({ type, data: text, differences, divisor }) {
  const binary = atob(text);
  const deflated = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) deflated[i] = binary.charCodeAt(i);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());

  const width = TYPES[type].BYTES_PER_ELEMENT;
  const count = planes.length / width;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < width; plane++) {
    for (let i = 0; i < count; i++) bytes[i * width + plane] = planes[plane * count + i];
  }
  const numbers = new Float64Array(new TYPES[type](bytes.buffer));
  if (differences) for (let i = 1; i < count; i++) numbers[i] += numbers[i - 1];
  if (divisor) for (let i = 0; i < count; i++) numbers[i] /= divisor;
  return numbers;
}

async function unpackColumns(packed) {
  const columns = {};
  for (const [name, column] of Object.entries(packed)) columns[name] = await unpack(column);
  return columns;
}

// The columns of overview.py. A sample owns the segments from its `first` up to its `stop`.
const segments = await unpackColumns(data.segments);
const cohort = data.cohort && (await unpackColumns(data.cohort));
const genes = { name: data.genes.names, ...(await unpackColumns(data.genes.places)) };
const { samples, colours, calls } = data;
samples.forEach((sample, index) => {
  sample.first = index ? samples[index - 1].stop : 0;
  sample.stop = sample.first + sample.segments;
});

const hasLoh = (s) => segments.loh?.[s] === 1;

function callText(s) {
  const call = calls[segments.call[s]].name;
  const alleles = segments.roh?.[s] === 1 ? "run of homozygosity" : hasLoh(s) ? "LOH" : "";
  return !alleles ? call : segments.call[s] ? `${call}, ${alleles}` : alleles === "LOH" ? "copy-neutral LOH" : alleles;
}

function segmentAt(sample, place) {
  for (let s = sample.first; s < sample.stop; s++) {
    if (segments.left[s] <= place && place < segments.right[s]) return s;
  }
  return null;
}
