/* What tells the reader where they are: the time axis, the rows' names, and the strip of the whole run. */
import {axisTicks, prepareCanvas} from '../shell/canvas.js';
import {themeColour} from '../shell/colour.js';
import {locationName} from '../shell/names.js';
import {Columns} from './bands.js';
import {overlaps} from './data.js';
import {AXIS_HEIGHT} from './frame.js';

const TICK_DISTANCE = 110, NAME_DISTANCE = 15, MARK_HEIGHT = 4;

/**
 * With the digits that a step of the axis needs.
 * @param {number} time
 * @param {number} step
 * @param {number} largest
 */
export function timeText(time, step, largest = time) {
    const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.abs(largest) || 1) / 3)));
    const digits = Math.max(0, 3 * power - Math.floor(Math.log10(Math.max(1, step)) + 1e-9));
    return `${(time / 1000 ** power).toFixed(digits)} ${['ns', 'µs', 'ms', 's'][power]}`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawAxis(context, frame) {
    const {span} = frame;
    const ticks = axisTicks(span.from, span.until, Math.min(frame.width / TICK_DISTANCE, span.until - span.from));
    const muted = themeColour('--muted'), border = themeColour('--border');
    context.textAlign = 'left';
    for (const tick of ticks) {
        const x = Math.round(frame.x(tick)), text = timeText(tick, ticks[1] - ticks[0] || 1, span.until);
        context.fillStyle = border;
        context.fillRect(x, 6, 1, AXIS_HEIGHT - 6);
        context.fillStyle = muted;
        if (x + 5 + context.measureText(text).width < frame.left + frame.width)
            context.fillText(text, x + 5, 13);
    }
    context.fillStyle = border;
    context.fillRect(frame.left, AXIS_HEIGHT - 1, frame.width, 1);
    context.fillStyle = muted;
    for (const kept of frame.timeline.kept?.filter(stretch => overlaps(stretch, span)) ?? []) {
        const left = frame.x(Math.max(kept.from, span.from));
        context.fillRect(left, AXIS_HEIGHT - 4, Math.max(frame.x(Math.min(kept.until, span.until)) - left, 2), 3);
    }
}

/**
 * Frames the windows of detail.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawWindows(context, frame) {
    const {windows} = frame.timeline;
    context.strokeStyle = themeColour('--accent');
    context.lineWidth = 1.5;
    const isAllDetail = windows.some(({reason}) => reason === 'run') ||
        frame.shown.every(location => frame.timeline.parts(location, frame.span).every(part => part.stretch));
    for (const window of isAllDetail ? [] : windows) {
        for (const [first, last] of overlaps(window, frame.span) ? window.locations : []) {
            const rows = frame.shown.filter(location => location >= first && location <= last);
            const left = Math.max(frame.x(window.from), 0);
            const right = Math.min(frame.x(window.until), 2 * frame.left + frame.width);
            const fillsView = rows.length === frame.shown.length && right - left >= frame.width;
            if (rows.length && !fillsView)
                context.strokeRect(left, frame.top(rows[0]) - frame.gap + 1, right - left,
                    rows.length * frame.rowHeight);
        }
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawNames(context, frame) {
    const every = frame.rowHeight >= NAME_DISTANCE - 3
        ? 1 : 2 ** Math.ceil(Math.log2(2 * NAME_DISTANCE / frame.rowHeight));
    const [text, muted, accent] = ['--text', '--muted', '--accent'].map(themeColour);
    context.textAlign = 'right';
    for (const location of frame.shown.filter(shown => frame.rowOf[shown] % every === 0)) {
        const y = frame.middle(location) + (frame.group - 1) * frame.rowHeight / 2;
        const colour = frame.model.locations[location].thread ? muted : text;
        context.fillStyle = location === frame.state.location ? accent : colour;
        if (y >= AXIS_HEIGHT)
            context.fillText(locationName(frame.model, location), frame.left - 12, y, frame.left - 12);
    }
    context.textAlign = 'left';
    if (frame.shown.length < frame.rows.length) {
        const scale = frame.height / frame.rows.length, {from, until} = frame.rowSpan;
        context.fillStyle = themeColour('--grid');
        context.fillRect(frame.left - 7, AXIS_HEIGHT, 3, frame.height);
        context.fillStyle = accent;
        context.fillRect(frame.left - 7, AXIS_HEIGHT + from * scale, 3, Math.max(4, (until - from) * scale));
    }
}

/**
 * Returns the function that draws all locations' mean over the whole run, with the windows and the part in view.
 * @param {HTMLCanvasElement} canvas
 */
export function createStrip(canvas) {
    /** @type {{key: string, image: ImageData} | null} */
    let kept = null;
    return (/** @type {Frame} */ frame) => {
        const {context, height} = prepareCanvas(canvas), {timeline, left, width} = frame, run = timeline.span;
        const ratio = window.devicePixelRatio, tall = height - MARK_HEIGHT - 4;
        const key = `${width} ${ratio} ${themeColour('--surface')}`;
        if (kept?.key !== key) {
            const image = new ImageData(Math.ceil(width * ratio), Math.round(tall * ratio));
            const columns = new Columns(timeline, run, image);
            const count = frame.model.shownLocations.length;
            for (const location of frame.model.shownLocations)
                columns.addOutline(location, run, 1 / count, null);
            timeline.endings.forEach(({kind, from, until}) => columns.add(kind, from, until, 1 / count));
            columns.settle();
            columns.paint(0, image.height);
            kept = {key, image};
        }
        context.putImageData(kept.image, Math.round(left * ratio), Math.round(ratio));
        const x = (/** @type {number} */ time) => left + (time - run.from) / (run.until - run.from) * width;
        const from = x(frame.span.from), until = Math.max(x(frame.span.until), from + 1);
        context.fillStyle = themeColour('--surface');
        context.globalAlpha = 0.55;
        context.fillRect(left, 0, from - left, tall + 2);
        context.fillRect(until, 0, left + width - until, tall + 2);
        context.globalAlpha = 1;
        context.strokeStyle = themeColour('--text');
        context.lineWidth = 1.5;
        if (until - from < width)
            context.strokeRect(from, 1, until - from, tall);
        context.fillStyle = themeColour('--accent');
        for (const window of timeline.windows)
            context.fillRect(x(window.from), height - MARK_HEIGHT, Math.max(3, x(window.until) - x(window.from)),
                MARK_HEIGHT);
        context.fillStyle = themeColour('--muted');
        context.textAlign = 'right';
        context.fillText('whole run', left - 12, tall / 2);
    };
}
