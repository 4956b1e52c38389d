/* Locations against time. Where several share a line, it shows the worst of them, so that no outlier is lost. */
import {severityColour, severityLegend, themeColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {formatPrecision, formatValue} from '../shell/format.js';
import {setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {largest} from './courses.js';
import {TimeAxis} from './time_axis.js';

/** @typedef {ReturnType<typeof import('./courses.js').locationGrid>} Grid */

const THINNEST_LINE = 2, LABEL_SPACING = 16;

/** @param {Slices} slices */
export function createHeat(slices) {
    const bounds = slices.bounds;
    const canvas = element('canvas', {class: 'heat', role: 'img', 'aria-label': 'Each location in each time slice'});
    const scale = element('div'), note = element('p', {class: 'note'}), axis = new TimeAxis(canvas, slices);
    const count = bounds.length - 1;
    /** @type {Grid} */
    let grid;
    let unit = 's', perLine = 1, lines = 1;

    /**
     * The row with the largest value among a line's.
     * @param {number} line
     * @param {number} slice
     */
    function worstRow(line, slice) {
        let worst = line * perLine;
        for (let row = worst + 1; row < Math.min((line + 1) * perLine, grid.rows); row++)
            worst = grid.values[row * count + slice] > grid.values[worst * count + slice] ? row : worst;
        return worst;
    }

    axis.listen(({slice, down}) => setState({location: grid.firsts[worstRow(Math.floor(down * lines), slice)]}));
    attachTooltip(canvas, event => {
        const place = axis.locate(event);
        if (!place)
            return null;
        const row = worstRow(Math.floor(place.down * lines), place.slice);
        return [`${grid.name(row, row + 1)}: ${formatValue(grid.values[row * count + place.slice], unit)}`,
            axis.sliceName(place.slice)];
    });

    /**
     * @param {Grid} newGrid
     * @param {string} newUnit
     * @param {State} state
     */
    function draw(newGrid, newUnit, state) {
        [grid, unit] = [newGrid, newUnit];
        canvas.style.maxHeight = `${32 + 40 * grid.rows}px`;
        const most = largest(grid.values), height = axis.bottom - axis.top;
        perLine = Math.ceil(grid.rows / Math.max(1, Math.floor(height / THINNEST_LINE)));
        lines = Math.ceil(grid.rows / perLine);
        fill(scale, severityLegend('0', formatValue(most, unit)));
        note.textContent = [perLine > 1 && `Each line shows the largest of ${perLine} neighbours.`,
            grid.perRow > 1 && `For a call path, a run of this size keeps sums over ${grid.perRow} locations each.`,
            formatPrecision(grid)].filter(sentence => sentence).join(' ');

        const context = axis.begin();
        const y = (/** @type {number} */ line) => Math.round(axis.top + height * line / lines);
        const labelEvery = 2 ** Math.max(0, Math.ceil(Math.log2(LABEL_SPACING * lines / height)));
        for (let line = 0; line < lines; line += labelEvery) {
            const name = grid.name(line * perLine, line * perLine).replace(', thread ', ' · ')
                .replace(/, device (\d+), stream /, ' · dev $1.');
            context.fillText(name, axis.left - 8, labelEvery > 1 ? y(line) + 4 : (y(line) + y(line + 1)) / 2,
                axis.left - 8);
        }
        const empty = themeColour('--raised'), gap = height / lines > 8 ? 1 : 0;
        for (let slice = 0; slice < count; slice++) {
            const {left, width} = axis.column(slice);
            for (let line = 0; line < lines; line++) {
                const value = grid.values[worstRow(line, slice) * count + slice];
                context.fillStyle = value > 0 ? severityColour(value / most) : empty;
                context.fillRect(left, y(line), width - (width > 5 ? gap : 0), y(line + 1) - y(line) - gap);
            }
        }
        axis.fadeOutside(context, state);
        const selected = grid.firsts.indexOf(state.location - state.location % grid.perRow);
        if (state.location >= 0 && selected >= 0) {
            const line = Math.floor(selected / perLine);
            context.strokeStyle = themeColour('--accent');
            context.lineWidth = 2;
            context.strokeRect(axis.left - 1, y(line) - 1, axis.right - axis.left + 1, y(line + 1) - y(line) + 1);
        }
    }
    return {canvas, scale, note, draw};
}
