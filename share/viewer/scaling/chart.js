/* Lines over the number of cores or devices, which lie on a logarithmic axis. */
import {axisTicks} from '../shell/canvas.js';
import {element, shape} from '../shell/dom.js';
import {formatInteger, formatPlural} from '../shell/format.js';
import {attachTooltip} from '../shell/tooltip.js';

const HEIGHT = 250, LEFT = 58, RIGHT = 22, TOP = 10, BOTTOM = 38, LABEL_WIDTH = 44;

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {string} colour A variable of theme.css.
 * @property {(number | null)[]} values By run.
 * @property {boolean} [isDashed] It is then a reference, and has no points.
 *
 * @typedef {object} Axis
 * @property {(values: number[]) => number[]} ticks Ascending; the first and the last are the axis's ends.
 * @property {(value: number) => number} place
 * @property {(value: number) => string} format
 */

/**
 * @param {(value: number) => string} format
 * @returns {Axis}
 */
export function linearAxis(format) {
    return {format, place: value => value, ticks(values) {
        const top = Math.max(...values), ticks = axisTicks(0, top, 6), last = ticks[ticks.length - 1];
        return last < 0.99 * top ? [...ticks, last + ticks[1]] : ticks;
    }};
}

/**
 * @param {(value: number) => string} format
 * @returns {Axis}
 */
export function doublingAxis(format) {
    return {format, place: Math.log2, ticks(values) {
        const low = Math.floor(Math.log2(Math.min(...values))), span = Math.log2(Math.max(...values)) - low;
        const step = Math.ceil(span / 6);
        return Array.from({length: Math.ceil(span / step) + 1}, (_, index) => 2 ** (low + index * step));
    }};
}

/**
 * What the study counts, each run's number of those, and the number beyond which more are wasted.
 * @param {import('./view.js').Study} study
 */
export function sizesOf({runs, worthwhile_cores: cores, worthwhile_devices: devices}) {
    return devices ? {unit: 'device', title: 'Devices', sizes: runs.map(run => run.devices ?? 0), worthwhile: devices} :
        {unit: 'core', title: 'Cores', sizes: runs.map(run => run.cores), worthwhile: cores};
}

/** @param {Line} line */
export function lineKey({colour, isDashed}) {
    return element('i', {class: 'key', style: `border-top: 3px ${isDashed ? 'dotted' : 'solid'} var(${colour})`});
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} anchor
 * @param {string} text
 */
function label(x, y, anchor, text) {
    const node = shape('text', {x, y, 'text-anchor': anchor});
    node.textContent = text;
    return node;
}

/**
 * Of several runs of one size, the line goes through the first, which is the fastest.
 * @param {Line} line
 * @param {number[]} sizes
 * @param {(run: number, value: number) => number[]} position
 */
function lineShapes({colour, values, isDashed}, sizes, position) {
    const points = values.flatMap((value, run) => value === null ? [] : [{run, at: position(run, value)}]);
    const joined = points.filter(({run}) => sizes[run] !== sizes[run - 1]).map(({at}) => at).join(' ');
    const group = shape('g', {class: isDashed ? 'series reference' : 'series'});
    group.style.color = `var(${colour})`;
    group.append(shape('polyline', {points: joined}),
        ...(isDashed ? [] : points.map(({at: [cx, cy]}) => shape('circle', {cx, cy, r: 3.5}))));
    return group;
}

/**
 * @param {string} title
 * @param {import('./view.js').Study} study
 * @param {Line[]} lines
 * @param {Axis} axis
 */
export function createChart(title, study, lines, axis) {
    const {runs} = study, {unit, title: axisTitle, sizes, worthwhile} = sizesOf(study);
    const root = element('div', {class: 'plot'}), most = sizes[sizes.length - 1];
    const ticks = axis.ticks(lines.flatMap(line => line.values.flatMap(value => value ?? [])));
    const low = axis.place(ticks[0]), high = axis.place(ticks[ticks.length - 1]), base = HEIGHT - BOTTOM;
    let width = 0;
    const x = (/** @type {number} */ size) =>
        LEFT + (width - LEFT - RIGHT) * Math.log(size / sizes[0]) / Math.log(most / sizes[0]);
    const y = (/** @type {number} */ value) => base - (base - TOP) * (axis.place(value) - low) / (high - low);
    attachTooltip(root, event => {
        const distances = sizes.map(size => Math.abs(root.getBoundingClientRect().left + x(size) - event.clientX));
        const run = distances.indexOf(Math.min(...distances));
        return [`${runs[run].name}: ${formatPlural(sizes[run], unit)}`, ...lines.map(line => {
            const value = line.values[run];
            return value !== null && element('span', {}, lineKey(line), `${line.name}: ${axis.format(value)}`);
        })];
    });

    function draw() {
        width = root.clientWidth;
        const plot = shape('svg', {width, height: HEIGHT, role: 'img', 'aria-label': title});
        if (worthwhile < most)
            plot.append(shape('rect', {x: x(worthwhile), y: TOP, width: x(most) - x(worthwhile), height: base - TOP}));
        for (const tick of ticks) {
            plot.append(shape('line', {x1: LEFT, x2: x(most), y1: y(tick), y2: y(tick)}),
                label(LEFT - 8, y(tick) + 4, 'end', axis.format(tick).replace(/\.0+(?!\d)/, '')));
        }
        let free = Infinity;
        for (const size of [...sizes].reverse()) {
            if (x(size) <= free) {
                plot.append(label(x(size), base + 17, 'middle', formatInteger(size)));
                free = x(size) - LABEL_WIDTH;
            }
        }
        plot.append(label((LEFT + x(most)) / 2, HEIGHT - 4, 'middle', axisTitle), ...[...lines].reverse().map(line =>
            lineShapes(line, sizes, (run, value) => [x(sizes[run]), y(value)])));
        root.replaceChildren(plot);
    }
    return {root, draw};
}
