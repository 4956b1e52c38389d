/* Three linked trees: the selection in each decides what the next one distributes. */
import {findFigure} from '../model/figures.js';
import {peersOf} from '../model/locations.js';
import {severityLegend} from '../shell/colour.js';
import {createSwitch} from '../shell/controls.js';
import {element, fill} from '../shell/dom.js';
import {formatTime, formatValue} from '../shell/format.js';
import {getState, setOption, setState} from '../shell/state.js';
import {createCallPane, selectedCalls} from './call_pane.js';
import {createExplanation, createSource} from './details.js';
import {createHeatMap} from './heat_map.js';
import {createMetricPane, selectedMetric} from './metric_pane.js';
import {createSystemPane} from './system_pane.js';

/** @typedef {ReturnType<typeof distribute>} Distribution */

const MIN_COLOUR_SPAN = 0.25;
const KEYS = [['↑ ↓', 'move'], ['← →', 'collapse, expand'], ['*', 'expand all'], ['h', 'hottest'], ['/', 'search']];

/**
 * The selection by location. Its colours span the values, but not so closely that a few percent look dramatic.
 * @param {Model} model
 * @param {State} state
 */
function distribute(model, state) {
    const {name, unit} = selectedMetric(model, state), calls = selectedCalls(model, state), {values} = calls;
    const peers = peersOf(model, state.metric, location => values[location] !== 0);
    const low = peers.reduce((least, location) => Math.min(least, values[location]), values[peers[0]] ?? 0);
    const high = peers.reduce((most, location) => Math.max(most, values[location]), low);
    const isElsewhere = model.onDevices.has(state.callpath) && !model.isDeviceTime(state.metric);
    const margin = Math.max(0, MIN_COLOUR_SPAN * high - (high - low)) / 2;
    const floor = low - margin, ceiling = high + margin;
    return {...calls, unit, peers, low, high, floor, ceiling,
        caption: `${formatValue(calls.total, unit)} of ${name} in ${calls.name}`,
        absence: low || high ? '' : `There is no ${name} in ${calls.name}.` +
            (isElsewhere ? ' It runs on a device: select Device time.' : ''),
        severity: (/** @type {number} */ value) => (value - floor) / (ceiling - floor)};
}

/**
 * Says that a view has only a figure's values, and how they bear on it.
 * @param {NonNullable<ReturnType<typeof findFigure>>} figure
 */
export function describeFigure({name, time, total, isExact, remark}) {
    return [element('span', {},
        element('b', {}, `${name}: ${formatTime(time)}. `),
        isExact ? 'Only the patterns and call paths that count for it are shown.' :
            total < time ? `The call paths that are known to count for it have ${formatTime(total)} of that.` :
                `It is worked out from the ${formatTime(total)} that are shown. ${remark ?? ''}`),
    element('button', {onclick: () => setState({figure: ''})}, 'Show all')];
}

/** @type {View} */
export const view = {
    id: 'cube',
    title: 'Cube',
    isOffered: model => model.hasCube && model.metrics.length > 0,
    mount(root, whole) {
        const values = createSwitch('Values', {absolute: 'Absolute', percent: 'Percent'},
            value => setOption('values', value === 'percent' ? value : ''));
        const legend = element('div');
        const toolbar = element('div', {class: 'toolbar'}, values.root, legend,
            element('span', {class: 'hint'}, 'A collapsed node includes all below it; an expanded one does not.'),
            element('span', {class: 'keys'}, ...KEYS.flatMap(([key, action]) => [element('kbd', {}, key), action])));
        const build = (/** @type {string} */ id) => {
            const figure = findFigure(whole, id), model = figure?.narrowed ?? whole;
            const parts = [createMetricPane, createCallPane, createSystemPane, createExplanation, createSource,
                createHeatMap].map(create => create(model));
            fill(root, element('div', {class: 'top'}, toolbar,
                figure && element('p', {id: 'figure', role: 'status'}, ...describeFigure(figure))),
                ...parts.map(part => part.root));
            return {id, model, parts};
        };
        let built = build(getState().figure);
        return state => {
            built = built.id === state.figure ? built : build(state.figure);
            const distribution = distribute(built.model, state);
            values.select(state.options.values === 'percent' ? 'percent' : 'absolute');
            fill(legend, severityLegend('mild', 'severe'));
            built.parts.forEach(part => part.draw(state, distribution));
        };
    },
};
