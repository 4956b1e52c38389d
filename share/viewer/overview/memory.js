/* The processes' memory: the peaks, and the course over time of a few. */
import {axisTicks, pointerPosition} from '../shell/canvas.js';
import {card, table} from '../shell/controls.js';
import {element, shape} from '../shell/dom.js';
import {formatBytes, formatPlural, formatTime} from '../shell/format.js';
import {attachTooltip} from '../shell/tooltip.js';

/** @typedef {import('../model/fields.js').Process} Process */

const COLOURS = ['--mpi-wait', '--computation', '--threads', '--thread-wait', '--mpi'];

/** @param {Process} process */
function peak(process) {
    return process.peak_memory ?? 0;
}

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
 * @param {Process[]} processes The highest first.
 * @param {number} duration
 */
function memoryChart(processes, duration) {
    const top = 1.05 * peak(processes[0]), levels = axisTicks(0, top, 5);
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
    plot.prepend(...levels.map(bytes => shape('path', {d: `M0,${1 - bytes / top}H1`})));
    const chart = element('div', {class: 'chart'}, plot,
        ...levels.map(bytes => element('span', {class: 'bytes', style: `bottom: ${100 * bytes / top}%`},
            bytes ? formatBytes(bytes) : '0')),
        ...axisTicks(0, 0.95 * duration, 4).map(time =>
            element('span', {class: 'time', style: `left: ${100 * time / duration}%`}, formatTime(time))));
    attachTooltip(chart, event => {
        const time = duration * pointerPosition(chart, event).x / chart.clientWidth;
        return time < 0 ? null : [`At ${formatTime(time)}`, ...processes.map(({rank, memory_course: course}) => {
            const bytes = course?.bytes[Math.floor(time / course.interval)];
            return `Rank ${rank}: ${bytes ? formatBytes(bytes) : 'no reading'}`;
        })];
    });
    return chart;
}

/**
 * Memory runs out on one node, so the sum over all of them says little.
 * @param {Model} model
 * @param {Process[]} processes
 */
function describeFullestNode({locations}, processes) {
    const nodeOf = new Map(locations.map(({rank, node}) => [rank, node]));
    /** @type {Map<string | undefined, {bytes: number, ranks: number}>} */
    const sums = new Map();
    for (const process of processes) {
        const node = nodeOf.get(process.rank), {bytes = 0, ranks = 0} = sums.get(node) ?? {};
        sums.set(node, {bytes: bytes + peak(process), ranks: ranks + 1});
    }
    const [node, {bytes, ranks}] = [...sums].sort((a, b) => b[1].bytes - a[1].bytes)[0];
    return ranks > 1 && ` The peaks of the ${formatPlural(ranks, 'rank')} on ${node} add up to ${formatBytes(bytes)}` +
        (sums.size > 1 ? ', the most of any node.' : '.');
}

/** @param {Model} model */
export function memoryCard(model) {
    const {processes = [], run} = model.fields, sorted = processes.filter(peak).sort((a, b) => peak(b) - peak(a));
    if (!sorted.length)
        return null;
    const chosen = chooseProcesses(sorted), hasCourse = chosen.some(([process]) => process.memory_course);
    const rows = chosen.map(([process, note], index) => [
        element('span', {}, hasCourse && element('i', {style: `background: var(${COLOURS[index]})`}),
            `Rank ${process.rank}${note}`),
        formatBytes(peak(process))]);
    const root = card('Memory',
        hasCourse && run?.duration ? memoryChart(chosen.map(pair => pair[0]), run.duration) : null,
        table(['Process', 'Peak'], rows),
        element('p', {class: 'note'}, 'Resident memory over the whole run, with the recorder’s few MB.',
            describeFullestNode(model, sorted)));
    root.id = 'memory';
    return root;
}
