/* The processes' memory: the peaks, and the course over time of a few. */
import {card, table} from '../shell/controls.js';
import {element} from '../shell/dom.js';
import {formatBytes, formatPlural, formatTime} from '../shell/format.js';

/** @typedef {import('../model/fields.js').Process} Process */

const COLOURS = ['--mpi-wait', '--computation', '--threads', '--thread-wait', '--mpi'];

/**
 * The highest ones, the median and the lowest.
 * @param {Process[]} sorted
 * @returns {[Process, string][]}
 */
function chooseProcesses(sorted) {
    if (sorted.length <= COLOURS.length)
        return sorted.map(process => [process, '']);
    return [[sorted[0], ' (highest)'], [sorted[1], ''], [sorted[sorted.length >> 1], ' (median)'],
        [sorted[sorted.length - 1], ' (lowest)']];
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
    return node;
}

/**
 * @param {Process[]} processes
 * @param {number} top
 * @param {number} duration
 */
function memoryChart(processes, top, duration) {
    const plot = shape('svg', {viewBox: '0 0 1 1', preserveAspectRatio: 'none', role: 'img',
        'aria-label': 'Resident memory over time'});
    processes.forEach(({memory_course: course}, index) => {
        const width = (course?.interval ?? 0) / duration;
        const points = course?.bytes.map((bytes, bin) =>
            `${bin * width},${1 - bytes / top} ${Math.min((bin + 1) * width, 1)},${1 - bytes / top}`);
        const line = shape('polyline', {points: points?.join(' ') ?? ''});
        line.style.stroke = `var(${COLOURS[index]})`;
        plot.prepend(line);
    });
    const axis = (/** @type {string} */ name, /** @type {string[]} */ ...labels) =>
        element('div', {class: name}, ...labels.map(label => element('span', {}, label)));
    return element('div', {class: 'chart'}, axis('bytes', formatBytes(top), '0'), plot,
        axis('times', '0', formatTime(duration)));
}

/** @param {Model} model */
export function memoryCard({fields: {processes = [], run}}) {
    const peak = (/** @type {Process} */ process) => process.peak_memory ?? 0;
    const sorted = processes.filter(peak).sort((a, b) => peak(b) - peak(a));
    if (!sorted.length)
        return null;
    const chosen = chooseProcesses(sorted), hasCourse = chosen.some(([process]) => process.memory_course);
    const rows = chosen.map(([process, note], index) => [
        element('span', {}, hasCourse && element('i', {style: `background: var(${COLOURS[index]})`}),
            `Rank ${process.rank}${note}`),
        formatBytes(peak(process))]);
    const sum = formatBytes(sorted.reduce((total, process) => total + peak(process), 0));
    const root = card('Memory',
        hasCourse && run?.duration ? memoryChart(chosen.map(pair => pair[0]), peak(sorted[0]), run.duration) : null,
        table(['Process', 'Peak'], rows),
        element('p', {class: 'note'}, 'Resident memory over the whole run, with the recorder’s few MB.',
            sorted.length > 1 && ` The peaks of ${formatPlural(sorted.length, 'rank')} add up to ${sum}.`));
    root.id = 'memory';
    return root;
}
