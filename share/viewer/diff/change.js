/* The comparison's data, as docs/reference/comparing.md describes it, and how a change is shown. */
import {element} from '../shell/dom.js';
import {formatInteger, formatValue} from '../shell/format.js';

/**
 * @typedef {{name: string, ranks: number, threads: number, devices?: number, warnings: string[]}} Run
 * @typedef {{name: string, unit: string, before: number, after: number}} Measure
 * @typedef {{callpath?: number, before?: Finding, after?: Finding}} FindingPair
 * @typedef {{parent: number | null, name: string, name_before?: string, only?: string, file?: string,
 *     line?: number}} Callpath
 * @typedef {{id: string, parent: string | null, name: string, unit: string, meaning: string, callpaths: number[],
 *     before: number[], after: number[]}} Metric
 *
 * @typedef {object} Comparison
 * @property {Run} before
 * @property {Run} after
 * @property {string[]} notes
 * @property {Measure[]} overall
 * @property {Measure[]} breakdown
 * @property {Measure[]} [devices]
 * @property {Measure[]} [kernels]
 * @property {FindingPair[]} [findings]
 * @property {Callpath[]} callpaths
 * @property {Metric[]} metrics
 *
 * @typedef {{before: number, after: number}} Divisors What each run's sums are divided by.
 */

/** Sums of doubles that are equal on paper may differ by this much. */
const ROUNDING = 1e-12;

/**
 * @param {number} before
 * @param {number} after
 */
export function changeOf(before, after) {
    return Math.abs(after - before) > ROUNDING * before ? after - before : 0;
}

/** @param {number} change */
export function signOf(change) {
    return change < 0 ? '−' : change > 0 ? '+' : '';
}

/**
 * The texts of four cells: before, after, the change, and that relative to before.
 * @param {number} before
 * @param {number} after
 * @param {string} unit
 */
export function changeTexts(before, after, unit) {
    const change = changeOf(before, after);
    const relative = !before || !change ? '' : after >= 10 * before ? `${formatInteger(after / before)}×`
        : `${signOf(change)}${(100 * Math.abs(change) / before).toFixed(1)}%`;
    return [formatValue(before, unit), formatValue(after, unit), signOf(change) + formatValue(Math.abs(change), unit),
        relative];
}

/**
 * Blue to the left for less, orange to the right for more: side and length say it too, for any colour vision.
 * @param {number} fraction From -1 to 1.
 */
export function changeBar(fraction) {
    const size = Math.min(1, Math.abs(fraction) || 0);
    const style = `width: ${50 * size}%; opacity: ${0.45 + 0.55 * size}`;
    return element('span', {class: 'change-bar'}, size > 0 &&
        element('span', {class: fraction < 0 ? 'less' : 'more', style}));
}
