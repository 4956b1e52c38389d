/* The merged call tree. A collapsed call path shows its value with its callees, an expanded one its own. */
import {inclusiveValues, linkChildren, pathTo, rootsOf} from '../model/trees.js';
import {element, fill} from '../shell/dom.js';
import {formatInteger} from '../shell/format.js';
import {shortName, siteName, splitWhereTheyDiffer} from '../shell/names.js';
import {changeBar, changeOf, changeTexts} from './change.js';

/** How many rows are drawn at first, and are added on request. */
const PAGE_ROWS = 300;
/** The tree opens at this many of the largest changes. */
const OPENED_CHANGES = 6;

export class ChangeTree {
    /** @param {import('./change.js').Callpath[]} callpaths */
    constructor(callpaths) {
        this.nodes = linkChildren(callpaths.map(callpath => ({...callpath, parent: callpath.parent ?? -1})));
        this.split = splitWhereTheyDiffer(callpaths.map(({name}) => shortName(name)));
        this.body = element('tbody');
        this.footer = element('p', {class: 'note'});
        const headings = ['Before', 'After', 'Change', '', 'less | more'];
        this.root = element('div', {id: 'diff-tree'}, element('table', {},
            element('thead', {}, element('tr', {}, element('th', {}, 'Call path'),
                ...headings.map(heading => element('th', {class: 'number'}, heading)))), this.body), this.footer);
        /** @type {Set<number>} */
        this.expanded = new Set();
        this.selected = -1;
        this.limit = PAGE_ROWS;
        this.unit = '';
        this.query = '';
        /** @type {Float64Array[]} Before and after. */
        this.own = [];
        /** @type {Float64Array[]} */
        this.inclusive = [];
        /** How much changed in each subtree, also where gains and losses cancel. */
        this.turnover = new Float64Array(0);
    }

    /**
     * Shows a metric, opened at its largest changes.
     * @param {import('./change.js').Metric} metric
     * @param {import('./change.js').Divisors} divisors
     */
    measure(metric, divisors) {
        this.unit = metric.unit;
        this.own = /** @type {const} */ (['before', 'after']).map(side => {
            const values = new Float64Array(this.nodes.length);
            for (const [i, callpath] of metric.callpaths.entries())
                values[callpath] = metric[side][i] / divisors[side];
            return values;
        });
        this.inclusive = this.own.map(values => inclusiveValues(this.nodes, values));
        const sizes = this.own[0].map((before, node) => Math.abs(changeOf(before, this.own[1][node])));
        this.turnover = inclusiveValues(this.nodes, sizes);
        this.expanded.clear();
        [...metric.callpaths].sort((a, b) => sizes[b] - sizes[a]).slice(0, OPENED_CHANGES)
            .forEach(node => this.open(node));
    }

    /**
     * Opens the way to every call path whose name or file has the text, and hides the others.
     * @param {string} text
     */
    search(text) {
        this.query = text.trim().toLowerCase();
        this.limit = PAGE_ROWS;
        this.hits().forEach((count, node) => count > +this.matches(node) && this.expanded.add(node));
    }

    /** @param {number} node */
    matches(node) {
        const callpath = this.nodes[node];
        return this.query !== '' && [callpath.name, callpath.name_before ?? '', siteName(callpath)]
            .some(text => text.toLowerCase().includes(this.query));
    }

    /** The number of matches in each subtree. */
    hits() {
        return inclusiveValues(this.nodes, Float64Array.from(this.nodes, (_, node) => +this.matches(node)));
    }

    /** @param {number} node */
    open(node) {
        pathTo(this.nodes, node).slice(0, -1).forEach(above => this.expanded.add(above));
    }

    /**
     * Selects a call path, with its callees.
     * @param {number} node -1 for none.
     */
    reveal(node) {
        this.open(node);
        this.expanded.delete(node);
        this.selected = node;
        this.limit = Math.max(this.limit, this.rows().findIndex(row => row.node === node) + 1);
        this.draw();
        this.body.querySelector('.selected')?.scrollIntoView({block: 'nearest'});
    }

    /** @param {number} node */
    toggle(node) {
        if (!this.expanded.delete(node))
            this.expanded.add(node);
        this.draw();
        this.focus(node);
    }

    /** @param {number} node */
    focus(node) {
        this.body.querySelector(/** @type {'button'} */ (`[data-callpath="${node}"] button`))?.focus();
    }

    /** The rows that are not folded away, the most changed of siblings first. Those without values are left out. */
    rows() {
        const hits = this.hits(), selection = pathTo(this.nodes, this.selected), rows = [];
        const weight = (/** @type {number} */ node) => this.inclusive[0][node] + this.inclusive[1][node];
        const listed = (/** @type {number[]} */ nodes, /** @type {boolean} */ isFiltered) => nodes
            .filter(node => hits[node] || (!isFiltered && (weight(node) || selection.includes(node))))
            .sort((a, b) => this.turnover[a] - this.turnover[b] || weight(a) - weight(b));
        const pending = listed(rootsOf(this.nodes), this.query !== '')
            .map(node => ({node, depth: 0, isFiltered: this.query !== ''}));
        for (let row = pending.pop(); row; row = pending.pop()) {
            const {node, depth} = row, isFiltered = row.isFiltered && !this.matches(node);
            const children = listed(this.nodes[node].children, isFiltered);
            const isOpen = children.length > 0 && this.expanded.has(node);
            const [before, after] = (isOpen ? this.own : this.inclusive).map(values => values[node]);
            rows.push({node, depth, isOpen, hasChildren: children.length > 0, before, after});
            if (isOpen)
                children.forEach(child => pending.push({node: child, depth: depth + 1, isFiltered}));
        }
        return rows;
    }

    /**
     * @param {ReturnType<ChangeTree['rows']>[number]} row
     * @param {number} largest The change that fills a bar.
     */
    drawRow({node, depth, isOpen, hasChildren, before, after}, largest) {
        const callpath = this.nodes[node], {name, name_before: former, only} = callpath;
        const remark = [siteName(callpath), former && `was ${former}`].filter(text => text).join(', ');
        const indent = `padding-left: min(${14 * depth}px, 18vw)`;
        return element('tr', {'data-callpath': node, class: node === this.selected && 'selected',
            onclick: () => hasChildren && this.toggle(node)},
        element('td', {title: `${name} ${remark}`, style: indent}, element('div', {},
            element('button', {class: 'fold', disabled: !hasChildren, 'aria-label': 'Callees',
                'aria-expanded': String(isOpen)}),
            element(this.matches(node) ? 'mark' : 'span', {class: 'name cut'},
                ...this.split(shortName(name)).map(piece => element('span', {}, piece))),
            only && !this.nodes[callpath.parent]?.only &&
                element('span', {class: 'only'}, only === 'after' ? 'new' : 'gone'),
            element('span', {class: 'muted'}, remark))),
        ...changeTexts(before, after, this.unit).map(text => element('td', {class: 'number'}, text)),
        element('td', {}, changeBar(changeOf(before, after) / largest)));
    }

    draw() {
        const rows = this.rows(), hidden = rows.length - this.limit;
        const largest = rows.reduce((most, row) => Math.max(most, Math.abs(row.after - row.before)), 0);
        const extend = () => {
            this.limit += PAGE_ROWS;
            this.draw();
        };
        fill(this.body, ...rows.slice(0, this.limit).map(row => this.drawRow(row, largest)));
        fill(this.footer,
            !rows.length && (this.query ? 'No call path matches.' : 'Neither run has any of this metric.'),
            hidden > 0 &&
                element('button', {class: 'link', onclick: extend}, `Show more (${formatInteger(hidden)} rows left)`));
    }
}
