/* Every metric that the call path has, each with its course in miniature, so that the odd one out catches the eye. */
import {rootsOf} from '../model/trees.js';
import {prepareCanvas} from '../shell/canvas.js';
import {themeColour} from '../shell/colour.js';
import {element, fill} from '../shell/dom.js';
import {formatValue} from '../shell/format.js';
import {setState} from '../shell/state.js';
import {largest, total} from './courses.js';

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Float64Array} values
 */
function drawSpark(canvas, values) {
    const {context, width, height} = prepareCanvas(canvas), most = largest(values), step = width / values.length;
    context.fillStyle = themeColour('--grid');
    context.fillRect(0, height - 1, width, 1);
    context.fillStyle = themeColour('--accent');
    const x = (/** @type {number} */ slice) => step < 1 ? slice * step : Math.round(slice * step);
    values.forEach((value, slice) =>
        context.fillRect(x(slice), height, x(slice + 1) - x(slice), -height * value / most));
}

/** @param {Model} model */
export function createMetricList(model) {
    const root = element('div', {class: 'metrics', role: 'listbox', 'aria-label': 'Metrics'});
    /** @type {Map<number, HTMLElement>} */
    const rows = new Map();
    /** @type {Float64Array[]} Each metric's course with its children. */
    let whole = [];

    root.addEventListener('keydown', event => {
        const row = /** @type {HTMLElement} */ (event.target);
        const next = {ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling}[event.key];
        if (next instanceof HTMLElement) {
            event.preventDefault();
            next.focus();
            next.click();
        }
    });

    /** @param {Float64Array[]} own Each metric's course without its children. */
    function rebuild(own) {
        whole = own.map(values => values.slice());
        for (let metric = whole.length; metric-- > 0;) {
            const parent = whole[model.metrics[metric].parent];
            parent?.forEach((_, slice) => { parent[slice] += whole[metric][slice]; });
        }
        rows.clear();
        const add = (/** @type {number} */ metric, /** @type {number} */ depth) => {
            const {id, name, meaning, children} = model.metrics[metric];
            if (!(total(whole[metric]) > 0))
                return;
            rows.set(metric, element('button', {role: 'option', 'data-metric': id, title: `${name}: ${meaning ?? id}`,
                onclick: () => setState({metric, metricInclusive: true, finding: -1})},
            element('span', {class: 'name', style: `padding-left: ${7 * depth}px`}, name), element('canvas'),
            element('span', {class: 'value'})));
            children.forEach(child => add(child, depth + 1));
        };
        rootsOf(model.metrics).forEach(metric => add(metric, 0));
        fill(root, ...rows.values());
        rows.forEach((row, metric) => drawSpark(/** @type {HTMLCanvasElement} */ (row.children[1]), whole[metric]));
    }

    /**
     * @param {number} selected
     * @param {import('./courses.js').Chosen} chosen
     */
    function select(selected, chosen) {
        rows.forEach((row, metric) => {
            row.setAttribute('aria-selected', String(metric === selected));
            row.children[2].textContent = formatValue(total(whole[metric], chosen), model.metrics[metric].unit);
        });
        rows.get(selected)?.scrollIntoView({block: 'nearest'});
    }
    return {root, rebuild, select};
}
