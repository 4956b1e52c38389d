/* The call tree, or the flat list of regions. Node 0 of either is the whole program, so an index is one less. */
import {FEW_SAMPLES} from '../model/fields.js';
import {inclusiveValues, linkChildren} from '../model/trees.js';
import {createSwitch} from '../shell/controls.js';
import {formatPlural, formatValue} from '../shell/format.js';
import {shortName, siteName} from '../shell/names.js';
import {getState, setState} from '../shell/state.js';
import {selectedMetric} from './metric_pane.js';
import {largest} from './outline.js';
import {Pane} from './pane.js';

const WHOLE = {name: 'Whole program'};
/** Nodes with more than this share are open at first. */
const OPEN_SHARE = 0.2;

/**
 * Splits off the namespaces, which give way first when there is no room.
 * @param {string} full
 * @param {string} detail
 */
function regionLabel(full, detail) {
    const [, scope, name] = /^((?:[\w<…>]+::)*)([^]*)$/.exec(shortName(full)) ?? [];
    return {scope, name, detail, full};
}

/**
 * Where a call path is called, and what else has to be known about it.
 * @param {Model['callpaths'][number]} callpath
 * @param {Model['regions']} regions
 */
function callpathDetail(callpath, regions) {
    const {kind} = regions[callpath.region], {samples = Infinity} = callpath;
    return [kind !== 'loop' && siteName(callpath), kind === 'inlined' && 'inlined',
        kind === 'annotation' && 'annotated', samples < FEW_SAMPLES && `rough: ${formatPlural(samples, 'sample')}`]
        .filter(part => part).join(' · ');
}

/** @param {Model} model */
function createCallTree({callpaths, regions}) {
    const nodes = linkChildren([{parent: -1},
        ...callpaths.map(({parent}) => ({parent: parent < 0 ? -1 : parent + 1}))]);
    return (/** @type {State} */ state, /** @type {Float64Array} */ values) => {
        const own = Float64Array.from(nodes, (_, node) => values[node - 1] ?? 0);
        return {
            nodes, own, selected: state.callpath + 1, isSelectedOpen: !state.callpathInclusive,
            name: (/** @type {number} */ node) =>
                regionLabel(callpaths[node - 1].name, callpathDetail(callpaths[node - 1], regions)),
            text: (/** @type {number} */ node) => `${callpaths[node - 1].name} ${siteName(callpaths[node - 1])}`,
            select: (/** @type {number} */ node, /** @type {boolean} */ isOpen) =>
                ({callpath: node - 1, callpathInclusive: !isOpen}),
        };
    };
}

/** @param {Model} model */
function createRegionList({callpaths, regions}) {
    const nodes = linkChildren([WHOLE, ...regions].map(() => ({parent: -1})));
    const members = nodes.map(() => /** @type {number[]} */ ([]));
    callpaths.forEach(({region}, callpath) => members[region + 1].push(callpath));
    return (/** @type {State} */ state, /** @type {Float64Array} */ values) => {
        const own = Float64Array.from(members, list => list.reduce((sum, callpath) => sum + values[callpath], 0));
        return {
            nodes, own, selected: state.callpath < 0 ? 0 : callpaths[state.callpath].region + 1,
            name: (/** @type {number} */ node) => regionLabel(regions[node - 1].name,
                members[node].length > 1 ? formatPlural(members[node].length, 'call path') : ''),
            text: (/** @type {number} */ node) => regions[node - 1].name,
            // The other views know only call paths, and get the region's hottest.
            select: (/** @type {number} */ node) =>
                ({callpath: largest(members[node], values), callpathInclusive: !node}),
        };
    };
}

/** @param {Model} model */
export function createCallPane(model) {
    const callTree = createCallTree(model), regionList = createRegionList(model);
    const layout = createSwitch('Layout', {tree: 'Tree', flat: 'Flat'}, value =>
        setState({options: {...getState().options, calls: value === 'flat' ? value : '', callsOpen: ''}}));
    const pane = new Pane('calls', 'Call tree', layout.root);
    pane.list.toggleAttribute('data-keys');
    return {
        root: pane.root,
        /** @param {State} state */
        draw(state) {
            const isFlat = state.options.calls === 'flat', metric = selectedMetric(model, state);
            const tree = (isFlat ? regionList : callTree)(state, model.byCallpath(state.metric, state.metricInclusive));
            const inclusive = inclusiveValues(tree.nodes, tree.own);
            // Summed like the others, so that no rounding can rank a root above it.
            inclusive[0] = tree.own[0] =
                tree.nodes.reduce((sum, {parent}, node) => parent < 0 ? sum + inclusive[node] : sum, 0);
            layout.select(isFlat ? 'flat' : 'tree');
            pane.draw({
                ...tree, inclusive, isRanked: true,
                firstOpen: () => [...inclusive.keys()].filter(node => inclusive[node] > OPEN_SHARE * inclusive[0]),
                hottest: () => largest([...tree.own.keys()].slice(1), tree.own),
                caption: `${formatValue(metric.value, metric.unit)} of ${metric.name}`,
                label: node => node ? tree.name(node) : WHOLE,
                searchText: node => node ? tree.text(node) : '',
                scale: () => ({unit: metric.unit, whole: metric.value}),
            });
        },
    };
}

/**
 * The selected metric and call path, by location.
 * @param {Model} model
 * @param {State} state
 */
export function selectedCalls(model, state) {
    const callpath = model.callpaths[state.callpath];
    if (!callpath)
        return {name: 'the whole program', ...model.byLocation(state)};
    const name = shortName(callpath.name);
    if (state.options.calls === 'flat')
        return {name: `every ${name}`,
            ...model.byLocationInRegion(state.metric, state.metricInclusive, callpath.region)};
    const callees = state.callpathInclusive ? ' and its callees' : ' itself';
    return {name: callpath.children.length ? name + callees : name, ...model.byLocation(state)};
}
