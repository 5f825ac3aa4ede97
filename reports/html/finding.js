// One finding in full.
/* global report, html, prose, spotOf, spotName, counted, badge, toneOf, listings, launchListing, fixListing,
   pictures */
/* exported findingView */

/**
 * @param {string} term
 * @param {string | null} text
 */
function fact(term, text) {
  return text && html(`div.${term.toLowerCase()}`, html('dt', term), html('dd', prose(text)));
}

/** @param {string[]} names */
function kernelNames([first, ...others]) {
  if (!first) return null;
  return html('div.kernels', 'in ', html('code', first), others.length > 0 && html('details',
    html('summary', `and ${counted(others.length, 'other kernel')}`),
    html('ul', others.map(name => html('li', html('code', name))))));
}

/** @param {Place[]} places */
function placeList(places) {
  return html('ol.places', places.map((place, i) => html('li',
    badge(String(i + 1), toneOf(place, i)),
    html('span', prose(place.message || ''), ' ', html('span.where', spotName(spotOf(place))),
      place.callers.map(caller => html('span.where.caller', `called from ${spotName(caller)}`))))));
}

/**
 * @param {string} title
 * @param {string | null} code
 */
function example(title, code) {
  return code && html('div.listing', html('h4', title), html('pre.scroll', code));
}

/** @param {string} id */
function ruleView(id) {
  const rule = report.rules[id];
  return html('section.rule', html('h3', 'About ', html('code', id)),
    html('p', prose(rule.summary), ' ', prose(rule.why || '')),
    rule.silentOn && html('p', html('strong', 'Silent on: '), prose(rule.silentOn)),
    html('div.panes', example('Reported', rule.bad), example('Fixed', rule.fixed)),
    report.rules[id].group !== 'input' && html('p.faint', 'To accept this finding, put ',
      html('code', `// ptxlint: ignore[${id}] reason`), ' above the statement.'));
}

/** @param {Finding} finding */
function findingView(finding) {
  const {witness, places} = finding;
  const lacksLines = !places[0].source && report.rules[finding.rule].group !== 'input';
  return [
    html('p.tags', html(`span.level.${finding.level}`, finding.level), html('code', finding.rule),
      html('span.where', spotName(spotOf(places[0])))),
    html('h2', prose(finding.message)),
    kernelNames(finding.kernels),
    html('dl', witness && [fact('Witness', witness.story), fact('Assumed', witness.given)], fact('Fix', finding.help)),
    pictures(finding),
    (places.length > 1 || places[0].callers.length > 0) && placeList(places),
    listings(finding),
    finding.fix && fixListing(finding.fix),
    witness && witness.launch && launchListing(witness.launch),
    lacksLines && html('p.faint', 'Compile with ', html('code', '-lineinfo'), ' to see the source beside the PTX.'),
    ruleView(finding.rule),
  ];
}
