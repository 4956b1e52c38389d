/* Runs of several sizes: the page of patan --scaling. */
import {card} from '../shell/controls.js';
import {element, fill, prose} from '../shell/dom.js';
import {formatPercent, formatPlural, formatTime} from '../shell/format.js';
import {shortName} from '../shell/names.js';
import {createChart, doublingAxis, linearAxis, lineKey, sizesOf} from './chart.js';
import {efficiencyTable, limitTable, runTable} from './tables.js';

/**
 * docs/reference/scaling.md has the fields; `factors` is the page's alone.
 * @typedef {{name: string, cores: number, ranks: number, nodes: number, duration: number, computation: number,
 *     devices?: number, speedup: number, scaled_speedup?: number, warnings?: string[]}} Run
 * @typedef {{path: string[], file?: string, line?: number, times: number[], loss: number, cause?: string,
 *     growth: string}} Limit
 * @typedef {{scaling: string, assumption: string, verdict: string, notes: string[], runs: Run[], loss: number,
 *     worthwhile_cores: number, worthwhile_devices?: number, critical_path: boolean, callpaths: Limit[],
 *     waiting: Limit[], factors: {key: string, name: string, depth: number, values: (number | null)[]}[]}} Study
 * @typedef {import('./chart.js').Line} Line
 */

const LIMIT_COLOURS = ['--mpi-wait', '--computation', '--threads', '--thread-wait', '--mpi'];

/** @type {Record<string, string>} */
const FACTOR_COLOURS = {global: '--text', load_balance: '--mpi-wait', serialisation: '--thread-wait',
    transfer: '--mpi', communication: '--mpi', orchestration: '--device-wait',
    computational_scalability: '--computation'};

/**
 * @param {Study} study
 * @returns {Line[]}
 */
function speedupLines(study) {
    const {runs} = study, {sizes} = sizesOf(study);
    return [{name: 'Measured', colour: '--accent', values: runs.map(run => run.scaled_speedup ?? run.speedup)},
        {name: 'Perfect', colour: '--muted', values: sizes.map(size => size / sizes[0]), isDashed: true}];
}

/**
 * The global efficiency, and the factors whose product it is.
 * @param {Study} study
 * @returns {Line[]}
 */
function factorLines({factors}) {
    const isSplit = factors.some(({key, values}) => key === 'transfer' && !values.includes(null));
    const leftOut = isSplit ? ['communication'] : ['serialisation', 'transfer'];
    return factors.filter(({key}) => FACTOR_COLOURS[key] && !leftOut.includes(key))
        .map(({key, name, values}) => ({name, values, colour: FACTOR_COLOURS[key]}));
}

/** @param {Study} study */
function limitLines({callpaths, runs}) {
    return callpaths.slice(0, LIMIT_COLOURS.length).map(({path, times}, index) =>
        ({name: path.slice(-2).map(shortName).join(' › '), colour: LIMIT_COLOURS[index],
            values: times.map((time, run) => time / runs[run].duration)}));
}

/** @param {Study} study */
function lossSentence(study) {
    const {runs, loss, callpaths} = study, {unit, sizes} = sizesOf(study), most = sizes[sizes.length - 1];
    return `On ${formatPlural(most, unit)} the run takes ${formatTime(runs[sizes.indexOf(most)].duration)}, which is ` +
        `${formatTime(Math.abs(loss))} ${loss < 0 ? 'less' : 'more'} than with perfect scaling.` +
        (callpaths.length ? '' : ' No single call path loses 1% of that run.');
}

/**
 * @param {HTMLElement} root
 * @param {Study} study
 * @returns {Draw}
 */
function mountStudy(root, study) {
    /** @type {(() => void)[]} */
    const drawings = [];
    /** @type {(id: string, title: string, lines: Line[], axis: import('./chart.js').Axis) => HTMLElement} */
    const chart = (id, title, lines, axis) => {
        const {root: plot, draw} = createChart(title, study, lines, axis);
        drawings.push(draw);
        return element('div', {id}, plot, element('div', {class: 'legend'},
            ...lines.map(line => element('span', {}, lineKey(line), line.name))));
    };
    const figures = (/** @type {string} */ id, /** @type {Child} */ content) =>
        element('div', {id, class: 'figures'}, content);
    const note = (/** @type {Child} */ text) => element('p', {class: 'note'}, text);
    const {runs, callpaths, waiting} = study, lines = limitLines(study), {unit, sizes, worthwhile} = sizesOf(study);
    const speedup = study.scaling === 'weak' ? 'Scaled speed-up' : 'Speed-up';
    const warnings = runs.flatMap(run => (run.warnings ?? []).map(text => `${run.name}: ${text}`));
    const times = study.critical_path ? 'Time on the critical path' : 'Mean time of a thread';
    fill(root, element('div', {class: 'sheet'},
        element('section', {class: 'card'}, element('p', {id: 'verdict'}, study.verdict),
            element('p', {id: 'assumption', class: 'muted'}, ...prose(study.assumption)),
            ...[...study.notes, ...warnings].map(text => element('p', {class: 'remark'}, ...prose(text)))),
        element('div', {class: 'pair'},
            card(speedup, chart('speedup-chart', speedup, speedupLines(study), doublingAxis(value => value.toFixed(2))),
                note(worthwhile < sizes[sizes.length - 1] && `Shaded: more ${unit}s are mostly wasted.`)),
            card('Efficiency', chart('factor-chart', 'Efficiency', factorLines(study), linearAxis(formatPercent)))),
        card('The factors', figures('factors', efficiencyTable(study)),
            note('A factor is the product of those indented below it. Computational scalability compares the ' +
                `${unit === 'device' ? 'time in kernels' : 'computation'} with the first run’s.`)),
        card('Call paths that stop the scaling', element('p', {id: 'loss'}, lossSentence(study)),
            lines.length > 0 && element('div', {}, note('Their shares of each run'),
                chart('limit-chart', 'Their shares of each run', lines, linearAxis(formatPercent)),
                figures('limits', limitTable(study, callpaths, lines)),
                note(`${times}, without callees. The loss is what the largest run has beyond perfect scaling.`))),
        waiting.length > 0 && card('Where threads wait as a result', figures('waits', limitTable(study, waiting, [])),
            note('Mean waiting time of a thread.')),
        card('The runs', figures('runs', runTable(study)))));
    return () => drawings.forEach(draw => draw());
}

/** @type {View} */
export const view = {
    id: 'scaling',
    title: 'Scaling',
    isOffered: model => Boolean(model.fields.scaling),
    mount: (root, model) => mountStudy(root, model.fields.scaling),
};
