/* The study's figures, with a column for each run. */
import {table} from '../shell/controls.js';
import {element} from '../shell/dom.js';
import {formatInteger, formatPercent, formatPlural, formatTime} from '../shell/format.js';
import {shortName, siteName} from '../shell/names.js';
import {lineKey} from './chart.js';

/** @typedef {import('./view.js').Study} Study */

/** @param {number | null} factor */
function factorCell(factor) {
    return factor === null ? '–' : element('span',
        {class: `grade ${factor >= 0.8 ? 'good' : factor >= 0.6 ? 'fair' : 'bad'}`}, formatPercent(factor));
}

/** @param {Study} study */
export function efficiencyTable({runs, factors, scaling}) {
    return table(['Cores', ...runs.map(run => formatInteger(run.cores))], [
        ...runs.some(run => run.cores > run.ranks) ? [['Ranks', ...runs.map(run => formatInteger(run.ranks))]] : [],
        ['Time without start-up and shutdown', ...runs.map(run => formatTime(run.duration))],
        [scaling === 'weak' ? 'Scaled speed-up' : 'Speed-up',
            ...runs.map(run => (run.scaled_speedup ?? run.speedup).toFixed(2))],
        ...factors.map(({name, depth, values}) =>
            [element('span', {style: `padding-left: ${16 * depth}px`}, name), ...values.map(factorCell)])]);
}

/**
 * @param {Study} study
 * @param {import('./view.js').Limit[]} limits
 * @param {import('./chart.js').Line[]} lines Of the first few.
 */
export function limitTable({runs}, limits, lines) {
    const rows = limits.map((limit, index) => {
        const names = limit.path.map(shortName), callers = names.slice(0, -1);
        const caller = callers.length ? `in ${callers.length > 2 ? '… › ' : ''}${callers.slice(-2).join(' › ')}` : '';
        return [
            element('div', {class: 'callpath', title: limit.path.join(' › ')}, lines[index] && lineKey(lines[index]),
                element('b', {}, names[names.length - 1]),
                element('p', {class: 'note'}, [caller, siteName(limit)].filter(text => text).join(', '))),
            element('div', {}, limit.growth, element('p', {class: 'note'}, limit.cause)),
            element('b', {}, formatTime(limit.loss)), ...limit.times.map(formatTime)];
    });
    return table(['Call path', 'Its time', 'Loss', ...runs.map(run => formatPlural(run.cores, 'core'))], rows, 2);
}

/** @param {Study} study */
export function runTable({runs}) {
    return table(['Run', 'Cores', 'Ranks', 'Nodes', 'Computation of all threads'], runs.map(run =>
        [element('code', {}, run.name), ...[run.cores, run.ranks, run.nodes].map(formatInteger),
            formatTime(run.computation)]));
}
