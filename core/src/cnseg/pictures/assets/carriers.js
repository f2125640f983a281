// The samples that are altered in a region, as a table and as text to copy.

const CARRIER_HEADER = ["sample", "call", "centred", "chromosome", "start", "end"];

/** For each sample, its segments in these places. Where a gene has none, the nearer of those around it. */
function segmentsIn([left, right], isGene) {
  return samples.map(({ first, stop }) => {
    const found = [];
    for (let s = first; s < stop; s++) {
      if (segments.right[s] > left && segments.left[s] < right) found.push(s);
      else if (isGene && s > first && segments.left[s] >= right && segments.right[s - 1] <= left && segments.chromosome[s] === segments.chromosome[s - 1]) {
        const gap = segments.left[s] - segments.right[s - 1];
        const reach = gap < data.widestGap ? Math.min(gap / 2, data.reach) : 0;
        if (left < segments.right[s - 1] + reach) found.push(s - 1);
        if (right > segments.left[s] - reach) found.push(s);
      }
    }
    return found;
  });
}

const strength = (s) => 1000 * Math.abs(segments.call[s]) + Math.abs(segments.height[s]);

/** The one with the strongest call and then the largest change, or null. */
const strongestOf = (own) => own.reduce((best, s) => (best === null || strength(s) > strength(best) ? s : best), null);

/** From the most gained to the most lost. Samples with no segment there come last. */
function orderedBy(within, order) {
  const strongest = within.map(strongestOf);
  const key = (sample) => {
    const s = strongest[sample];
    return s === null ? -1e9 : 1000 * segments.call[s] + (segments.call[s] ? segments.height[s] : 0);
  };
  return [...order].sort((a, b) => key(b) - key(a));
}

/** A spreadsheet must not run a name as a formula, nor split it. */
const asCell = (name) => name.replace(/[\t\r\n]/g, " ").replace(/^(?=[=+\-@"])/, "'");

function listCarriers(within, order, where) {
  const ofSide = (sample, side) => strongestOf(within[sample].filter((s) => Math.sign(segments.call[s]) === side));
  const listed = order.flatMap((sample) => [1, -1].map((side) => [sample, ofSide(sample, side)])).filter(([, s]) => s !== null);
  const altered = [...new Set(listed.map(([sample]) => sample))];
  const measured = within.filter((own) => own.length).length;
  element("carriers-title").textContent = `Altered in ${where}`;
  element("carriers-note").textContent = `${whole(altered.length)} of the ${whole(measured)} samples with a segment there.`;
  element("carriers").parentNode.hidden = element("copy").hidden = !altered.length;
  const rows = listed.map(([sample, s]) => {
    const row = tableRow([samples[sample].name, callCell(s), numberCell(segments.height[s], signed), segmentText(s)]);
    row.dataset.row = sample;
    return row;
  });
  fillTable("carriers", rows);
  const lines = listed.map(([sample, s]) => {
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
