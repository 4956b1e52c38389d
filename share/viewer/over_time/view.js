/* The selected metric and call path over time: in their largest parts, and by location. */
import {describeFigure} from '../cube/view.js';
import {missedTime} from '../messages/misses.js';
import {findFigure} from '../model/figures.js';
import {adviseDuring} from '../shell/command.js';
import {createSwitch} from '../shell/controls.js';
import {element, fill} from '../shell/dom.js';
import {formatTime} from '../shell/format.js';
import {callpathName, finalSilence, shortName, stepName} from '../shell/names.js';
import {setOption, setState} from '../shell/state.js';
import {callpathParts, course, locationGrid, metricParts, ownCourses, total} from './courses.js';
import {createHeat} from './heat.js';
import {createMetricList} from './metric_list.js';
import {createStack} from './stack.js';

/**
 * Keeps a result until its key changes.
 * @template Value
 * @param {(state: State) => unknown[]} keyOf
 * @param {(state: State) => Value} make
 */
function remembered(keyOf, make) {
    /** @type {{key: string, value: Value} | undefined} */
    let last;
    return (/** @type {State} */ state) => {
        const key = keyOf(state).join();
        last = last?.key === key ? last : {key, value: make(state)};
        return last.value;
    };
}

/**
 * The selected call path's ancestors, each of which widens the selection, and the choice of a callee.
 * @param {Model} model
 * @param {State} state
 */
function breadcrumbs(model, state) {
    const choose = (/** @type {number} */ callpath) => setState({callpath, callpathInclusive: true, finding: -1});
    const crumb = (/** @type {number} */ callpath) => element('button',
        {class: 'link', title: callpathName(model, callpath), onclick: () => choose(callpath)},
        callpath < 0 ? 'Whole program' : stepName(model, callpath));
    const callees = [...model.callpaths.keys()].filter(callpath => model.callpaths[callpath].parent === state.callpath);
    const menu = element('select', {'aria-label': 'Callee', onchange: event => choose(+event.target.value)},
        element('option', {}, state.callpathInclusive || state.callpath < 0 ? 'with all callees' : 'without callees'),
        ...callees.map(callpath => element('option', {value: callpath}, stepName(model, callpath))));
    return [...[-1, ...model.pathTo(state.callpath)].flatMap(callpath => [' › ', crumb(callpath)]).slice(1),
        callees.length > 0 && menu];
}

/**
 * It names the time that the numbers are of.
 * @param {Slices} slices
 * @param {State} state
 */
function filterButton(slices, state) {
    const {from, until} = state, {first, end} = slices.chosen(state);
    return from === null && until === null ? element('span', {class: 'muted'}, 'Drag to choose a stretch of time') :
        element('button', {title: 'Show the whole run', onclick: () => setState({from: null, until: null})},
            end ? `${formatTime(slices.bounds[first])} to ${formatTime(slices.bounds[end])} ×` : 'Show all');
}

/**
 * Why the chart is empty, or is of another time than the filter's.
 * @param {Slices} slices
 * @param {State} state
 * @param {Float64Array} whole
 * @returns {Child[]}
 */
function notices(slices, state, whole) {
    const {model, bounds} = slices, chosen = slices.chosen(state), {name} = model.metrics[state.metric];
    if (!chosen.end)
        return missedTime(model, state, {from: bounds[0], until: bounds[slices.count]});
    const from = Math.max(state.from ?? -Infinity, bounds[0]);
    const asked = `${formatTime(from)} to ${formatTime(Math.min(state.until ?? Infinity, bounds[slices.count]))}`;
    const isRounded = asked !== `${formatTime(bounds[chosen.first])} to ${formatTime(bounds[chosen.end])}`;
    const all = model.isNarrowed ? 'what is shown' : 'this run';
    const place = state.callpath < 0 ? all : shortName(model.callpaths[state.callpath].name) +
        (state.callpathInclusive ? '' : ' itself');
    const silence = model.fields.during ? 0 : finalSilence(model);
    return [silence > 0 && `The charts leave out the run’s last ${formatTime(silence)}, in which no call returned. `,
    isRounded && `The numbers are those of the whole time slices nearest to ${asked}. `,
    !total(whole, chosen) && `“${name}” has no value ${state.metricInclusive ? '' : 'apart from its parts '}` +
        `in ${place}${total(whole) ? ' during this time' : ''}.`];
}

/**
 * @param {HTMLElement} root
 * @param {Model} model
 * @param {Child} banner
 * @returns {Draw}
 */
function build(root, model, banner) {
    const slices = /** @type {Slices} */ (model.slices);
    const list = createMetricList(model), stack = createStack(slices), heat = createHeat(slices);
    const title = element('h2'), path = element('div', {class: 'path'}), filter = element('div', {class: 'filter'});
    const heatTitle = element('h2'), notice = element('p', {class: 'notice', role: 'status'});
    const advice = element('p', {class: 'note'});
    const division = createSwitch('Divide by', {'': 'By metric', callpath: 'By call path'},
        by => setOption('parts', by));
    fill(root, element('section', {class: 'card'}, element('h2', {}, 'Metrics'), list.root),
        element('section', {class: 'card'},
            element('div', {class: 'toolbar'}, title, division.root, filter), banner, notice, path, stack.root,
            advice),
        element('section', {class: 'card'},
            element('div', {class: 'toolbar'}, heatTitle, heat.scale), heat.canvas, heat.note));

    const where = (/** @type {State} */ state) => [state.callpath, state.callpathInclusive];
    const what = (/** @type {State} */ state) => [...where(state), state.metric, state.metricInclusive];
    const own = remembered(where, state => ownCourses(slices, state));
    const rebuildList = remembered(state => [...where(state), document.documentElement.dataset.theme],
        state => list.rebuild(own(state)));
    // Every location has all of the time in every slice, so that map would be blank.
    const mapped = (/** @type {State} */ state) =>
        state.metric === model.metricIndex('time') && state.metricInclusive && state.callpath < 0 &&
        !model.isNarrowed ?
            Math.max(state.metric, model.metricIndex('comp')) : state.metric;
    const grid = remembered(what, state => locationGrid(slices, {...state, metric: mapped(state)}));
    const bars = remembered(state => [...what(state), state.options.parts], state => {
        const whole = course(slices, state);
        return {whole, unit: model.metrics[state.metric].unit, parts: state.options.parts ?
            callpathParts(slices, state, whole) : metricParts(model, state, whole, own(state))};
    });

    return state => {
        const metric = model.metrics[state.metric], chosen = slices.chosen(state);
        title.textContent = `${metric.name}${state.metricInclusive ? '' : ', without its parts'}`;
        heatTitle.textContent = `${model.metrics[mapped(state)].name} by location`;
        fill(path, ...breadcrumbs(model, state));
        fill(filter, filterButton(slices, state));
        fill(notice, ...notices(slices, state, bars(state).whole));
        fill(advice, chosen.end > 0 &&
            adviseDuring(model, {from: slices.bounds[chosen.first], until: slices.bounds[chosen.end]}));
        division.select(state.options.parts ?? '');
        rebuildList(state);
        list.select(state.metric, chosen);
        stack.list(bars(state), chosen);
        heat.draw(grid(state), metric.unit, state);
        // Last, as it has the room that all else leaves.
        stack.draw(state, model.findings[state.finding]?.trend);
    };
}

/** @type {View['mount']} */
function mount(root, whole) {
    const built = remembered(state => [state.figure], state => {
        const figure = findFigure(whole, state.figure);
        return build(root, figure?.narrowed ?? whole,
            figure && element('p', {class: 'figure'}, ...describeFigure(figure)));
    });
    return state => built(state)(state);
}

/** @type {View} */
export const view = {id: 'time', title: 'Over time', isOffered: model => model.slices !== null, mount};
