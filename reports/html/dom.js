// Building elements. All of the report's text goes in as text nodes, so none of it can become markup.
/* exported report, byId, fill, html, svg, prose, spotOf, spotName, baseName, counted,
   BATCH, moreButton, appendInBatches, filterSwitch */

/** Only so many rows are made at a time, which keeps a report of any size quick. */
const BATCH = 200;

/** @type {LintReport} */
const report = JSON.parse(byId('report').textContent || '');

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Replaces an element's content.
 * @template {Element} T
 * @param {T} element
 * @param {(Child | Child[])[]} children
 */
function fill(element, ...children) {
  element.textContent = '';
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {string} selector a tag and its classes, as in "p.empty"
 * @param {(Child | Child[])[]} children
 */
function html(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, ...children);
}

/**
 * A sentence with `code` in backquotes.
 * @param {string} text
 */
function prose(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => i % 2 ? html('code', piece) : piece);
}

/**
 * Where a reader should look: in the source if it is known.
 * @param {Place} place
 */
function spotOf(place) {
  return place.source || place.ptx;
}

/** @param {Spot} spot */
function spotName(spot) {
  return `${report.files[spot.file].path}:${spot.line}`;
}

/** @param {string} path */
function baseName(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * A button that calls `more` when it is pressed or scrolled into view, and then goes.
 * @param {number} left
 * @param {() => void} more
 */
function moreButton(left, more) {
  const button = html('button.more', `${left} more`);
  const watcher = new IntersectionObserver(([{isIntersecting}]) => isIntersecting && button.click());
  button.addEventListener('click', () => {
    watcher.disconnect();
    button.remove();
    more();
  });
  watcher.observe(button);
  return button;
}

/**
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 */
function appendInBatches(parent, items, draw) {
  parent.append(...items.slice(0, BATCH).map(draw));
  const rest = items.slice(BATCH);
  if (rest.length) parent.append(moreButton(rest.length, () => appendInBatches(parent, rest, draw)));
}

/**
 * A button that takes a level or a verdict out of a set, or puts it back.
 * @param {string} kind
 * @param {string} label
 * @param {Set<string>} chosen
 * @param {() => void} onChange
 */
function filterSwitch(kind, label, chosen, onChange) {
  const button = html(`button.level.${kind}`, label);
  button.setAttribute('aria-pressed', 'true');
  button.addEventListener('click', () => {
    if (!chosen.delete(kind)) chosen.add(kind);
    button.setAttribute('aria-pressed', String(chosen.has(kind)));
    onChange();
  });
  return button;
}
