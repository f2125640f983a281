// What is being looked at, and the controls that change it.

const state = { sample: 0, view: GENOME, focus: undefined };
const qcRows = () => [...element("qc").tBodies[0].rows];
const sampleOrder = () => qcRows().map((row) => Number(row.dataset.row));

const profile = new Profile("profile", zoom);
const alleles = new Alleles("alleles", zoom);
const copies = new Copies("copies", zoom);
const frequency = cohort && new Frequency("frequency", zoom);
const heatmap = cohort && new Heatmap("heatmap", zoom, choose);
let unpacked = {}; // the probes of one sample at a time

function show(id, wanted) {
  element(id).hidden = !wanted;
  return wanted;
}

async function drawSample() {
  const sample = samples[state.sample];
  document.body.ariaBusy = "true";
  element("tooltip").hidden = true; // it tells of what was there before
  if (unpacked.sample !== sample) unpacked = { sample, columns: Promise.all([sample.points, sample.sites ?? {}].map(unpackColumns)) };
  const [points, sites] = await unpacked.columns;
  if (sample !== samples[state.sample]) return; // another was chosen meanwhile

  profile.draw(state.view, sample, points, Number(element("limit").value));
  if (show("alleles-part", sample.sites)) alleles.draw(state.view, sample, profile.visible, sites);
  if (show("copies-part", sample.highestCopies)) copies.draw(state.view, sample, profile.visible);
  if (show("fits-part", sample.fits)) drawLandscape(sample);
  element("profile").ariaLabel = `Probes, segments and calls in ${viewText(state.view) || "the genome"}`;
  heatmap?.drawNames(state.sample);
  listEvents(sample, profile.visible);
  const thinned = !points.value.length ? " (none in this result)" : points.value.length < sample.probes ? ` (${whole(points.value.length)} in this page)` : "";
  element("name").textContent = sampleLabel(sample);
  element("about").textContent = `${whole(sample.probes)} probes${thinned}, ${whole(sample.segments)} segments`;
  element("sample").value = state.sample;
  for (const row of qcRows()) row.classList.toggle("current", Number(row.dataset.row) === state.sample);
  document.body.ariaBusy = "false";
}

const regionText = () => state.focus?.label ?? viewText(state.view);

function drawAll() {
  element("region").value = regionText();
  if (cohort) {
    element("scale").hidden = element("shading").value !== "height";
    frequency.draw(state.view);
    const within = show("carriers-part", chromosomeOf(state.view)) && segmentsIn(state.focus?.places ?? state.view, state.focus?.isGene);
    const byChange = within && orderedBy(within, sampleOrder());
    if (within) listCarriers(within, byChange, regionText());
    heatmap.draw(state.view, (element("order").value === "region" && byChange) || sampleOrder(), element("shading").value);
  }
  drawSample();
}

function choose(sample) {
  state.sample = sample;
  remember();
  drawSample();
}

function step(by) {
  const order = heatmap?.rows ?? sampleOrder();
  choose(order.at((order.indexOf(state.sample) + by) % order.length));
}

function zoom(view, focus) {
  Object.assign(state, { view, focus });
  remember();
  drawAll();
}

/** The address holds the sample and the region, for a reload, a link and the Back button. */
function address() {
  const across = !chromosomeOf(state.view) && String(state.view) !== String(GENOME);
  const place = across ? { from: positionText(state.view[0]), to: positionText(state.view[1] - 1) } : { region: regionText() };
  const parts = Object.entries({ sample: samples[state.sample].name, ...place }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

function remember() {
  element("problem").textContent = "";
  if (address() !== location.hash) history.pushState(null, "", address());
}

/** Takes the state from the address. Returns what is wrong with that, if anything. */
function recall() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const sample = samples.findIndex(({ name }) => name === given.sample);
  Object.assign(state, { sample: Math.max(sample, 0), view: GENOME, focus: undefined });
  const problem = problemOf(() => {
    if (!given.from || !given.to) return Object.assign(state, parseRegion(given.region ?? ""));
    const [from, to] = [given.from, given.to].map((text) => parseRegion(text).focus?.places);
    if (from?.[0] < to?.[1]) state.view = [from[0], to[1]];
  });
  return given.sample && sample < 0 ? `No sample is named '${given.sample}'.` : problem;
}

function problemOf(act) {
  try {
    act();
    return "";
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return error.message;
  }
}

/** Moves by `shift` widths and scales by `factor`. A view leaves its chromosome only once it fills it. */
function adjust(shift, factor) {
  const [left, right] = state.view;
  const only = chromosomeOf(state.view);
  const inside = only && right - left < only.right - only.left;
  const middle = (left + right) / 2 + shift * (right - left);
  zoom(viewAround(middle, factor * (right - left), inside ? [only.left, only.right] : GENOME));
}

element("sample").append(...samples.map((sample, index) => new Option(sampleLabel(sample), index)));
element("sample").onchange = ({ target }) => choose(Number(target.value));
element("previous").onclick = () => step(-1);
element("next").onclick = () => step(1);
element("genome").onclick = () => zoom(GENOME);
element("zoom-in").onclick = () => adjust(0, 1 / 3);
element("zoom-out").onclick = () => adjust(0, 3);
element("pan-left").onclick = () => adjust(-0.5, 1);
element("pan-right").onclick = () => adjust(0.5, 1);
element("limit").onchange = drawSample;
element("go").onsubmit = (event) => {
  event.preventDefault();
  element("problem").textContent = problemOf(() => {
    const { view, focus } = parseRegion(element("region").value);
    zoom(view, focus);
  });
};
onRowChosen("qc", ({ row }) => choose(Number(row)));
onRowChosen("events", ({ segment }) => zoom(viewOfSegment(Number(segment))));
if (cohort) {
  onRowChosen("carriers", ({ row }) => choose(Number(row)));
  element("copy").onclick = copyCarriers;
  element("shading").onchange = element("order").onchange = drawAll;
  new MutationObserver(drawAll).observe(element("qc").tBodies[0], { childList: true });
}
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.metaKey && !event.target.matches("input, select, textarea")) step(by);
});
addEventListener("popstate", () => {
  element("problem").textContent = recall();
  drawAll();
});
element("problem").textContent = recall();

// This also makes the first drawing. Drawing changes heights, so only a new width counts.
let drawnWidth = 0;
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== drawnWidth) drawAll();
  drawnWidth = contentRect.width;
}).observe(document.querySelector("main"));
