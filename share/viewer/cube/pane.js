/* One of the three trees. Only the lines in sight exist as elements, and all that it shows follows from the state. */
import {pathTo, subtree} from '../model/trees.js';
import {severityColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {formatInteger, formatPercent, formatValue} from '../shell/format.js';
import {getState, setOption, setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {encodeNodes, listLines, openNodes} from './outline.js';

/** @typedef {import('./outline.js').Line} Line */

const LINE_HEIGHT = 24, SPARE_LINES = 4, MAX_INDENT = 12;

export class Pane {
    /**
     * @param {string} id Also the start of its options' names.
     * @param {string} title
     * @param {Child} [control]
     */
    constructor(id, title, control) {
        this.id = id;
        this.tree = /** @type {import('./outline.js').Tree} */ ({});
        /** @type {Set<number>} */
        this.open = new Set();
        /** @type {Line[]} */
        this.lines = [];
        this.indent = MAX_INDENT;
        this.revealed = '';
        this.caption = element('div', {class: 'caption'});
        this.absence = element('p', {class: 'note', role: 'status'});
        this.search = element('input', {type: 'search', placeholder: 'Search', 'aria-label': `Search: ${title}`,
            oninput: event => setOption(`${id}Search`, event.target.value),
            onkeydown: event => this.onSearchKey(event)});
        this.content = element('div', {class: 'lines'});
        this.list = element('div', {class: 'tree', role: 'tree', 'aria-label': title, tabindex: 0,
            onscroll: () => this.drawLines(), onclick: event => this.onClick(event),
            onkeydown: event => this.onKey(event)}, this.content);
        attachTooltip(this.list, event => this.describe(this.lineAt(event)));
        this.root = element('section', {id: `pane-${id}`, class: 'card pane'},
            element('div', {class: 'heading'}, element('h2', {}, title), control),
            element('div', {class: 'heading'}, this.search,
                element('button', {class: 'hottest', title: 'Expand to the hottest (h)',
                    onclick: () => this.selectHottest()}, 'Hottest')),
            this.caption, this.absence, this.list);
    }

    /** @param {import('./outline.js').Tree} tree */
    draw(tree) {
        const {options} = getState(), query = options[`${this.id}Search`] ?? '';
        this.tree = tree;
        this.open = openNodes(tree, options[`${this.id}Open`]);
        this.lines = listLines(tree, this.open, query);
        if (this.search.value !== query)
            this.search.value = query;
        this.caption.textContent = this.caption.title = tree.caption;
        this.absence.textContent = tree.absence ?? '';
        this.content.style.height = `${this.lines.length * LINE_HEIGHT}px`;
        const depth = this.lines.reduce((deepest, line) => Math.max(deepest, line.depth), 1);
        this.indent = Math.min(MAX_INDENT, 0.3 * this.list.clientWidth / depth);
        this.revealSelection();
        this.drawLines();
    }

    get position() {
        return this.lines.findIndex(line => line.node === this.tree.selected);
    }

    /** Only when the selection has moved, so that the user can scroll away from it. */
    revealSelection() {
        const {list, position} = this, top = position * LINE_HEIGHT, place = `${this.tree.selected} ${position}`;
        const below = top + LINE_HEIGHT - list.scrollTop - list.clientHeight, above = list.scrollTop - top;
        if (place !== this.revealed && position >= 0) {
            if (Math.max(below, above) > LINE_HEIGHT)
                list.scrollTop = top - list.clientHeight / 2;
            else
                list.scrollTop += Math.max(0, below) - Math.max(0, above);
        }
        this.revealed = place;
    }

    drawLines() {
        const first = Math.max(0, Math.floor(this.list.scrollTop / LINE_HEIGHT) - SPARE_LINES);
        const count = Math.ceil(this.list.clientHeight / LINE_HEIGHT) + 2 * SPARE_LINES;
        this.content.style.paddingTop = `${first * LINE_HEIGHT}px`;
        fill(this.content, ...this.lines.slice(first, first + count).map(line => this.createLine(line)),
            !this.lines.length && element('p', {class: 'note'}, 'Nothing matches.'));
        this.list.setAttribute('aria-activedescendant', `${this.id}-${this.tree.selected}`);
    }

    /**
     * A search hides some children of the nodes that it opens, so these keep their value with all below them.
     * @param {{isOpen: boolean}} line
     */
    showsOwn({isOpen}) {
        return isOpen && !this.search.value.trim();
    }

    /** @param {Line} line */
    createLine({node, depth, isOpen, isParent, isMatch}) {
        const {tree} = this, {unit, whole} = tree.scale(node);
        const {name, pieces = [name], scope, detail} = tree.label(node);
        // The selection's value has to stay the one that is passed on, also during a search.
        const isOwn = !tree.hasOnlyLeafValues &&
            (node === tree.selected ? tree.isSelectedOpen : this.showsOwn({isOpen}));
        const value = (isOwn ? tree.own : tree.inclusive)[node], share = whole ? Math.abs(value / whole) : 0;
        const text = getState().options.values === 'percent' ? formatPercent(value / whole) : formatValue(value, unit);
        const colour = severityColour(tree.severity?.(node, value) ?? Math.sqrt(share));
        return element('div', {id: `${this.id}-${node}`, role: 'treeitem', 'aria-level': depth + 1,
            class: `line${tree.inclusive[node] ? '' : ' zero'}${isMatch ? ' match' : ''}`,
            'aria-selected': String(node === tree.selected), 'aria-expanded': isParent && String(isOpen)},
        element('span', {class: `value${value ? '' : ' nothing'}${isOpen && !isOwn ? ' subtotal' : ''}`}, text),
        element('span', {class: 'twisty', style: `margin-left: ${depth * this.indent}px`}),
        element('span', {class: 'chip', style: value ? `background: ${colour}` : undefined}),
        element('span', {class: 'label'}, scope && element('span', {class: 'scope'}, element('bdi', {}, scope)),
            element('span', {class: 'name cut'}, ...pieces.map(piece => element('span', {}, piece))),
            detail && element('span', {class: 'detail'}, detail)));
    }

    /** @param {MouseEvent} event */
    lineAt(event) {
        const id = /** @type {Element} */ (event.target).closest('.line')?.id;
        return this.lines.find(line => `${this.id}-${line.node}` === id);
    }

    /** @param {Line | undefined} line */
    describe(line) {
        if (!line)
            return null;
        const {tree} = this, {node} = line, {unit, whole} = tree.scale(node), label = tree.label(node);
        const amount = (/** @type {number} */ value) =>
            `${unit === 's' ? formatValue(value, unit) : formatInteger(value)} (${formatPercent(value / whole)})`;
        return [label.full ?? label.name, label.detail, `In all: ${amount(tree.inclusive[node])}`,
            line.isParent && !tree.hasOnlyLeafValues && `Its own: ${amount(tree.own[node])}`];
    }

    /**
     * @param {number} node
     * @param {boolean} isOpen
     * @param {Record<string, string>} [options]
     */
    select(node, isOpen, options) {
        this.open[isOpen ? 'add' : 'delete'](node);
        const changes = this.tree.select(node, isOpen), open = {[`${this.id}Open`]: encodeNodes(this.open)};
        setState({...changes, options: {...getState().options, ...changes.options, ...options, ...open}});
    }

    /**
     * Ends a search too, as that decides what is open while it lasts.
     * @param {number} node
     * @param {boolean} isOpen
     */
    reveal(node, isOpen) {
        pathTo(this.tree.nodes, node).forEach(step => this.open.add(step));
        this.select(node, isOpen, {[`${this.id}Search`]: ''});
    }

    selectHottest() {
        const node = this.tree.hottest();
        if (node >= 0)
            this.reveal(node, this.tree.nodes[node].children.some(child => this.tree.isListed?.(child) ?? true));
        this.list.focus();
    }

    /** @param {Line} line */
    toggle({node, isOpen}) {
        if (this.search.value || pathTo(this.tree.nodes, this.tree.selected).includes(node)) {
            this.reveal(node, !isOpen);
        } else {
            this.open[isOpen ? 'delete' : 'add'](node);
            setOption(`${this.id}Open`, encodeNodes(this.open));
        }
    }

    /** @param {MouseEvent} event */
    onClick(event) {
        const line = this.lineAt(event), isOnTwisty = /** @type {Element} */ (event.target).matches('.twisty');
        if (line?.isParent && (isOnTwisty || event.detail === 2))
            this.toggle(line);
        else if (line)
            this.select(line.node, this.showsOwn(line));
    }

    /** @param {KeyboardEvent} event */
    onKey(event) {
        const {lines, position, tree} = this, line = lines[position] ?? lines[0];
        const page = Math.floor(this.list.clientHeight / LINE_HEIGHT);
        const moveTo = (/** @type {number} */ target) => {
            const next = lines[Math.max(0, Math.min(lines.length - 1, target))];
            this.select(next.node, this.showsOwn(next));
        };
        /** @type {Record<string, () => unknown>} */
        const actions = {
            ArrowDown: () => moveTo(position + 1),
            ArrowUp: () => moveTo(position - 1),
            PageDown: () => moveTo(position + page),
            PageUp: () => moveTo(position - page),
            Home: () => moveTo(0),
            End: () => moveTo(lines.length),
            ArrowRight: () => line.isOpen ? moveTo(position + 1) : line.isParent && this.toggle(line),
            ArrowLeft: () => line.isOpen ? this.toggle(line) :
                line.depth && moveTo(lines.findIndex(other => other.node === tree.nodes[line.node].parent)),
            Enter: () => line.isParent && this.toggle(line),
            '*': () => {
                subtree(tree.nodes, line.node).forEach(node => this.open.add(node));
                this.reveal(line.node, line.isParent);
            },
            h: () => this.selectHottest(),
            '/': () => this.search.focus(),
        };
        if (line && actions[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            actions[event.key]();
        }
    }

    /** @param {KeyboardEvent} event */
    onSearchKey(event) {
        const {lines, position} = this;
        const matches = [...lines.slice(position + 1), ...lines].filter(line => line.isMatch);
        const next = matches.find(line => this.tree.inclusive[line.node]) ?? matches[0];
        if (event.key === 'Enter' && next)
            this.select(next.node, false);
        else if (event.key === 'ArrowDown')
            this.list.focus();
    }
}
