/* Trees as lists in which a parent comes before its children. A root's parent is -1. */

/** @typedef {{parent: number, children: number[]}} TreeNode */

/**
 * @template {{parent: number}} Node
 * @param {Node[]} nodes
 * @returns {(Node & TreeNode)[]}
 */
export function linkChildren(nodes) {
    const linked = nodes.map(node => ({...node, children: /** @type {number[]} */ ([])}));
    linked.forEach((node, index) => linked[node.parent]?.children.push(index));
    return linked;
}

/** @param {TreeNode[]} nodes */
export function rootsOf(nodes) {
    return [...nodes.keys()].filter(index => nodes[index].parent < 0);
}

/**
 * A node and all below it; all nodes for -1.
 * @param {TreeNode[]} nodes
 * @param {number} top
 */
export function subtree(nodes, top) {
    const found = top < 0 ? rootsOf(nodes) : [top];
    for (const index of found)
        nodes[index].children.forEach(child => found.push(child));
    return found;
}

/**
 * The nodes from the root down to this one.
 * @param {TreeNode[]} nodes
 * @param {number} index
 */
export function pathTo(nodes, index) {
    const path = [];
    for (; index >= 0; index = nodes[index].parent)
        path.push(index);
    return path.reverse();
}

/**
 * @param {TreeNode[]} nodes
 * @param {Float64Array} own
 */
export function inclusiveValues(nodes, own) {
    const sums = own.slice();
    for (let index = nodes.length - 1; index >= 0; index--) {
        if (nodes[index].parent >= 0)
            sums[nodes[index].parent] += sums[index];
    }
    return sums;
}
