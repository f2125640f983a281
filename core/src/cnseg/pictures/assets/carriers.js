// The samples that are altered in a region, as a table and as text to copy.

const CARRIER_HEADER = ["sample", "call", "centred", "chromosome", "start", "end"];

/** For each sample, its segment there with the strongest call and then the largest change. */
function strongestIn([left, right]) {
  const strength = (s) => 1000 * Math.abs(segments.call[s]) + Math.abs(segments.height[s]);
  return samples.map(({ first, stop }) => {
    let found = null;
    for (let s = first; s < stop; s++) {
      if (segments.right[s] > left && segments.left[s] < right && (found === null || strength(s) > strength(found))) found = s;
    }
    return found;
  });
}

/** From the most gained to the most lost. Samples with no segment there come last. */
function orderedBy(strongest, order) {
  const key = (sample) => {
    const s = strongest[sample];
    return s === null ? -1e9 : 1000 * segments.call[s] + (segments.call[s] ? segments.height[s] : 0);
  };
  return [...order].sort((a, b) => key(b) - key(a));
}

/** A spreadsheet must not run a name as a formula, nor split it. */
const asCell = (name) => name.replace(/[\t\r\n]/g, " ").replace(/^(?=[=+\-@"])/, "'");

function listCarriers(strongest, order, where) {
  const altered = order.filter((sample) => segments.call[strongest[sample]]);
  const measured = strongest.filter((s) => s !== null).length;
  element("carriers-title").textContent = `Altered in ${where}`;
  element("carriers-note").textContent = `${whole(altered.length)} of the ${whole(measured)} samples with a segment there.`;
  element("carriers").parentNode.hidden = element("copy").hidden = !altered.length;
  const rows = altered.map((sample) => {
    const s = strongest[sample];
    const row = tableRow([samples[sample].name, callCell(s), numberCell(segments.height[s], signed), segmentText(s)]);
    row.dataset.row = sample;
    return row;
  });
  fillTable("carriers", rows);
  const lines = altered.map((sample) => {
    const s = strongest[sample];
    const place = [asCell(prefixed(chromosomes[segments.chromosome[s]])), segments.start[s], segments.end[s]];
    return [asCell(samples[sample].name), calls[segments.call[s]].name, segments.height[s].toFixed(3), ...place];
  });
  element("carriers-text").value = [CARRIER_HEADER, ...lines].map((cells) => cells.join("\t")).join("\n");
}

async function copyCarriers() {
  const text = element("carriers-text");
  try {
    await navigator.clipboard.writeText(text.value);
    element("carriers-note").textContent = "Copied.";
  } catch {
    text.hidden = false; // the browser does not allow it, so the user copies
    text.select();
  }
}
