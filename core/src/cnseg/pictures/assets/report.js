// What is being looked at, and the controls that change it.

const state = { sample: 0, view: GENOME };
const qcRows = () => [...element("qc").tBodies[0].rows];
const sampleOrder = () => qcRows().map((row) => Number(row.dataset.row));

const profile = new Profile("profile", zoom);
const frequency = cohort && new Frequency("frequency", zoom);
const heatmap = cohort && new Heatmap("heatmap", zoom, choose);
let unpacked = {}; // the probes of one sample at a time

async function drawSample() {
  const sample = samples[state.sample];
  document.body.ariaBusy = "true";
  if (unpacked.sample !== sample) unpacked = { sample, points: unpackColumns(sample.points) };
  const points = await unpacked.points;
  if (sample !== samples[state.sample]) return; // another was chosen meanwhile

  const limit = Number(element("limit").value);
  profile.draw(state.view, sample, points, limit ? [-limit, limit] : sample.range);
  heatmap?.drawNames(state.sample);
  listEvents(sample, profile.visible);
  const thinned = points.value.length < sample.probes ? ` (${whole(points.value.length)} in this page)` : "";
  element("name").textContent = sampleLabel(sample);
  element("about").textContent = `${whole(sample.probes)} probes${thinned}, ${whole(sample.segments)} segments`;
  element("sample").value = state.sample;
  for (const row of qcRows()) row.classList.toggle("current", Number(row.dataset.row) === state.sample);
  document.body.ariaBusy = "false";
}

function drawAll() {
  element("region").value = viewText(state.view);
  element("problem").textContent = "";
  if (cohort) {
    element("scale").hidden = element("shading").value !== "height";
    frequency.draw(state.view);
    heatmap.draw(state.view, sampleOrder(), element("shading").value);
  }
  drawSample();
}

function choose(sample) {
  state.sample = sample;
  drawSample();
}

function step(by) {
  const order = sampleOrder();
  choose(order.at((order.indexOf(state.sample) + by) % order.length));
}

/** Each view enters the history, so the browser's Back button undoes a zoom. */
function zoom(view) {
  if (String(view) !== String(state.view)) history.pushState(view, "");
  state.view = view;
  drawAll();
}

/** Moves by `shift` widths and scales by `factor`. A view leaves its chromosome only once it fills it. */
function adjust(shift, factor) {
  const [left, right] = state.view;
  const only = chromosomeOf(state.view);
  const inside = only && right - left < only.right - only.left;
  const middle = (left + right) / 2 + shift * (right - left);
  zoom(viewAround(middle, factor * (right - left), inside ? [only.left, only.right] : GENOME));
}

/** Calls `act` with the data of the table's row that is clicked, and brings the profile into sight. */
function onRowClick(id, act) {
  element(id).tBodies[0].onclick = ({ target }) => {
    act(target.closest("tr").dataset);
    if (element("profile").getBoundingClientRect().top < 0) scrollTo({ top: 0, behavior: "smooth" });
  };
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
  try {
    zoom(parseRegion(element("region").value));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    element("problem").textContent = error.message;
  }
};
onRowClick("qc", ({ row }) => choose(Number(row)));
onRowClick("events", ({ segment }) => zoom(viewOfSegment(Number(segment))));
if (cohort) {
  element("shading").onchange = drawAll;
  new MutationObserver(drawAll).observe(element("qc").tBodies[0], { childList: true });
}
addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.metaKey && !event.target.matches("input, select")) step(by);
});
addEventListener("popstate", (event) => {
  state.view = event.state ?? GENOME;
  drawAll();
});

// This also makes the first drawing. Drawing changes heights, so only a new width counts.
let drawnWidth = 0;
new ResizeObserver(([{ contentRect }]) => {
  if (contentRect.width !== drawnWidth) drawAll();
  drawnWidth = contentRect.width;
}).observe(document.querySelector("nav"));
