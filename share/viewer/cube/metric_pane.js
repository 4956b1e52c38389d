import {pathTo, subtree} from '../model/trees.js';
import {element} from '../shell/dom.js';
import {scopeName} from '../shell/names.js';
import {setOption} from '../shell/state.js';
import {largest} from './outline.js';
import {Pane} from './pane.js';

/** Kinds of time whose children have more than this share of the run are open at first. */
const OPEN_SHARE = 0.1;

/** @param {Model} model */
export function createMetricPane(model) {
    const {metrics} = model;
    const own = Float64Array.from(metrics, metric => metric.own);
    const inclusive = Float64Array.from(metrics, metric => metric.total);
    const rootOf = (/** @type {number} */ metric) => pathTo(metrics, metric)[0];
    const hasValues = metrics.map((_, top) => subtree(metrics, top).some(metric => own[metric]));
    const zeros = element('input', {id: 'show-zeros', type: 'checkbox',
        onchange: event => setOption('zeros', event.target.checked ? 'shown' : '')});
    const pane = new Pane('metrics', 'Pattern', element('label', {}, zeros, 'Show zeros'));
    return {
        root: pane.root,
        /** @param {State} state */
        draw(state) {
            const selection = pathTo(metrics, state.metric);
            zeros.checked = Boolean(state.options.zeros);
            pane.draw({
                nodes: metrics, own, inclusive, selected: state.metric, isSelectedOpen: !state.metricInclusive,
                caption: model.isNarrowed ? 'In part, over all locations' :
                    `Over ${scopeName(model)} and all locations`,
                isListed: metric => zeros.checked || hasValues[metric] || selection.includes(metric),
                firstOpen: () => subtree(metrics, 0).slice(1)
                    .filter(metric => inclusive[metric] - own[metric] > OPEN_SHARE * inclusive[0]),
                hottest: () => largest(subtree(metrics, selection[0]), own),
                label: metric =>
                    ({name: metrics[metric].name, full: `${metrics[metric].name} (${metrics[metric].id})`}),
                searchText: metric => `${metrics[metric].name} ${metrics[metric].id}`,
                scale: metric => ({unit: metrics[metric].unit, whole: inclusive[rootOf(metric)]}),
                // Every root is all of itself, so times are coloured by their share of the run, and counts hardly.
                severity: (metric, value) => metrics[metric].unit === metrics[0].unit ?
                    Math.sqrt(value / inclusive[0]) : 0.25 * value / inclusive[rootOf(metric)],
                select: (metric, isOpen) => ({metric, metricInclusive: !isOpen}),
            });
        },
    };
}

/**
 * @param {Model} model
 * @param {State} state
 */
export function selectedMetric(model, state) {
    const {name, unit, own, total, children} = model.metrics[state.metric];
    const isOwn = !state.metricInclusive && children.length > 0;
    return {name: isOwn ? `${name} (its own)` : name, unit, value: isOwn ? own : total};
}
