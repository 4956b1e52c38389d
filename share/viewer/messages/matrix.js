/* Senders down, receivers across. */
import {pointerPosition, prepareCanvas} from '../shell/canvas.js';
import {severityColour, severityLegend, severityRgb, themeColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {unzoomed} from './filters.js';
import {MEASURES, addToMap, blockName, describeSums} from './flows.js';

const MARGIN = {left: 58, top: 40, right: 4, bottom: 4};
const SMALLEST_CELL = 4, LABELLED_CELL = 56, GAPPED_CELL = 12;

/** @param {Traffic} traffic */
export function createMatrix(traffic) {
    const canvas = element('canvas', {id: 'matrix', role: 'img', 'aria-label': 'Messages by sender and receiver'});
    const legend = element('div');
    /** @type {Map<number, import('./flows.js').Sums>} By row and column. */
    let cells = new Map();
    /** @type {{first: number, name: string}[]} The ranks of each row and column. */
    let groups = [];
    let left = 0, side = 1;

    /** @param {MouseEvent} event */
    function cellAt(event) {
        const {x, y} = pointerPosition(canvas, event);
        const row = Math.floor((y - MARGIN.top) / side), column = Math.floor((x - left) / side);
        const sums = cells.get(row * groups.length + column);
        return groups[row] && groups[column] ? {sender: groups[row].name, receiver: groups[column].name, sums} : null;
    }
    attachTooltip(canvas, event => {
        const cell = cellAt(event), noun = (/** @type {string} */ name) => name.includes('–') ? 'ranks' : 'rank';
        return cell && [`From ${noun(cell.sender)} ${cell.sender} to ${noun(cell.receiver)} ${cell.receiver}`,
            ...cell.sums ? describeSums(cell.sums) : ['No messages']];
    });
    canvas.addEventListener('click', event => {
        const cell = cellAt(event);
        if (cell)
            setState({ranks: cell.sender.replace('–', '-'), options: unzoomed()});
    });

    /** @param {CanvasRenderingContext2D} context */
    function drawAxes(context) {
        const size = side * groups.length, every = 2 ** Math.max(0, Math.ceil(Math.log2(36 / side)));
        context.fillStyle = themeColour('--muted');
        for (let i = 0; i < groups.length; i += every) {
            context.textAlign = 'center';
            context.fillText(`${groups[i].first}`, left + (i + 0.5) * side, MARGIN.top - 10);
            context.textAlign = 'right';
            context.fillText(`${groups[i].first}`, left - 7, MARGIN.top + (i + 0.5) * side);
        }
        context.textAlign = 'center';
        context.fillText('Receiving rank', left + size / 2, 8);
        context.rotate(-Math.PI / 2);
        context.fillText('Sending rank', -MARGIN.top - size / 2, left - MARGIN.left + 8);
    }

    /**
     * Returns how many neighbours on the axis share a cell.
     * @param {{axis: number[], pairs: import('./flows.js').Pair[]}} selection
     * @param {import('./flows.js').Measure} measure
     */
    function draw({axis, pairs}, measure) {
        fill(legend, severityLegend('0', '0')); // It takes its room before the canvas is measured.
        const {context, width, height} = prepareCanvas(canvas), {format} = MEASURES[measure];
        const size = Math.max(40, Math.min(width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom));
        const joined = 2 ** Math.max(0, Math.ceil(Math.log2(axis.length * SMALLEST_CELL / size)));
        groups = axis.flatMap((first, i) => i % joined ? [] :
            [{first, name: blockName(traffic, first, axis[Math.min(i + joined, axis.length) - 1])}]);
        side = size / Math.max(1, groups.length);
        left = Math.round(MARGIN.left + (width - MARGIN.left - MARGIN.right - size) / 2);
        const place = new Map(axis.map((first, i) => [first, Math.floor(i / joined)]));
        cells = new Map();
        for (const pair of pairs)
            addToMap(cells, (place.get(pair.sender) ?? 0) * groups.length + (place.get(pair.receiver) ?? 0), {...pair});
        const most = [...cells.values()].reduce((largest, sums) => Math.max(largest, sums[measure]), 0);
        const severity = (/** @type {import('./flows.js').Sums} */ sums) => sums[measure] / (most || 1);

        const gap = side >= GAPPED_CELL ? 2 : 0;
        const paint = (/** @type {number} */ key) => {
            const x = left + key % groups.length * side, y = MARGIN.top + Math.floor(key / groups.length) * side;
            context.fillRect(Math.round(x), Math.round(y), Math.round(x + side) - Math.round(x) - gap,
                Math.round(y + side) - Math.round(y) - gap);
            return {x: x + side / 2, y: y + side / 2};
        };
        context.fillStyle = themeColour('--page');
        if (gap)
            Array.from({length: groups.length ** 2}, (_, key) => paint(key));
        else
            context.fillRect(left, MARGIN.top, size, size);
        context.textAlign = 'center';
        for (const [key, sums] of cells) {
            context.fillStyle = severityColour(severity(sums));
            const {x, y} = paint(key);
            if (side >= LABELLED_CELL) {
                const [red, green] = severityRgb(severity(sums));
                context.fillStyle = red + 2 * green > 420 ? 'black' : 'white';
                context.fillText(format(sums[measure]), x, y);
            }
        }
        drawAxes(context);
        fill(legend, severityLegend('0', format(most)));
        return joined;
    }
    return {canvas, legend, draw};
}
