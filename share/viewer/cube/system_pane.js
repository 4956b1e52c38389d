/* Machine, node, process, and thread or device and stream. A process with just one thread is a leaf. */
import {isStream} from '../model/locations.js';
import {inclusiveValues, linkChildren, pathTo} from '../model/trees.js';
import {splitWhereTheyDiffer} from '../shell/names.js';
import {largest} from './outline.js';
import {Pane} from './pane.js';

/** So many leaves are all listed at first. */
const FEW_LOCATIONS = 32;
/** A smaller ratio to the mean reads 1.00. */
export const NOTABLE_RATIO = 1.005;

/** @param {Model} model */
function buildSystem({locations, shownLocations, devices}) {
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
    for (const {rank} of shownLocations.map(location => locations[location]))
        threadCounts.set(rank, (threadCounts.get(rank) ?? 0) + 1);
    const deviceNames = new Map(devices.map(({rank, number, name}) => [`${rank} ${number}`, name]));
    const leafOf = (/** @type {number} */ location) => {
        const {node, rank, thread, name, device, stream = thread} = locations[location];
        const process = child(child(0, node), `Rank ${rank}`);
        const title = isStream(locations[location]) ? `Stream ${stream}` : `Thread ${thread}`;
        const parent = device === undefined ? process : child(process, `Device ${device}`);
        nodes[parent].detail = deviceNames.get(`${rank} ${device}`) ?? '';
        if (parent !== process || threadCounts.get(rank) > 1)
            return nodes.push({parent, name: title, detail: name === title ? '' : name ?? '', location}) - 1;
        nodes[process].location = location;
        return process;
    };
    const leaves = new Map(shownLocations.map(location => [location, leafOf(location)]));
    return {nodes: linkChildren(nodes), leaves};
}

/**
 * Each node's mean over its locations, the largest first, and its ratio to the mean of all. Empty for a single node.
 * @param {Model} model
 * @param {Float64Array} values By location.
 * @param {number[]} peers The locations that count.
 */
export function nodeMeans({locations}, values, peers) {
    /** @type {Map<string, {sum: number, count: number}>} */
    const nodes = new Map(locations.map(({node}) => [node, {sum: 0, count: 0}]));
    for (const location of peers) {
        const {node} = locations[location], {sum = 0, count = 0} = nodes.get(node) ?? {};
        nodes.set(node, {sum: sum + values[location], count: count + 1});
    }
    const mean = peers.reduce((sum, location) => sum + values[location], 0) / peers.length;
    const means = [...nodes].flatMap(([name, {sum, count}], index) =>
        count ? [{name, node: index + 1, mean: sum / count, ratio: sum / count / mean}] : []);
    return means.length < 2 ? [] : means.sort((a, b) => b.mean - a.mean);
}

/** @param {Model} model */
export function createSystemPane(model) {
    const {nodes, leaves} = buildSystem(model), pane = new Pane('system', 'System');
    const spread = (/** @type {number[]} */ locations, /** @type {(location: number) => number} */ valueOf) => {
        const own = new Float64Array(nodes.length);
        for (const location of locations)
            own[leaves.get(location) ?? 0] = valueOf(location);
        return own;
    };
    const split = splitWhereTheyDiffer(nodes[0].children.map(node => nodes[node].name));
    return {
        root: pane.root,
        /**
         * @param {State} state
         * @param {import('./view.js').Distribution} distribution
         */
        draw(state, {values, peers, total, unit, caption, absence, severity}) {
            const own = spread(peers, location => values[location]), inclusive = inclusiveValues(nodes, own);
            const sizes = inclusiveValues(nodes, spread(peers, () => 1)), inner = +state.options.system;
            const selected = leaves.get(state.location) ?? (nodes[inner] ? inner : 0), way = pathTo(nodes, selected);
            inclusive[0] = total;
            pane.draw({
                nodes, own, inclusive, caption, absence, selected, hasOnlyLeafValues: true,
                isListed: node => sizes[node] > 0 || way.includes(node),
                firstOpen: () => leaves.size <= FEW_LOCATIONS ? [...nodes.keys()] :
                    pathTo(nodes, nodes[0].children.length === 1 ? 1 : 0),
                hottest: () => largest([...leaves.values()], own),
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
