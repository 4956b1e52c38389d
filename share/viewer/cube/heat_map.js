/* Each location that the selection is compared over as a cell, in reading order. */
import {pointerPosition, prepareCanvas} from '../shell/canvas.js';
import {severityColour, severityLegend, severityRgb, themeColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {formatPrecision, formatValue} from '../shell/format.js';
import {locationName} from '../shell/names.js';
import {getState, setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {NOTABLE_RATIO, nodeMeans} from './system_pane.js';

/** @typedef {import('./view.js').Distribution} Distribution */

const AXIS_WIDTH = 68, MARGIN = 5, MAX_CELL_HEIGHT = 56, LABEL_HEIGHT = 18, VALUE_WIDTH = 54;

/**
 * The number of columns that makes cells about square, and puts equal places of each process and node in one column.
 * @param {Model['locations']} locations
 * @param {number} aspect
 */
function columnCount(locations, aspect) {
    const rankCount = new Set(locations.map(({rank}) => rank)).size;
    const count = locations.length, ideal = Math.min(count, Math.sqrt(count * aspect));
    const [perRank, perNode] = [rankCount, new Set(locations.map(location => location.node)).size]
        .map(parts => count % parts ? 1 : count / parts);
    if (count === perRank * rankCount && rankCount <= 8 && perRank <= 32)
        return perRank;
    const misfit = (/** @type {number} */ columns) => Math.abs(Math.log(columns / ideal)) +
        (columns % perRank && perRank % columns ? 1 : 0) + (columns % perNode && perNode % columns ? 0.5 : 0);
    return Array.from({length: Math.min(count, Math.ceil(2 * ideal))}, (_, i) => i + 1)
        .reduce((best, columns) => misfit(columns) < misfit(best) ? columns : best, 1);
}

/**
 * @param {Model} model
 * @param {number[]} peers
 * @param {number} width
 * @param {number} height
 */
function layOut(model, peers, width, height) {
    const room = Math.max(1, width - AXIS_WIDTH - MARGIN), depth = Math.max(1, height - 2 * MARGIN);
    const columns = columnCount(peers.map(location => model.locations[location]), room / depth);
    const rows = Math.ceil(peers.length / columns);
    const cellWidth = room / columns, cellHeight = Math.min(MAX_CELL_HEIGHT, depth / rows);
    const gap = Math.min(cellWidth, cellHeight) >= 20 ? 2 : Number(Math.min(cellWidth, cellHeight) >= 7);
    const ratio = window.devicePixelRatio, snap = (/** @type {number} */ at) => Math.round(at * ratio) / ratio;
    return {
        columns, rows, cellWidth, cellHeight,
        /**
         * @param {number} cell
         * @returns {[number, number, number, number]}
         */
        box(cell) {
            const x = AXIS_WIDTH + cell % columns * cellWidth;
            const y = MARGIN + Math.floor(cell / columns) * cellHeight;
            return [snap(x), snap(y), snap(x + cellWidth) - snap(x) - gap, snap(y + cellHeight) - snap(y) - gap];
        },
        /** @param {{x: number, y: number}} point */
        locationAt({x, y}) {
            const column = Math.floor((x - AXIS_WIDTH) / cellWidth), row = Math.floor((y - MARGIN) / cellHeight);
            return column >= 0 && column < columns ? peers[row * columns + column] ?? -1 : -1;
        },
    };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {ReturnType<typeof layOut>} layout
 * @param {Distribution} distribution
 */
function drawCells(context, layout, {values, peers, unit, severity}) {
    const hasText = layout.cellWidth >= VALUE_WIDTH && layout.cellHeight >= LABEL_HEIGHT, empty = themeColour('--grid');
    context.textAlign = 'center';
    peers.forEach((location, cell) => {
        const [x, y, width, height] = layout.box(cell), value = values[location];
        context.fillStyle = value ? severityColour(severity(value)) : empty;
        context.fillRect(x, y, width, height);
        if (hasText) {
            const [red, green, blue] = severityRgb(severity(value));
            context.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 140 ? '#000' : '#fff';
            context.fillText(formatValue(value, unit), x + width / 2, y + height / 2);
        }
    });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {[number, number, number, number]} box
 * @param {string} colour
 */
function drawFrame(context, [x, y, width, height], colour) {
    const grow = width < 10 ? 3 : 0;
    for (const [style, lineWidth] of /** @type {const} */ ([[themeColour('--surface'), 4], [colour, 2]])) {
        Object.assign(context, {strokeStyle: style, lineWidth});
        context.strokeRect(x - grow, y - grow, width + 2 * grow, height + 2 * grow);
    }
}

/** @param {Model} model */
export function createHeatMap(model) {
    let layout = layOut(model, [], 1, 1), describe = (/** @type {number} */ location) => String(location);
    /** @type {(event: MouseEvent) => number} */
    const locationAt = event => layout.locationAt(pointerPosition(canvas, event));
    const canvas = element('canvas', {role: 'img', 'aria-label': 'The values of the system tree as a heat map',
        onclick: event => setState({location: locationAt(event)})});
    attachTooltip(canvas, event => {
        const location = locationAt(event);
        return location < 0 ? null :
            [`${locationName(model, location)} on ${model.locations[location].node}`, describe(location)];
    });
    const heading = element('div', {class: 'heading'}), statistics = element('div', {class: 'statistics'});
    const precision = element('p', {id: 'precision', class: 'note'});
    return {
        root: element('section', {id: 'heat-map', class: 'card'}, heading, element('div', {class: 'plot'}, canvas),
            statistics, precision),
        /**
         * @param {State} state
         * @param {Distribution} distribution
         */
        draw(state, distribution) {
            const {values, peers, unit, low, high, floor, ceiling, total, error} = distribution;
            const hottest = peers.find(location => values[location] === high) ?? -1;
            const isUneven = high - low > 2 * error * Math.abs(high);
            const mean = total / peers.length, format = (/** @type {number} */ value) => formatValue(value, unit);
            const [node] = isUneven && mean > 0 ? nodeMeans(model, values, peers) : [];
            const selectNode = () =>
                setState({location: -1, options: {...getState().options, system: String(node.node)}});
            describe = location => format(values[location]);
            fill(heading, element('h2', {}, 'Heat map'), severityLegend(format(floor), format(ceiling)));
            fill(statistics, element('span', {}, `${isUneven ? 'Mean' : 'Each'} ${format(mean)}`),
                isUneven && high >= NOTABLE_RATIO * mean && element('span', {},
                    `Most ${format(high)}${mean > 0 ? ` (${(high / mean).toFixed(2)} × mean)` : ''} on `,
                    element('button', {class: 'link', onclick: () => setState({location: hottest})},
                        locationName(model, hottest))),
                node?.ratio >= NOTABLE_RATIO && element('span', {id: 'top-node'}, 'Highest node: ',
                    element('button', {class: 'link', onclick: selectNode}, node.name),
                    ` (${node.ratio.toFixed(2)} × mean)`));
            precision.textContent = formatPrecision(distribution);

            const {context, width, height} = prepareCanvas(canvas);
            layout = layOut(model, peers, width, height);
            drawCells(context, layout, distribution);
            Object.assign(context, {fillStyle: themeColour('--muted'), textAlign: 'right'});
            const step = 2 ** Math.max(0, Math.ceil(Math.log2(LABEL_HEIGHT / layout.cellHeight)));
            for (let row = 0; row < layout.rows; row += step) {
                context.fillText(`rank ${model.locations[peers[row * layout.columns]].rank}`, AXIS_WIDTH - 6,
                    MARGIN + (row + 0.5) * layout.cellHeight);
            }
            if (isUneven && layout.cellWidth < 10)
                drawFrame(context, layout.box(peers.indexOf(hottest)), themeColour('--text'));
            if (peers.includes(state.location))
                drawFrame(context, layout.box(peers.indexOf(state.location)), themeColour('--accent'));
        },
    };
}
