/* The study's figures, with a column for each run. */
import {table} from '../shell/controls.js';
import {element} from '../shell/dom.js';
import {formatInteger, formatPercent, formatPlural, formatTime} from '../shell/format.js';
import {shortName, siteName} from '../shell/names.js';
import {lineKey, sizesOf} from './chart.js';

/** @typedef {import('./view.js').Study} Study */

/** @param {number | null} factor */
function factorCell(factor) {
    return factor === null ? '–' : element('span',
        {class: `grade ${factor >= 0.8 ? 'good' : factor >= 0.6 ? 'fair' : 'bad'}`}, formatPercent(factor));
}

/** @param {Study} study */
export function efficiencyTable(study) {
    const {runs, factors, scaling} = study, {title, sizes} = sizesOf(study);
    return table([title, ...sizes.map(formatInteger)], [
        ...runs.some((run, index) => sizes[index] !== run.ranks) ?
            [['Ranks', ...runs.map(run => formatInteger(run.ranks))]] : [],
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
export function limitTable(study, limits, lines) {
    const {unit, sizes} = sizesOf(study);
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
    return table(['Call path', 'Its time', 'Loss', ...sizes.map(size => formatPlural(size, unit))], rows, 2);
}

/** @param {Study} study */
export function runTable({runs, worthwhile_devices: countsDevices}) {
    const hasDevices = runs.some(run => run.devices);
    return table(['Run', ...hasDevices ? ['Devices'] : [], 'Cores', 'Ranks', 'Nodes',
        countsDevices ? 'Kernels on all devices' : 'Computation of all threads'], runs.map(run =>
        [element('code', {}, run.name),
            ...[...hasDevices ? [run.devices ?? 0] : [], run.cores, run.ranks, run.nodes].map(formatInteger),
            formatTime(run.computation)]));
}
