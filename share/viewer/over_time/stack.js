/* The selection's course as stacked bars, with a legend that selects the parts. */
import {axisTicks} from '../shell/canvas.js';
import {themeColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {formatValue} from '../shell/format.js';
import {setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {largest, total} from './courses.js';
import {Frame} from './frame.js';

/** @typedef {import('./courses.js').Part} Part */

const PALETTE = ['--computation', '--threads', '--mpi', '--thread-wait', '--mpi-wait', '--overhead'];

/**
 * Parts of one kind get ever paler shades of its colour.
 * @param {Part[]} parts
 * @param {number} index
 */
function shade(parts, index) {
    const colour = parts[index].colour;
    const earlier = parts.slice(0, index).filter(part => colour && part.colour === colour);
    return themeColour(colour ?? PALETTE[index]) + Math.round(255 * 0.62 ** earlier.length).toString(16);
}

/**
 * @param {Part[]} parts
 * @param {number} index
 */
function swatch(parts, index) {
    return element('span', {class: 'swatch', style: `background: ${shade(parts, index)}`});
}

/**
 * @param {Frame} frame
 * @param {CanvasRenderingContext2D} context
 * @param {{kind: string, from: number, until: number}} trend
 */
function markPhase(frame, context, trend) {
    const left = frame.x(trend.from), width = frame.x(trend.until) - left;
    context.fillStyle = themeColour('--selected');
    context.fillRect(left, 0, width, frame.bottom);
}

/** @param {import('../model/slices.js').Slices} slices */
export function createStack(slices) {
    const bounds = slices.bounds;
    const canvas = element('canvas', {class: 'stack', role: 'img', 'aria-label': 'The selection in each time slice'});
    const legend = element('div', {class: 'parts'}), frame = new Frame(canvas, slices);
    /** @type {{parts: Part[], whole: Float64Array, unit: string}} */
    let shown = {parts: [], whole: new Float64Array(), unit: 's'};

    frame.listen(({slice}) => setState({from: bounds[slice], until: bounds[slice + 1]}));
    attachTooltip(canvas, event => {
        const slice = frame.locate(event)?.slice;
        return slice === undefined ? null : [
            `${frame.sliceName(slice)}: ${formatValue(shown.whole[slice], shown.unit)}`,
            ...shown.parts.map((part, index) => part.values[slice] > 0 &&
                element('span', {}, swatch(shown.parts, index),
                    ` ${part.name}: ${formatValue(part.values[slice], shown.unit)}`))];
    });

    /**
     * @param {typeof shown} data
     * @param {import('../shell/state.js').State} state
     * @param {{kind: string, from: number, until: number} | undefined} trend The selected finding's.
     */
    function draw(data, state, trend) {
        const {parts, whole, unit} = shown = data;
        const isChosen = (/** @type {number} */ slice) =>
            bounds[slice + 1] > (state.from ?? -Infinity) && bounds[slice] < (state.until ?? Infinity);
        fill(legend, ...parts.map(({name, values, selection}, index) =>
            element('button', {disabled: !selection, title: name, onclick: () => setState({...selection, finding: -1})},
                swatch(parts, index), element('span', {class: 'name'}, name), element('span', {class: 'value'},
                    formatValue(total(values.filter((_, slice) => isChosen(slice))), unit)))));

        const context = frame.begin(), most = largest(whole) || 1;
        const y = (/** @type {number} */ value) => Math.round(frame.bottom - (frame.bottom - frame.top) * value / most);
        if (trend?.kind === 'phase')
            markPhase(frame, context, trend);
        for (const value of largest(whole) ? axisTicks(0, most, 5) : [0]) {
            context.fillStyle = themeColour('--grid');
            context.fillRect(frame.left, y(value), frame.right - frame.left, 1);
            context.fillStyle = themeColour('--muted');
            context.fillText(formatValue(value, unit), frame.left - 8, y(value));
        }
        const below = new Float64Array(whole.length);
        parts.forEach((part, index) => {
            context.fillStyle = shade(parts, index);
            part.values.forEach((value, slice) => {
                const {left, width} = frame.column(slice), base = y(below[slice]);
                below[slice] += value;
                context.fillRect(left, base, width > 5 ? width - 1 : width, y(below[slice]) - base);
            });
        });
        frame.fadeOutside(context, state);
    }
    return {root: element('div', {}, canvas, legend), draw};
}
