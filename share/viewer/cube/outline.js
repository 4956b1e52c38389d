/* Which nodes of a tree are listed, and in what order. */
import {pathTo, rootsOf} from '../model/trees.js';

/**
 * A tree with its values, as a pane shows it.
 * @typedef {object} Tree
 * @property {import('../model/trees.js').TreeNode[]} nodes
 * @property {Float64Array} own
 * @property {Float64Array} inclusive
 * @property {number} selected
 * @property {boolean} [isSelectedOpen] If the shared state decides that.
 * @property {string} caption What the values are of.
 * @property {string} [absence] Says why there are no values.
 * @property {boolean} [isRanked] Siblings are listed by value.
 * @property {boolean} [hasOnlyLeafValues]
 * @property {(node: number) => boolean} [isListed]
 * @property {() => number[]} firstOpen The open nodes until the user changes them.
 * @property {() => number} hottest
 * @property {(node: number) => Label} label
 * @property {(node: number) => string} searchText
 * @property {(node: number) => {unit: string, whole: number}} scale `whole` is 100%.
 * @property {(node: number, value: number) => number} [severity] From 0 to 1, if not by the share of the whole.
 * @property {(node: number, isOpen: boolean) => Partial<State>} select
 *
 * @typedef {{name: string, pieces?: string[], scope?: string, detail?: string, full?: string}} Label
 * @typedef {{node: number, depth: number, isOpen: boolean, isParent: boolean, isMatch: boolean}} Line
 */

/**
 * "0-2.7" for the URL. The empty set is not the empty text, which stands for the default.
 * @param {Set<number>} nodes
 */
export function encodeNodes(nodes) {
    const starts = [...nodes].filter(node => !nodes.has(node - 1)).sort((a, b) => a - b);
    return starts.map(first => {
        let last = first;
        while (nodes.has(last + 1))
            last++;
        return last > first ? `${first}-${last}` : first;
    }).join('.') || 'none';
}

/**
 * The selection is always in sight.
 * @param {Tree} tree
 * @param {string | undefined} encoded
 */
export function openNodes(tree, encoded) {
    const open = new Set(encoded ? [] : tree.firstOpen());
    for (const [, first, last] of (encoded ?? '').matchAll(/(\d+)(?:-(\d+))?/g)) {
        for (let node = +first; node <= Math.min(+(last ?? first), tree.nodes.length - 1); node++)
            open.add(node);
    }
    pathTo(tree.nodes, tree.selected).slice(0, -1).forEach(node => open.add(node));
    if (tree.isSelectedOpen !== undefined)
        open[tree.isSelectedOpen ? 'add' : 'delete'](tree.selected);
    return open;
}

/**
 * With a query, only the nodes that match it and the ways to them.
 * @param {Tree} tree
 * @param {Set<number>} open
 * @param {string} query
 */
export function listLines(tree, open, query) {
    const {nodes, inclusive, isListed = () => true} = tree, wanted = query.trim().toLowerCase();
    const matches = new Set(wanted ? [...nodes.keys()].filter(node =>
        isListed(node) && tree.searchText(node).toLowerCase().includes(wanted)) : []);
    const ways = new Set();
    for (const match of matches) {
        for (let node = nodes[match].parent; node >= 0 && !ways.has(node); node = nodes[node].parent)
            ways.add(node);
    }

    /** @type {Line[]} */
    const lines = [];
    /** @type {{node: number, depth: number}[]} */
    const pending = [];
    const push = (/** @type {number[]} */ siblings, /** @type {number} */ depth) => {
        const listed = siblings.filter(node => wanted ? matches.has(node) || ways.has(node) : isListed(node));
        if (tree.isRanked)
            listed.sort((a, b) => inclusive[b] - inclusive[a]);
        listed.reverse().forEach(node => pending.push({node, depth}));
    };
    push(rootsOf(nodes), 0);
    for (let next = pending.pop(); next; next = pending.pop()) {
        const {node, depth} = next, isParent = nodes[node].children.some(child => isListed(child));
        const isOpen = isParent && (wanted ? ways : open).has(node);
        lines.push({node, depth, isOpen, isParent, isMatch: matches.has(node)});
        if (isOpen)
            push(nodes[node].children, depth + 1);
    }
    return lines;
}

/**
 * The first of the nodes with the largest value.
 * @param {number[]} nodes
 * @param {ArrayLike<number>} values
 */
export function largest(nodes, values) {
    return nodes.reduce((best, node) => values[node] > values[best] ? node : best, nodes[0] ?? -1);
}
