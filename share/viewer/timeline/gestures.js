/* The mouse and the keyboard. */
import {unzoomed} from '../messages/filters.js';
import {pointerPosition} from '../shell/canvas.js';
import {setState} from '../shell/state.js';
import {attachTooltip} from '../shell/tooltip.js';
import {hitTest} from './describe.js';
import {timeFilter} from './frame.js';

/**
 * @typedef {import('./describe.js').Picture} Picture
 * @typedef {{x: number, y: number}} Point
 */

const CLICK_SLACK = 4, WHEEL_DOUBLING = 300, PIXELS_PER_LINE = 30, MAGNIFIED_ROWS = 32;

/**
 * @param {Span} span
 * @param {number} factor
 * @param {number} [fixed] What stays in place.
 */
export function scaled({from, until}, factor, fixed = (from + until) / 2) {
    return {from: fixed + (from - fixed) * factor, until: fixed + (until - fixed) * factor};
}

/**
 * @param {Span} span
 * @param {number} part Of its length.
 */
function moved({from, until}, part) {
    return {from: from + part * (until - from), until: until + part * (until - from)};
}

/**
 * @param {HTMLElement} target
 * @param {(start: Point) => (point: Point) => void} begin Returns what follows the pointer.
 * @param {(point: Point) => void} click
 */
function onDrag(target, begin, click) {
    /** @type {{start: Point, follow?: (point: Point) => void} | null} */
    let drag = null;
    target.addEventListener('pointerdown', event => {
        drag = event.button === 0 ? {start: pointerPosition(target, event)} : null;
        target.setPointerCapture(event.pointerId);
    });
    target.addEventListener('pointermove', event => {
        const point = pointerPosition(target, event);
        if (drag && (drag.follow || Math.hypot(point.x - drag.start.x, point.y - drag.start.y) > CLICK_SLACK))
            (drag.follow ??= begin(drag.start))(point);
    });
    target.addEventListener('pointerup', () => {
        if (drag && !drag.follow)
            click(drag.start);
    });
    target.addEventListener('lostpointercapture', () => drag = null);
}

/**
 * @param {Frame} frame
 * @returns {Record<string, (() => void) | undefined>}
 */
function keyActions(frame) {
    const {span, rowSpan} = frame, zoomIn = () => frame.showTime(scaled(span, 0.5));
    return {
        '+': zoomIn, '=': zoomIn, '-': () => frame.showTime(scaled(span, 2)),
        ']': () => frame.showRows(scaled(rowSpan, 0.5)), '[': () => frame.showRows(scaled(rowSpan, 2)),
        ArrowLeft: () => frame.showTime(moved(span, -0.2)), ArrowRight: () => frame.showTime(moved(span, 0.2)),
        ArrowUp: () => frame.showRows(moved(rowSpan, -0.2)), ArrowDown: () => frame.showRows(moved(rowSpan, 0.2)),
        Home: () => setState({from: null, until: null, options: unzoomed()}),
    };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => Picture} picture The one that is shown.
 */
export function controlRows(canvas, picture) {
    attachTooltip(canvas, event =>
        event.buttons ? null : hitTest(picture(), pointerPosition(canvas, event))?.lines ?? null);
    canvas.addEventListener('wheel', event => {
        event.preventDefault();
        const {frame} = picture();
        const {x, y} = pointerPosition(canvas, event), unit = event.deltaMode ? PIXELS_PER_LINE : 1;
        const factor = 2 ** ((event.deltaY || event.deltaX) * unit / WHEEL_DOUBLING);
        if (event.shiftKey || x < frame.left)
            frame.showRows(scaled(frame.rowSpan, factor, frame.rowAt(y)));
        else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
            frame.showTime(moved(frame.span, event.deltaX * unit / frame.width));
        else
            frame.showTime(scaled(frame.span, factor, frame.timeAt(x)));
    }, {passive: false});
    onDrag(canvas, start => {
        const {frame} = picture();
        return ({x, y}) => setState({
            ...timeFilter(moved(frame.span, (start.x - x) / frame.width), frame.timeline.span),
            options: {...frame.state.options,
                rows: frame.rowsOption(moved(frame.rowSpan, (start.y - y) / frame.height))},
        });
    }, point => {
        const hit = hitTest(picture(), point);
        if (hit)
            setState({location: hit.location, callpath: hit.callpath});
    });
    canvas.addEventListener('dblclick', event => {
        const {frame} = picture(), point = pointerPosition(canvas, event), hit = hitTest(picture(), point);
        const first = Math.floor(frame.rowAt(point.y) / frame.group) * frame.group;
        if (hit && frame.group > 1)
            frame.showRows({from: first, until: first + Math.max(frame.group, frame.gain && MAGNIFIED_ROWS)});
        else if (hit)
            setState({...timeFilter(scaled(hit.span, 1.5), frame.timeline.span),
                options: {...frame.state.options, mark: hit.mark ?? ''}});
    });
    canvas.addEventListener('keydown', event => {
        const action = keyActions(picture().frame)[event.key];
        if (action && !event.metaKey && (!event.ctrlKey || event.altKey)) {
            event.preventDefault();
            action();
        }
    });
}

/**
 * A drag from within the part in view moves it, any other chooses a new one, and a click centres it.
 * @param {HTMLCanvasElement} strip
 * @param {() => Picture} picture
 */
export function controlStrip(strip, picture) {
    const timeAt = (/** @type {Point} */ {x}) => {
        const {timeline: {span: run}, left, width} = picture().frame;
        return run.from + Math.max(0, Math.min(1, (x - left) / width)) * (run.until - run.from);
    };
    onDrag(strip, start => {
        const {frame} = picture(), {span, state} = frame, grabbed = timeAt(start);
        if ((state.from ?? state.until) !== null && grabbed >= span.from && grabbed <= span.until)
            return point => frame.showTime(moved(span, (timeAt(point) - grabbed) / (span.until - span.from)));
        return point =>
            frame.showTime({from: Math.min(grabbed, timeAt(point)), until: Math.max(grabbed, timeAt(point))});
    }, point => {
        const {frame} = picture(), {span} = frame;
        frame.showTime(moved(span, (timeAt(point) - span.from) / (span.until - span.from) - 0.5));
    });
}
