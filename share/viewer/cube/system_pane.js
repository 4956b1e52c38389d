/* Machine, node, process and thread. A process with one thread is a leaf. */
import {inclusiveValues, linkChildren, pathTo} from '../model/trees.js';
import {splitWhereTheyDiffer} from '../shell/names.js';
import {largest} from './outline.js';
import {Pane} from './pane.js';

/** So many leaves are all listed at first. */
const FEW_LOCATIONS = 32;
/** A smaller ratio to the mean reads 1.00. */
export const NOTABLE_RATIO = 1.005;

/** @param {import('../model/fields.js').Location[]} locations */
function buildSystem(locations) {
    const nodes = [{parent: -1, name: 'Machine', detail: '', location: -1}];
    /** @type {Map<string, number>} */
    const known = new Map();
    const child = (/** @type {number} */ parent, /** @type {string} */ name) => {
        const node = known.get(`${parent} ${name}`) ?? nodes.push({parent, name, detail: '', location: -1}) - 1;
        known.set(`${parent} ${name}`, node);
        return node;
    };
    // The machine's nodes come first, so that `nodeMeans` knows their numbers.
    locations.forEach(({node}) => child(0, node));
    const threadCounts = new Map();
    locations.forEach(({rank}) => threadCounts.set(rank, (threadCounts.get(rank) ?? 0) + 1));
    const leaves = locations.map(({node, rank, thread, name}, location) => {
        const process = child(child(0, node), `Rank ${rank}`);
        const title = `Thread ${thread}`, detail = name === title ? '' : name ?? '';
        if (threadCounts.get(rank) > 1)
            return nodes.push({parent: process, name: title, detail, location}) - 1;
        nodes[process].location = location;
        return process;
    });
    return {nodes: linkChildren(nodes), leaves};
}

/**
 * Each node's mean over its locations, the largest first, and its ratio to the mean of all. Empty for a single node.
 * @param {Model} model
 * @param {Float64Array} values By location.
 */
export function nodeMeans({locations}, values) {
    /** @type {Map<string, {sum: number, count: number}>} */
    const nodes = new Map();
    locations.forEach(({node}, location) => {
        const {sum = 0, count = 0} = nodes.get(node) ?? {};
        nodes.set(node, {sum: sum + values[location], count: count + 1});
    });
    const mean = values.reduce((a, b) => a + b, 0) / values.length;
    return nodes.size < 2 ? [] : [...nodes].map(([name, {sum, count}], index) =>
        ({name, node: index + 1, mean: sum / count, ratio: sum / count / mean})).sort((a, b) => b.mean - a.mean);
}

/** @param {Model} model */
export function createSystemPane(model) {
    const {nodes, leaves} = buildSystem(model.locations), pane = new Pane('system', 'System');
    const spread = (/** @type {ArrayLike<number>} */ values) => {
        const own = new Float64Array(nodes.length);
        for (const [location, leaf] of leaves.entries())
            own[leaf] = values[location];
        return own;
    };
    const split = splitWhereTheyDiffer(nodes[0].children.map(node => nodes[node].name));
    const sizes = inclusiveValues(nodes, spread(leaves.map(() => 1)));
    return {
        root: pane.root,
        /**
         * @param {State} state
         * @param {import('./view.js').Distribution} distribution
         */
        draw(state, {values, total, unit, caption, absence, severity}) {
            const own = spread(values), inclusive = inclusiveValues(nodes, own), inner = +state.options.system;
            inclusive[0] = total;
            pane.draw({
                nodes, own, inclusive, caption, absence, hasOnlyLeafValues: true,
                selected: leaves[state.location] ?? (nodes[inner] ? inner : 0),
                firstOpen: () => leaves.length <= FEW_LOCATIONS ? [...nodes.keys()] :
                    pathTo(nodes, nodes[0].children.length === 1 ? 1 : 0),
                hottest: () => largest(leaves, own),
                label: node => ({...nodes[node], pieces: split(nodes[node].name)}),
                searchText: node => `${nodes[node].name} ${nodes[node].detail}`,
                scale: () => ({unit, whole: inclusive[0]}),
                severity: (node, value) => severity(value / sizes[node]),
                select: node => ({location: nodes[node].location,
                    options: {system: node && nodes[node].location < 0 ? String(node) : ''}}),
            });
        },
    };
}
