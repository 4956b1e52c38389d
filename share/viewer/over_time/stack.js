/* The selection's course as stacked bars, with a legend that selects the parts. */
import {axisTicks} from '../shell/canvas.js';
import {themeColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {formatValue} from '../shell/format.js';
import {setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {largest, total} from './courses.js';
import {TimeAxis} from './time_axis.js';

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
 * @param {TimeAxis} axis
 * @param {CanvasRenderingContext2D} context
 * @param {{kind: string, from: number, until: number}} trend
 */
function markPhase(axis, context, trend) {
    const left = axis.x(trend.from), width = axis.x(trend.until) - left;
    context.fillStyle = themeColour('--selected');
    context.fillRect(left, 0, width, axis.bottom);
}

/** @param {Slices} slices */
export function createStack(slices) {
    const bounds = slices.bounds;
    const canvas = element('canvas', {class: 'stack', role: 'img', 'aria-label': 'The selection in each time slice'});
    const legend = element('div', {class: 'parts'}), axis = new TimeAxis(canvas, slices);
    /** @type {{parts: Part[], whole: Float64Array, unit: string}} */
    let shown = {parts: [], whole: new Float64Array(), unit: 's'};

    axis.listen(({slice}) => setState({from: bounds[slice], until: bounds[slice + 1]}));
    attachTooltip(canvas, event => {
        const slice = axis.locate(event)?.slice;
        return slice === undefined ? null : [
            `${axis.sliceName(slice)}: ${formatValue(shown.whole[slice], shown.unit)}`,
            ...shown.parts.map((part, index) => part.values[slice] > 0 &&
                element('span', {}, swatch(shown.parts, index),
                    ` ${part.name}: ${formatValue(part.values[slice], shown.unit)}`))];
    });

    /**
     * @param {typeof shown} data
     * @param {import('./courses.js').Chosen} chosen
     */
    function list(data, chosen) {
        const {parts, unit} = shown = data;
        fill(legend, ...parts.map(({name, values, selection}, index) =>
            element('button', {disabled: !selection, title: name, onclick: () => setState({...selection, finding: -1})},
                swatch(parts, index), element('span', {class: 'name'}, name), element('span', {class: 'value'},
                    formatValue(total(values, chosen), unit)))));
    }

    /**
     * Draws what was listed.
     * @param {State} state
     * @param {{kind: string, from: number, until: number} | undefined} trend The selected finding's.
     */
    function draw(state, trend) {
        const {parts, whole, unit} = shown, context = axis.begin(), most = largest(whole) || 1;
        const y = (/** @type {number} */ value) => Math.round(axis.bottom - (axis.bottom - axis.top) * value / most);
        if (trend?.kind === 'phase')
            markPhase(axis, context, trend);
        for (const value of largest(whole) ? axisTicks(0, most, 5) : [0]) {
            context.fillStyle = themeColour('--grid');
            context.fillRect(axis.left, y(value), axis.right - axis.left, 1);
            context.fillStyle = themeColour('--muted');
            context.fillText(formatValue(value, unit), axis.left - 8, y(value));
        }
        const below = new Float64Array(whole.length);
        parts.forEach((part, index) => {
            context.fillStyle = shade(parts, index);
            part.values.forEach((value, slice) => {
                const {left, width} = axis.column(slice), base = y(below[slice]);
                below[slice] += value;
                context.fillRect(left, base, width > 5 ? width - 1 : width, y(below[slice]) - base);
            });
        });
        axis.fadeOutside(context, state);
    }
    return {root: element('div', {}, canvas, legend), list, draw};
}
