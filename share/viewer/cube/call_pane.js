/* The call tree, or the flat list of regions. Node 0 of either is the whole program, so an index is one less. */
import {FEW_SAMPLES} from '../model/fields.js';
import {inclusiveValues, linkChildren, pathTo} from '../model/trees.js';
import {createSwitch} from '../shell/controls.js';
import {formatPlural, formatValue} from '../shell/format.js';
import {shortName, siteName, splitWhereTheyDiffer, stepName} from '../shell/names.js';
import {getState, setState} from '../shell/state.js';
import {selectedMetric} from './metric_pane.js';
import {largest} from './outline.js';
import {Pane} from './pane.js';

const WHOLE = {name: 'Whole program'};
/** Nodes with more than this share are open at first. */
const OPEN_SHARE = 0.2;

/**
 * Splits off the namespaces, which give way first when there is no room.
 * @param {string} short
 */
function splitScope(short) {
    const [, scope, name] = /^((?:[\w<…>]+::)*)([^]*)$/.exec(short) ?? [];
    return {scope, name};
}

/**
 * Its name, where it is called, and where it begins.
 * @param {Model} model
 * @param {number} callpath
 */
function searchText({callpaths, regions}, callpath) {
    const call = callpaths[callpath];
    return `${call.name} ${siteName(call)} ${siteName(regions[call.region])}`;
}

/**
 * Where a call path is called, and what else has to be known about it.
 * @param {Model} model
 * @param {number} index
 */
function callpathDetail({callpaths, regions, onDevices}, index) {
    const callpath = callpaths[index], {kind} = regions[callpath.region], {samples = Infinity} = callpath;
    return [kind !== 'loop' && siteName(callpath), kind === 'inlined' && 'inlined',
        onDevices.has(index) && 'on a device',
        kind === 'annotation' && 'annotated', samples < FEW_SAMPLES && `rough: ${formatPlural(samples, 'sample')}`]
        .filter(part => part).join(' · ');
}

/** @param {Model} model */
function createCallTree(model) {
    const {callpaths} = model;
    const nodes = linkChildren([{parent: -1},
        ...callpaths.map(({parent}) => ({parent: parent < 0 ? -1 : parent + 1}))]);
    return (/** @type {State} */ state) => {
        const values = model.byCallpath(state.metric, state.metricInclusive);
        const own = Float64Array.from(nodes, (_, node) => values[node - 1] ?? 0);
        return {
            nodes, own, selected: state.callpath + 1, isSelectedOpen: !state.callpathInclusive, exists: () => true,
            isOnDevice: (/** @type {number} */ node) => model.onDevices.has(node - 1),
            name: (/** @type {number} */ node) => ({full: callpaths[node - 1].name,
                short: stepName(model, node - 1), detail: callpathDetail(model, node - 1)}),
            text: (/** @type {number} */ node) => searchText(model, node - 1),
            select: (/** @type {number} */ node, /** @type {boolean} */ isOpen) =>
                ({callpath: node - 1, callpathInclusive: !isOpen}),
        };
    };
}

/** @param {Model} model */
function createRegionList(model) {
    const {callpaths, regions, functionOf} = model, nodes = linkChildren([WHOLE, ...regions].map(() => ({parent: -1})));
    const members = nodes.map(() => /** @type {number[]} */ ([]));
    functionOf.forEach((owner, callpath) => members[callpaths[owner].region + 1].push(callpath));
    return (/** @type {State} */ state) => {
        const sums = [{value: 0, callpath: -1}, ...model.byFunction(state.metric, state.metricInclusive)];
        return {
            nodes, own: Float64Array.from(sums, sum => sum.value),
            selected: state.callpath < 0 ? 0 : callpaths[functionOf[state.callpath]].region + 1,
            exists: (/** @type {number} */ node) => members[node].length > 0,
            isOnDevice: (/** @type {number} */ node) => members[node].every(callpath => model.onDevices.has(callpath)),
            name(/** @type {number} */ node) {
                const calls = members[node].filter(callpath => functionOf[callpath] === callpath).length;
                const full = regions[node - 1].name;
                return {full, short: shortName(full), detail: calls > 1 ? formatPlural(calls, 'call path') : ''};
            },
            text: (/** @type {number} */ node) => members[node].map(callpath => searchText(model, callpath)).join(' '),
            // The other views know only call paths, and get the region's hottest.
            select: (/** @type {number} */ node) => ({callpath: sums[node].callpath, callpathInclusive: !node}),
        };
    };
}

/**
 * @param {Model} model
 * @param {State} state
 */
function describeAbsence({metrics, isNarrowed}, state) {
    const {name, total} = metrics[state.metric];
    return total ? `All of ${name} is in the patterns below it. Collapse it to see them together.` :
        `There is no ${name} in ${isNarrowed ? 'what is shown' : 'this run'}.`;
}

/** @param {Model} model */
export function createCallPane(model) {
    const callTree = createCallTree(model), regionList = createRegionList(model);
    const layout = createSwitch('Layout', {tree: 'Tree', flat: 'Flat'}, value =>
        setState({options: {...getState().options, calls: value === 'flat' ? value : '', callsOpen: ''}}));
    const pane = new Pane('calls', 'Call tree', layout.root);
    pane.list.toggleAttribute('data-keys');
    const split = splitWhereTheyDiffer(model.regions.map(({name}) => splitScope(shortName(name)).name));
    const label = (/** @type {{full: string, short: string, detail: string}} */ {full, short, detail}) => {
        const {scope, name} = splitScope(short);
        return {scope, name, pieces: split(name), detail, full};
    };
    return {
        root: pane.root,
        /** @param {State} state */
        draw(state) {
            const isFlat = state.options.calls === 'flat', metric = selectedMetric(model, state);
            const tree = (isFlat ? regionList : callTree)(state);
            const inclusive = inclusiveValues(tree.nodes, tree.own);
            // Summed like the others, so that no rounding can rank a root above it.
            inclusive[0] = tree.own[0] =
                tree.nodes.reduce((sum, {parent}, node) => parent < 0 ? sum + inclusive[node] : sum, 0);
            const selection = pathTo(tree.nodes, tree.selected);
            // A kernel with a time of 0 would seem not to have run.
            const needsValue = (/** @type {number} */ node) =>
                model.isNarrowed || (tree.isOnDevice(node) && !state.options.callsSearch);
            layout.select(isFlat ? 'flat' : 'tree');
            pane.draw({
                ...tree, inclusive, isRanked: true,
                absence: metric.value ? '' : describeAbsence(model, state),
                isListed: node => !node || selection.includes(node) ||
                    (tree.exists(node) && (inclusive[node] !== 0 || !needsValue(node))),
                firstOpen: () => [...inclusive.keys()].filter(node => inclusive[node] > OPEN_SHARE * inclusive[0]),
                hottest: () => largest([...tree.own.keys()].slice(1), tree.own),
                caption: `${formatValue(metric.value, metric.unit)} of ${metric.name}`,
                label: node => node ? label(tree.name(node)) : WHOLE,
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
    const name = shortName(callpath.name), owner = model.callpaths[model.functionOf[state.callpath]];
    if (state.options.calls === 'flat')
        return {name: `every ${shortName(owner.name)}`,
            ...model.byLocationInRegion(state.metric, state.metricInclusive, owner.region)};
    const callees = state.callpathInclusive ? ' and its callees' : ' itself';
    return {name: callpath.children.length ? name + callees : name, ...model.byLocation(state)};
}
