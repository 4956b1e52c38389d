/* What the view draws: a selection's values by slice, as a whole, in parts, and by location. */
import {peersOf} from '../model/locations.js';
import {pathTo} from '../model/trees.js';
import {locationName, shortName, siteName} from '../shell/names.js';

/**
 * @typedef {import('../model/model.js').Selection} Selection
 * @typedef {ReturnType<Slices['chosen']>} Chosen
 *
 * @typedef {object} Part
 * @property {string} name
 * @property {Float64Array} values By slice.
 * @property {string} [colour] A variable of the theme, for a part whose kind has one.
 * @property {Partial<Selection>} [selection] What a click on it selects; the rest has none.
 */

const MOST_PARTS = 6;

/**
 * @param {Float64Array} values
 * @param {Chosen} [chosen]
 */
export function total(values, chosen) {
    return values.subarray(chosen?.first, chosen?.end).reduce((sum, value) => sum + value, 0);
}

/** @param {Float64Array} values */
export function largest(values) {
    return values.reduce((most, value) => Math.max(most, value), 0);
}

/**
 * A selection by slice, over all locations.
 * @param {Slices} slices
 * @param {Selection} selection
 */
export function course(slices, {metric, metricInclusive, callpath, callpathInclusive}) {
    const sums = new Float64Array(slices.count);
    slices.byCallpath(metric, metricInclusive, slices.model.callpathParts(callpath, callpathInclusive)).values
        .forEach((value, index) => { sums[index % slices.count] += value; });
    return sums;
}

/**
 * Every metric's course at the selected call path, without its child metrics.
 * @param {Slices} slices
 * @param {Selection} selection
 */
export function ownCourses(slices, selection) {
    return slices.model.metrics.map(({own}, metric) =>
        own ? course(slices, {...selection, metric, metricInclusive: false}) : new Float64Array(slices.count));
}

/**
 * The largest parts, and the rest of the whole as one more.
 * @param {Float64Array} whole
 * @param {number[]} candidates
 * @param {(candidate: number) => number} sizeOf
 * @param {(candidate: number) => Part} partOf
 */
function largestParts(whole, candidates, sizeOf, partOf) {
    const sized = candidates.filter(candidate => sizeOf(candidate) > 0).sort((a, b) => sizeOf(b) - sizeOf(a));
    const parts = sized.slice(0, MOST_PARTS).map(partOf);
    const rest = whole.map((value, slice) =>
        Math.max(0, parts.reduce((left, part) => left - part.values[slice], value)));
    const more = sized.length - MOST_PARTS;
    return more > 0 ? [...parts, {name: `${more} more`, values: rest, colour: '--idle'}] : parts;
}

/**
 * The colour that the other views give this kind of time.
 * @param {Model} model
 * @param {number} metric
 */
function kindColour(model, metric) {
    const kinds = {off_cpu: ['--off-cpu'], comp: ['--computation'], mpi: ['--mpi', '--mpi-wait'],
        omp_time: ['--threads', '--thread-wait'], pthread_time: ['--threads', '--thread-wait'],
        omp_idle_threads: ['--idle'], overhead: ['--overhead'], file_io: ['--files'],
        device_runtime: ['--device-runtime', '--device-wait'], device_kernels: ['--kernels'],
        device_copies: ['--copies'], device_idle_mpi: ['--mpi'], device_idle_host: ['--computation'],
        device_idle_runtime: ['--device-runtime'], device_idle_turns: ['--device-wait'], device_idle: ['--idle']};
    const lineage = pathTo(model.metrics, metric).map(index => model.metrics[index]);
    const colours = Object.entries(kinds).find(([id]) => lineage.some(above => above.id === id))?.[1];
    return colours?.[lineage.some(above => above.waiting) ? colours.length - 1 : 0];
}

/**
 * @param {Model} model
 * @param {Selection} selection
 * @param {Float64Array} whole
 * @param {Float64Array[]} own
 * @returns {Part[]}
 */
export function metricParts(model, selection, whole, own) {
    const partOf = (/** @type {number} */ metric) => {
        const {name, children} = model.metrics[metric];
        const isDivided = children.some(child => model.metrics[child].total);
        return {name: isDivided ? `${name}, rest` : name, values: own[metric], colour: kindColour(model, metric),
            selection: {metric, metricInclusive: !isDivided}};
    };
    return largestParts(whole, model.metricParts(selection.metric, selection.metricInclusive),
        metric => total(own[metric]), partOf);
}

/**
 * @param {Slices} slices
 * @param {Selection} selection
 * @param {Float64Array} whole
 * @returns {Part[]}
 */
export function callpathParts(slices, selection, whole) {
    const model = slices.model, sizes = model.byCallpath(selection.metric, selection.metricInclusive);
    const partOf = (/** @type {number} */ callpath) => {
        const own = {callpath, callpathInclusive: false};
        return {name: `${shortName(model.callpaths[callpath].name)} ${siteName(model.callpaths[callpath])}`.trim(),
            values: course(slices, {...selection, ...own}), selection: own};
    };
    return largestParts(whole, model.callpathParts(selection.callpath, selection.callpathInclusive),
        callpath => sizes[callpath], partOf);
}

/**
 * A selection by location and slice. In a large run a call path's rows are groups of locations.
 * @param {Slices} slices
 * @param {Selection} selection
 */
export function locationGrid(slices, {metric, metricInclusive, callpath, callpathInclusive}) {
    const model = slices.model, callpaths = model.callpathParts(callpath, callpathInclusive);
    const isWhole = callpaths.length === model.callpaths.length && !model.isNarrowed;
    const grid = isWhole ? slices.byLocation(metric, metricInclusive) :
        slices.byCallpath(metric, metricInclusive, callpaths);
    const perRow = isWhole ? 1 : slices.groupSize;
    const rowAt = (/** @type {number} */ row) => grid.values.subarray(row * slices.count, (row + 1) * slices.count);
    /** The first location of each row. */
    const firsts = perRow > 1 ? Array.from({length: slices.groupCount}, (_, group) => group * perRow) :
        peersOf(model, metric, location => rowAt(location).some(value => value !== 0));
    const values = new Float64Array(firsts.length * slices.count);
    firsts.forEach((location, row) => values.set(rowAt(location / perRow), row * slices.count));
    return {
        ...grid, values, perRow, firsts,
        rows: firsts.length,
        /**
         * The locations of the rows from `first` up to `end`.
         * @param {number} first
         * @param {number} end
         */
        name(first, end) {
            const last = end > first ? Math.min(firsts[end - 1] + perRow, model.locations.length) - 1 : -1;
            return locationName(model, firsts[first]) +
                (last > firsts[first] ? ` to ${locationName(model, last)}` : '');
        },
    };
}
