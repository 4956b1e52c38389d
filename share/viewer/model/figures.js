/*
 * The figures that link to the Cube, and which of its values each one sums up. A figure is named by its kind and its
 * indices, as in "finding-2" or "file-0-3".
 */
import {shortName} from '../shell/names.js';
import {pathTo, subtree} from './trees.js';

/**
 * @typedef {(metric: number, callpath: number) => boolean} Counts Whether a metric's own value there is included.
 *
 * @typedef {object} Figure
 * @property {string} name
 * @property {number} time
 * @property {string} metric
 * @property {number} callpath -1 if it has no place.
 * @property {Counts[]} readings What it may sum up, the likeliest first: cube.json does not say all of that.
 * @property {string} [remark] Why no sum of the cube's values need give the time.
 *
 * @typedef {{of: string[], without?: string[], waiting?: boolean, remark?: string}} Metrics
 */

const THREADING = ['omp_time', 'pthread_time'], MPI_FILES = ['mpi_io', 'mpi_mgmt_file'];
const COMPUTING = {of: ['comp'], without: ['off_cpu']};
const AWAKE = {of: ['off_cpu'], without: ['sleep'], remark: 'They hold all time off the CPU that is not sleep.'};
/**
 * As in analyzer/findings/breakdown.c. The other parts are whole metrics.
 * @type {Record<string, Metrics>}
 */
const PARTS = {
    'Computation': COMPUTING,
    'Off the CPU (asleep)': {of: ['sleep']},
    'Off the CPU (no core free)': AWAKE,
    'Off the CPU (other)': AWAKE,
    'File access through MPI': {of: MPI_FILES, waiting: false},
    'Waiting for a device': {of: ['device_runtime'], waiting: true},
    'GPU runtime, not waiting': {of: ['device_runtime'], waiting: false},
    'MPI, waiting for other ranks': {of: ['mpi'], waiting: true},
    'MPI, not waiting': {of: ['mpi'], without: MPI_FILES, waiting: false},
    'Waiting for other threads': {of: THREADING, waiting: true},
    'Thread runtime, not waiting': {of: THREADING, waiting: false},
};
const CALLS = {of: ['mpi', 'file_io'], waiting: false}, IDLING = 'delay_ompidle_aggregate';
/**
 * What a finding counts if that is not just its metric, by its metric or else by its remedy.
 * @type {Map<string, Metrics[]>}
 */
const FINDINGS = new Map(Object.entries({
    delay: [{of: ['delay'], without: [IDLING]}, {of: ['delay'], without: [IDLING, 'delay_pthread']},
        {of: ['delay'], without: [IDLING, 'delay_device']},
        {of: ['delay'], without: [IDLING, 'delay_pthread', 'delay_device']}],
    device_kernels: [],
    omp_management: [{of: ['omp_time'], waiting: false}, {of: ['omp_management', 'omp_ibarrier'], waiting: false}],
    speed_up: [COMPUTING], network: [CALLS], fewer_calls: [CALLS], io: [CALLS],
}));

/**
 * Times agree if they differ by less than their three digits show.
 * @param {number} a
 * @param {number} b
 */
function agree(a, b) {
    return Math.abs(a - b) <= 1e-4 * Math.abs(b);
}

/**
 * The values of these metrics at these call paths. Below another root, all metrics count.
 * @param {Model} model
 * @param {Metrics} chosen
 * @param {number[]} callpaths
 * @returns {Counts}
 */
function countsOf(model, {of, without = [], waiting}, callpaths) {
    const {metrics} = model, places = new Set(callpaths), [root] = pathTo(metrics, model.metricIndex(of[0]));
    const isCounted = metrics.map((_, metric) => {
        const path = pathTo(metrics, metric), waits = path.some(step => metrics[step].waiting);
        const isBelow = (/** @type {string} */ id) => path.includes(model.metricIndex(id));
        return path[0] !== root || (of.some(isBelow) && !without.some(isBelow) && waits === (waiting ?? waits));
    });
    return (metric, callpath) => isCounted[metric] && places.has(callpath);
}

/**
 * @param {Model} model
 * @param {number} index
 * @returns {Figure | undefined}
 */
function findingFigure(model, index) {
    if (!model.findings[index])
        return undefined;
    const {metric, remedy = '', time, callpath = -1, callpaths = []} = model.findings[index];
    const kinds = FINDINGS.get(metric) ?? FINDINGS.get(remedy) ?? [];
    const places = [callpaths, [callpath], subtree(model.callpaths, callpath)].filter(list => list[0] >= 0);
    const readings = places.flatMap(list => [...kinds, {of: [metric]}].map(kind => countsOf(model, kind, list)));
    return {name: `Finding ${index + 1}`, time, metric, callpath, readings};
}

/**
 * @param {Model} model
 * @param {number} index
 * @returns {Figure | undefined}
 */
function partFigure(model, index) {
    const part = model.fields.breakdown?.[index], outside = new Set(model.fields.working_phase?.outside);
    if (!part)
        return undefined;
    const chosen = PARTS[part.name] ?? {of: [part.metric]}, all = countsOf(model, chosen, [...model.callpaths.keys()]);
    const lastWait = model.metricIndex('mpi_finalize_wait');
    return {name: `“${part.name}”`, time: part.time, metric: chosen.of.length > 1 ? part.metric : chosen.of[0],
        callpath: -1, remark: model.fields.working_phase?.outside ? chosen.remark : 'They include start-up.',
        readings: [(metric, callpath) => all(metric, callpath) && (!outside.has(callpath) || metric === lastWait)]};
}

/**
 * @param {Model} model
 * @param {number} index
 * @returns {Figure | undefined}
 */
function hotspotFigure(model, index) {
    const hotspot = model.fields.hotspots?.[index];
    return hotspot && {name: `Own time of ${shortName(model.callpaths[hotspot.callpath].name)}`, time: hotspot.time,
        metric: 'comp', callpath: hotspot.callpath,
        readings: [countsOf(model, COMPUTING, hotspot.callpaths ?? subtree(model.callpaths, hotspot.callpath))]};
}

/**
 * @param {Model} model
 * @param {number} index
 * @returns {Figure | undefined}
 */
function kernelFigure(model, index) {
    const kernel = model.fields.kernels?.[index];
    return kernel && {name: `Time of ${shortName(model.callpaths[kernel.callpath].name)}`, time: kernel.time,
        metric: 'device_kernels', callpath: kernel.callpath,
        readings: [countsOf(model, {of: ['device_kernels']}, kernel.callpaths)]};
}

/**
 * @param {Model} model
 * @param {number} index
 * @param {number} callpath
 * @returns {Figure | undefined}
 */
function fileFigure(model, index, callpath) {
    const part = model.fields.files?.[index]?.by_callpath?.find(each => each.callpath === callpath);
    return part && {name: 'The file’s time here', time: part.time, metric: 'execution', callpath,
        remark: 'They hold the whole calls, with every file.',
        readings: [[callpath], subtree(model.callpaths, callpath)]
            .map(list => countsOf(model, {of: ['execution']}, list))};
}

/**
 * @param {Model} model
 * @param {number} index
 * @param {number} callpath
 * @returns {Figure | undefined}
 */
function objectFigure(model, index, callpath) {
    const part = model.fields.data?.objects[index]?.callpaths.find(each => each.callpath === callpath);
    return part && {name: 'The object’s time here', time: part.values.reduce((a, b) => a + b, 0), metric: 'comp',
        callpath, remark: 'They hold the computation on all data.',
        readings: [countsOf(model, COMPUTING, [callpath])]};
}

/**
 * The call paths of this name, with all below them.
 * @param {Model} model
 * @param {number} callpath
 */
function withNamesakes({callpaths}, callpath) {
    return callpaths.flatMap(({name}, top) => name === callpaths[callpath].name ? subtree(callpaths, top) : []);
}

/**
 * @param {Model} model
 * @param {number} index
 * @returns {Figure | undefined}
 */
function annotatedFigure(model, index) {
    const region = model.fields.annotated_regions?.[index];
    return region && {name: 'The region’s duration', time: region.duration, metric: 'time', callpath: region.callpath,
        remark: 'They are the sum over all threads, and the duration is the longest time of one.',
        readings: [countsOf(model, {of: ['time']}, withNamesakes(model, region.callpath))]};
}

/**
 * @param {Model} model
 * @param {number} index
 * @returns {Figure | undefined}
 */
function parallelFigure(model, index) {
    const regions = model.fields.parallel_regions ?? [], {callpath, work} = regions[index] ?? {};
    if (callpath === undefined)
        return undefined;
    const tops = new Set(regions.map(region => region.callpath)), withoutNested = subtree(model.callpaths, callpath)
        .filter(part => model.pathTo(part).filter(step => tops.has(step)).pop() === callpath);
    return {name: 'The region’s work', time: work, metric: 'comp', callpath,
        readings: [countsOf(model, {of: ['comp', 'file_io']}, withoutNested)]};
}

const KINDS = new Map(Object.entries({finding: findingFigure, part: partFigure, hotspot: hotspotFigure,
    kernel: kernelFigure, annotated: annotatedFigure, parallel: parallelFigure, file: fileFigure,
    object: objectFigure}));

/**
 * A figure with the model that has only its values. `total` is their sum, and `top` the metric that has them all.
 * @param {Model} model
 * @param {string} id
 */
export function findFigure(model, id) {
    const [kind, first, second] = id.split('-'), figure = KINDS.get(kind)?.(model, +first, +second);
    if (!figure?.readings.length || model.metricIndex(figure.metric) < 0)
        return null;
    const named = pathTo(model.metrics, model.metricIndex(figure.metric));
    const sum = (/** @type {Counts} */ counts) => {
        const narrowed = model.narrowed(counts), totals = narrowed.metrics.map(metric => metric.total);
        const total = totals[named[0]], top = named.filter(metric => agree(totals[metric], total)).pop() ?? named[0];
        return {...figure, narrowed, total, top, isExact: agree(total, figure.time)};
    };
    const likeliest = sum(figure.readings[0]);
    return figure.readings.slice(1).reduce((best, counts) =>
        best.isExact ? best : [sum(counts)].find(other => other.isExact) ?? best, likeliest);
}

/**
 * The selection whose value is the figure. The Cube is narrowed only if no selection of the whole has that value.
 * @param {Model} model
 * @param {string} id
 * @returns {Partial<State>}
 */
export function selectFigure(model, id) {
    const figure = findFigure(model, id);
    if (!figure)
        return {};
    const {narrowed, total, top: metric, isExact} = figure;
    const holds = (/** @type {Model} */ whole, /** @type {import('./model.js').Selection} */ selection) => {
        const values = whole.byCallpath(metric, selection.metricInclusive);
        return agree(whole.callpathParts(selection.callpath, selection.callpathInclusive)
            .reduce((sum, callpath) => sum + values[callpath], 0), total);
    };
    const selections = (/** @type {number} */ callpath) => [true, false].flatMap(metricInclusive =>
        [true, false].map(callpathInclusive => ({metric, metricInclusive, callpath, callpathInclusive})));
    const plain = isExact && selections(figure.callpath).find(selection => holds(model, selection));
    const [here] = selections(figure.callpath), [everywhere] = selections(-1);
    return plain || {...holds(narrowed, here) ? here : everywhere, figure: id};
}
