/* Where the time went, and the efficiencies. */
import {NOTABLE_RATIO, nodeMeans} from '../cube/system_pane.js';
import {peersOf} from '../model/locations.js';
import {card, table} from '../shell/controls.js';
import {element} from '../shell/dom.js';
import {formatPercent, formatTime} from '../shell/format.js';
import {finalSilence, scopeName} from '../shell/names.js';
import {attachTooltip} from '../shell/tooltip.js';
import {navigate, openFigure} from './findings.js';

/** @type {Record<string, string>} */
const COLOURS = {comp: 'computation', off_cpu: 'off-cpu', mpi: 'mpi', omp_idle_threads: 'idle', overhead: 'overhead',
    file_io: 'files', mpi_io: 'files', device_runtime: 'device-runtime'};
/** @type {Record<string, string>} */
const WAIT_COLOURS = {mpi: 'mpi-wait', device_runtime: 'device-wait'};

const FACTORS = /** @type {const} */ ([
    ['parallel', 'Parallel efficiency', 'The share of all time that is computation or file calls'],
    ['load_balance', 'Load balance', 'Mean computation over the largest'],
    ['communication', 'Communication', 'The largest computation over the duration'],
]);
const MPI_FACTORS = /** @type {const} */ ([
    ['parallel', 'MPI efficiency', 'The share of the ranks’ time outside MPI'],
    ['load_balance', 'Load balance', 'Mean time outside MPI over the largest'],
    ['communication', 'Communication', 'The largest such time over the duration'],
]);
const DEVICE_FACTORS = /** @type {const} */ ([
    ['parallel', 'Device efficiency', 'The share of the devices’ time in kernels'],
    ['load_balance', 'Load balance', 'Mean time in kernels over the largest'],
    ['communication', 'Kernels, not copies', 'The largest over the same with copies'],
    ['orchestration', 'Kept busy', 'The busiest device’s share of the run'],
]);

/** @param {{name: string, metric: string}} part */
function partColour({name, metric}) {
    const isWaiting = /waiting for/i.test(name);
    return `var(--${isWaiting ? WAIT_COLOURS[metric] ?? 'thread-wait' : COLOURS[metric] ?? 'threads'})`;
}

/** @param {Model} model */
export function breakdownCard(model) {
    const {breakdown = [], working_phase: phase} = model.fields, parts = breakdown.filter(part => part.time > 0);
    if (!parts.length || !phase)
        return null;
    const outside = (model.metrics[model.metricIndex('time')]?.total ?? 0) - phase.time;
    const silence = finalSilence(model);
    const bar = parts.filter(part => part.time > phase.time / 1000).map(part => {
        const segment = element('span',
            {style: `flex-grow: ${1000 * part.time / phase.time}; background: ${partColour(part)}`});
        attachTooltip(segment, () =>
            [part.name, `${formatTime(part.time)} (${formatPercent(part.time / phase.time)})`]);
        return segment;
    });
    const entries = parts.map(part => element('button',
        {class: 'part', onclick: () => openFigure(model, `part-${breakdown.indexOf(part)}`)},
        element('span', {class: 'swatch', style: `background: ${partColour(part)}`}),
        element('span', {}, part.name,
            part.uncertainty !== undefined && ` (estimate, ±${formatPercent(part.uncertainty / phase.time)})`),
        element('b', {}, formatPercent(part.time / phase.time)),
        element('span', {class: 'muted'}, formatTime(part.time))));
    return card('Where the time went', element('div', {class: 'stack'}, ...bar),
        element('div', {id: 'breakdown'}, ...entries),
        element('p', {class: 'note'}, `${formatTime(phase.time)} over all ${model.hasThreads ? 'threads' : 'ranks'}`,
            outside > 5e-10 ? `, apart from ${formatTime(outside)} of start-up and shutdown.` : '.',
            silence > 0 && ` These figures are those of ${scopeName(model)}: no call returned in the last ` +
                `${formatTime(silence)}.`));
}

/** @param {number} factor */
function wholePercent(factor) {
    return `${(100 * factor).toFixed(0)}%`;
}

/** @param {Model} model */
function slowestNode(model) {
    const selection = {metric: model.metricIndex('comp'), metricInclusive: true, callpath: -1, callpathInclusive: true};
    if (selection.metric < 0)
        return null;
    const {values} = model.byLocation(selection);
    const [most] = nodeMeans(model, values, peersOf(model, selection.metric, location => values[location] > 0));
    const onclick = () => navigate(model, 'comp', {options: {system: String(most.node)}});
    if (most?.ratio < NOTABLE_RATIO)
        return element('p', {class: 'note', id: 'slowest-node'}, 'No node computes noticeably longer than the mean.');
    return most?.mean > 0 && element('p', {class: 'note', id: 'slowest-node'}, 'The slowest node is ',
        element('button', {class: 'link', onclick}, most.name),
        `: its ${model.hasThreads ? 'threads' : 'ranks'} compute for ${formatTime(most.mean)} on average, `,
        `${most.ratio.toFixed(2)} × the mean of all.`);
}

/**
 * The first factor as the product of the others.
 * @template {string} Key
 * @param {string} id
 * @param {readonly (readonly [Key, string, string])[]} factors
 * @param {Record<Key, number>} values
 */
function equation(id, factors, values) {
    return element('div', {id, class: 'factors'}, ...factors.flatMap(([key, name, meaning], index) => {
        const factor = values[key], grade = factor >= 0.8 ? 'good' : factor >= 0.6 ? 'fair' : 'bad';
        return [index > 0 && element('span', {class: 'sign'}, index > 1 ? '×' : '='),
            element('div', {class: `factor ${grade}`}, element('b', {}, wholePercent(factor)),
                element('div', {class: 'meter'}, element('span', {style: `width: ${100 * factor}%`})),
                element('div', {}, name), element('p', {class: 'note'}, meaning))];
    }));
}

/** @param {Model} model */
export function efficiencyCard(model) {
    const {efficiency, device_efficiency: ofDevices, working_phase: phase} = model.fields;
    // A thread that waits for its device has not lost that time, so only what MPI costs is held against the host.
    if (ofDevices) {
        return card('Efficiency', equation('device-efficiency', DEVICE_FACTORS, ofDevices),
            efficiency?.mpi && equation('mpi-efficiency', MPI_FACTORS, efficiency.mpi));
    }
    if (!efficiency || model.shownLocations.length < 2)
        return null;
    const level = (/** @type {string} */ name, /** @type {import('../model/fields.js').Factors} */ factors) =>
        [name, ...FACTORS.map(([key]) => wholePercent(factors[key]))];
    const {running = 1} = efficiency, {comp = 0, file_io: files = 0} = phase?.totals ?? {};
    return card('Efficiency',
        running < 0.995 && element('p', {id: 'running'},
            element('b', {}, `Efficiency ${wholePercent(efficiency.parallel * running)}`),
            ` = parallel efficiency ${wholePercent(efficiency.parallel)} `, element('span', {},
                `× running on a CPU${files > comp / 200 ? ' outside file calls' : ''} ${wholePercent(running)}`)),
        equation('efficiency', FACTORS, efficiency),
        efficiency.transfer !== undefined && element('p', {class: 'note', id: 'communication-split'},
            `Communication = serialisation ${wholePercent(efficiency.serialisation ?? 1)} (waiting in turn) × `,
            `transfer ${wholePercent(efficiency.transfer)} (what an ideal network would leave).`),
        efficiency.mpi && efficiency.openmp && table(['', 'Parallel', 'Load balance', 'Communication'],
            [level('MPI', efficiency.mpi), level('Threads', efficiency.openmp)]),
        slowestNode(model));
}
