/* The cards beside the call tree: the runs, where their time went, and their findings. */
import {card, table} from '../shell/controls.js';
import {element, prose} from '../shell/dom.js';
import {formatPercent, formatPlural} from '../shell/format.js';
import {shortName} from '../shell/names.js';
import {changeBar, changeTexts, signOf} from './change.js';

/** @typedef {(callpath: number, finding: Finding) => void} Reveal */

const HEADINGS = ['', 'Before', 'After', 'Change', ''], MAX_KERNELS = 8;

/**
 * @param {string} label
 * @param {import('./change.js').Run} run
 */
function runLine(label, {name, ranks, threads, devices}) {
    const size = formatPlural(ranks, 'rank') + (threads > ranks ? `, ${formatPlural(threads, 'thread')}` : '') +
        (devices ? `, ${formatPlural(devices, 'device')}` : '');
    return [element('dt', {}, label), element('dd', {}, element('code', {}, name), ` ${size}`)];
}

/** @param {import('./change.js').Measure} measure */
function measureCells({name, unit, before, after}) {
    if (unit !== 'fraction')
        return [name, ...changeTexts(before, after, unit)];
    const points = Math.round(1000 * (after - before)) / 10;
    const change = `${signOf(points)}${Math.abs(points).toFixed(1)} pt`;
    return [name, formatPercent(before), formatPercent(after), change, ''];
}

/** @param {Comparison} comparison */
export function runsCard({before, after, notes, overall}) {
    const remarks = [...notes, ...before.warnings.map(text => `Before: ${text}`),
        ...after.warnings.map(text => `After: ${text}`)];
    return card('The two runs', element('dl', {}, ...runLine('Before', before), ...runLine('After', after)),
        overall.length > 0 && element('div', {id: 'diff-overall'}, table(HEADINGS, overall.map(measureCells))),
        ...remarks.map(text => element('p', {class: 'remark'}, text)));
}

/**
 * @param {import('./change.js').Measure[]} measures
 * @param {import('./change.js').Divisors} divisors
 */
function divided(measures, divisors) {
    return measures.map(part => ({...part, before: part.before / divisors.before, after: part.after / divisors.after}));
}

/**
 * @param {string} id
 * @param {string} title
 * @param {import('./change.js').Measure[]} parts
 */
function changesCard(id, title, parts) {
    const largest = parts.reduce((most, part) => Math.max(most, Math.abs(part.after - part.before)), 0);
    const rows = parts.map(part => [...measureCells(part), changeBar((part.after - part.before) / largest)]);
    return parts.length > 0 && card(title, element('div', {id}, table([...HEADINGS, ''], rows)));
}

/**
 * @param {Comparison} comparison
 * @param {import('./change.js').Divisors} divisors
 * @param {string} scope
 */
export function breakdownCard({breakdown}, divisors, scope) {
    return changesCard('diff-breakdown', `Where the time went, ${scope}`, divided(breakdown, divisors));
}

/**
 * @param {Comparison} comparison
 * @param {import('./change.js').Divisors} divisors
 * @param {string} scope
 */
export function deviceCards({devices = [], kernels = []}, divisors, scope) {
    const changed = divided(kernels, divisors).map(kernel => ({...kernel, name: shortName(kernel.name)}))
        .sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
    return [changesCard('diff-devices', `Where the devices’ time went, ${scope}`, divided(devices, divisors)),
        changesCard('diff-kernels', 'Kernels and copies that changed most', changed.slice(0, MAX_KERNELS))];
}

/**
 * @param {import('./change.js').FindingPair} pair
 * @param {Reveal} reveal
 */
function findingItem({callpath, before, after}, reveal) {
    const fate = !after ? 'Gone' : !before ? 'New' : 'Stays';
    const finding = /** @type {Finding} */ (after ?? before), isOfTime = !finding.memory;
    const cost = before && after && isOfTime
        ? `Cost ${formatPercent(before.share)} of the time, and now ${formatPercent(after.share)}. ` : '';
    return element('li', {}, element('span', {class: `fate ${fate.toLowerCase()}`}, fate), element('div', {},
        element('p', {}, ...prose(finding.text)),
        after && element('p', {class: 'note'}, ...prose(`Try: ${after.advice}`)),
        element('p', {class: 'note'}, cost, callpath !== undefined && isOfTime &&
            element('button', {class: 'link', onclick: () => reveal(callpath, finding)}, 'Show in the call tree'))));
}

/**
 * @param {Comparison} comparison
 * @param {Reveal} reveal
 */
export function findingsCard({findings}, reveal) {
    const share = (/** @type {import('./change.js').FindingPair} */ pair) =>
        Math.max(pair.before?.share ?? 0, pair.after?.share ?? 0);
    return findings && card('Findings', findings.length
        ? element('ul', {id: 'diff-findings'},
            ...[...findings].sort((a, b) => share(b) - share(a)).map(pair => findingItem(pair, reveal)))
        : element('p', {class: 'muted'}, 'Neither run has findings.'));
}
