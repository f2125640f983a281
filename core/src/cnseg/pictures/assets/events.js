// The table of a sample's gains and losses in view.

const MOST_EVENTS = 500;

/** Lists the called ones among `visible`, which run from the least to the most altered. */
function listEvents(sample, visible) {
  const called = visible.filter((s) => segments.call[s] || hasLoh(s) || segments.roh?.[s] === 1);
  const listed = called.slice(-MOST_EVENTS).sort((a, b) => a - b);
  const strongest = listed.length < called.length ? `; the ${MOST_EVENTS} strongest are listed` : "";
  element("listed").textContent = called.length
    ? `${sample.name} has ${whole(called.length)} in view${strongest}. Click one to zoom to it.`
    : `${sample.name} has none in view.`;

  element("events").parentNode.hidden = !called.length;
  fillTable("events", listed.map(eventRow));
}

function eventRow(s) {
  const size = segments.end[s] - segments.start[s] + 1;
  const numbers = [[size, sizeText], [segments.probes[s], whole], [segments.log2[s], signed], [segments.height[s], signed]];
  const notes = [...element("events").querySelectorAll("[data-note]")].map(({ dataset }) => noteText(dataset.note, s));
  const row = tableRow([segmentText(s), callCell(s), ...numbers.map((pair) => numberCell(...pair)), ...notes]);
  row.dataset.segment = s;
  return row;
}

/** A view of a segment with its flanks, wide enough to hold some probes around a focal one. */
function viewOfSegment(s) {
  const { left, right } = chromosomes[segments.chromosome[s]];
  const width = (segments.right[s] - segments.left[s]) * Math.max(3, 40 / segments.probes[s]);
  return viewAround((segments.left[s] + segments.right[s]) / 2, width, [left, right]);
}
