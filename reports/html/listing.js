// The source and the PTX side by side, cut down to the lines around a finding's places.
/* global report, html */
/* exported THREAD_TONES, badge, toneOf, listings, launchListing, fixListing */

const CONTEXT_LINES = 3;
const THREAD_TONES = ['first', 'second'];

/**
 * A place and the thread that is at it have one colour throughout the page. No thread is at a branch or an origin.
 * @param {Place} place
 * @param {number} index among its finding's places
 */
function toneOf({role}, index) {
  return role !== 'branch' && role !== 'origin' && THREAD_TONES[index] || 'further';
}

/**
 * @param {string} label
 * @param {string} tone
 */
function badge(label, tone) {
  return html(`span.badge.${tone}`, label);
}

/**
 * Without the padding that lines up columns, for which there is no room.
 * @param {string} padded
 */
function codeOf(padded) {
  const text = padded.replace(/(\S) {3,}/g, '$1  ');
  const aside = text.search(/\/\/|^\s*\.loc\b/);
  return aside < 0 ? [text] : [text.slice(0, aside), html('span.faint', text.slice(aside))];
}

/**
 * @param {Record<number, string>} lines
 * @param {Mark[]} marks
 */
function linesToShow(lines, marks) {
  /** @type {Set<number>} */
  const numbers = new Set();
  for (const {spot, tone} of marks) {
    const radius = tone === 'bound' ? 1 : CONTEXT_LINES;
    for (let line = spot.line - radius; line <= spot.line + radius; line++) {
      if (line in lines) numbers.add(line);
    }
  }
  return [...numbers].sort((a, b) => a - b);
}

/**
 * @param {number} file
 * @param {Mark[]} marks those in this file
 */
function listing(file, marks) {
  const {path, lines} = report.files[file];
  const numbers = linesToShow(lines, marks);
  const indent = Math.min(...numbers.map(line => lines[line].search(/\S/)).filter(column => column >= 0));
  const rows = numbers.map((line, i) => {
    const here = marks.filter(mark => mark.spot.line === line);
    const row = html('tr', html('td.marks', here.map(mark => badge(mark.label, mark.tone))),
      html('td.number', String(line)), html('td.text', codeOf(lines[line].slice(indent))));
    if (here.length) row.classList.add('marked', here[0].tone);
    row.classList.toggle('after-gap', i > 0 && numbers[i - 1] !== line - 1);
    return row;
  });
  const absence = html('p.absent', 'This file was not read. If it is yours, see --source-root.');
  const code = html('div.scroll', html('table', rows));
  code.tabIndex = 0;
  code.setAttribute('role', 'region');
  code.setAttribute('aria-label', path);
  return html('div.listing', html('h4', path), rows.length ? code : absence);
}

/**
 * @param {string} kind
 * @param {Mark[]} marks
 */
function pane(kind, marks) {
  const files = [...new Set(marks.map(mark => mark.spot.file))];
  return html(`div.pane.${kind}`, files.map(file => listing(file, marks.filter(mark => mark.spot.file === file))));
}

/** @param {Finding} finding */
function listings({places, witness}) {
  const labelled = places.map((place, i) => ({place, label: String(i + 1), tone: toneOf(place, i)}));
  for (const place of witness && !witness.inTwoBlocks ? [witness.before, witness.after] : []) {
    const isNew = place && !labelled.some(known => known.place.ptx.line === place.ptx.line);
    if (isNew) labelled.push({place, label: '\u2550', tone: 'bound'});
  }
  const inSource = labelled.flatMap(({place, label, tone}) => place.source ? [{spot: place.source, label, tone}] : []);
  const inPtx = labelled.map(({place, label, tone}) => ({spot: place.ptx, label, tone}));
  if (!inSource.length) return pane('ptx', inPtx);
  return html('div.panes.paired', pane('source', inSource), pane('ptx', inPtx));
}

/** @param {Spot} spot */
function launchListing(spot) {
  const mark = {spot, label: '\u25b8', tone: 'further'};
  return html('section.launch', html('h3', 'The launch'), listing(spot.file, [mark]));
}

/** @param {NonNullable<Finding['fix']>} fix */
function fixListing({summary, patch}) {
  const lines = patch.trimEnd().split('\n').map(line => {
    const kind = /^(@@|--- a\/|\+\+\+ b\/)/.test(line) ? '.faint' : {'+': '.added', '-': '.removed'}[line[0]];
    return html(`span${kind || ''}`, `${line}\n`);
  });
  const code = html('pre.scroll', lines);
  code.tabIndex = 0;
  return html('section.patch', html('h3', 'The fix'),
    html('p.faint', 'This was compiled and checked again: the finding is gone, and no other has come.'),
    html('div.listing', html('h4', summary), code));
}
