/*
 * Each location's band of colour. What lies in a column of pixels is summed before it is painted, so that nothing is
 * too short or too thin to count, and the work follows the number of pixels.
 */
import {themeColour} from '../shell/colour.js';
import {SHARE, SHARES, indexAt, overlaps} from './data.js';
import {AXIS_HEIGHT, clamp} from './frame.js';

/**
 * @typedef {import('./data.js').Span} Span
 * @typedef {import('./frame.js').Frame} Frame
 */

/** Two more layers: what the call filter leaves out, and where a single step is wide enough to be seen. */
const LEFT_OUT = SHARES.length, RESOLVED = LEFT_OUT + 1, LAYERS = RESOLVED + 1;
/** From the bottom up. */
const STACKING = [SHARE.mpiWaiting, SHARE.threadWaiting, SHARE.mpi, SHARE.threads, SHARE.overhead,
    SHARE.computation, LEFT_OUT];
/** With fewer bins than this in view, the outline is drawn pale. */
export const FEWEST_TELLING_BINS = 6;

/** @param {string} name A variable whose value is #rrggbb. */
function themeRgb(name) {
    return [1, 3, 5].map(at => parseInt(themeColour(name).slice(at, at + 2), 16));
}

export class Columns {
    /**
     * @param {import('./data.js').Timeline} timeline
     * @param {Span} span
     * @param {ImageData} image
     */
    constructor(timeline, span, image) {
        this.timeline = timeline;
        this.span = span;
        this.width = image.width;
        this.pixels = new Uint32Array(image.data.buffer);
        this.scale = image.width / (span.until - span.from);
        /** Until `settle`, each value is the change from the column before. */
        this.layers = Array.from({length: LAYERS}, () => new Float64Array(image.width + 2));
        this.colours = [...SHARES.map(share => themeRgb(share.colour)), themeRgb('--border')];
        this.ground = themeRgb('--raised');
    }

    /**
     * @param {number} layer
     * @param {number} from
     * @param {number} until
     * @param {number} weight
     */
    add(layer, from, until, weight) {
        if (from >= until || !weight)
            return;
        const changes = this.layers[layer], left = (from - this.span.from) * this.scale;
        const right = (until - this.span.from) * this.scale, first = Math.floor(left), last = Math.floor(right);
        changes[first] += weight * (first + 1 - left);
        changes[first + 1] += weight * (left - first);
        changes[last] -= weight * (last + 1 - right);
        changes[last + 1] -= weight * (right - last);
    }

    /**
     * @param {number} location
     * @param {Span} part
     * @param {number} weight
     * @param {(callpath: number) => boolean} passesCall
     */
    addOutline(location, part, weight, passesCall) {
        const {bounds, outlines} = this.timeline;
        for (let bin = indexAt(bounds, part.from); bounds[bin] < part.until; bin++) {
            const from = Math.max(bounds[bin], part.from), until = Math.min(bounds[bin + 1], part.until);
            const passes = passesCall(outlines[location].callpaths[bin]);
            for (let share = 0; share < SHARE.critical; share++)
                this.add(passes ? share : LEFT_OUT, from, until, weight * this.timeline.fraction(share, location, bin));
            this.add(SHARE.critical, from, until, this.timeline.fraction(SHARE.critical, location, bin));
        }
    }

    /**
     * @param {import('./data.js').Stretch} stretch
     * @param {Span} part
     * @param {number} weight
     * @param {(callpath: number) => boolean} passesCall
     */
    addDetail({times, callpaths, kinds, waits, critical}, part, weight, passesCall) {
        const add = (/** @type {number} */ layer, /** @type {number} */ from, /** @type {number} */ until, amount = weight) =>
            this.add(layer, Math.max(from, part.from), Math.min(until, part.until), amount);
        const first = indexAt(times, part.from);
        let step = first;
        for (; step < callpaths.length && times[step] < part.until; step++) {
            if (callpaths[step] >= 0)
                add(passesCall(callpaths[step]) ? kinds[step] : LEFT_OUT, times[step], times[step + 1]);
        }
        for (const wait of waits) {
            if (wait.callpath >= 0 && overlaps(wait, part) && passesCall(wait.callpath)) {
                const kind = kinds[indexAt(times, Math.max(wait.from, part.from))];
                add(kind, wait.from, wait.until, -weight);
                add(kind === SHARE.threads ? SHARE.threadWaiting : SHARE.mpiWaiting, wait.from, wait.until);
            }
        }
        critical.forEach(({from, until}) => add(SHARE.critical, from, until, 1));
        if (step - first < (part.until - part.from) * this.scale / 2)
            add(RESOLVED, part.from, part.until);
    }

    clear() {
        this.layers.forEach(layer => layer.fill(0));
    }

    settle() {
        for (const layer of this.layers) {
            for (let x = 1; x < this.width; x++)
                layer[x] += layer[x - 1];
        }
    }

    /**
     * The colour of the part of a column between two heights, of which 0 is its bottom and 1 its top.
     * @param {number} x
     * @param {number} low
     * @param {number} high
     */
    mix(x, low, high) {
        let [red, green, blue] = this.ground, level = 0;
        for (let i = 0; i < STACKING.length && level < high; i++) {
            const next = level + this.layers[STACKING[i]][x], colour = this.colours[STACKING[i]];
            const part = (Math.min(next, high) - Math.max(level, low)) / (high - low);
            if (part > 0) {
                red += part * (colour[0] - this.ground[0]);
                green += part * (colour[1] - this.ground[1]);
                blue += part * (colour[2] - this.ground[2]);
            }
            level = next;
        }
        return 255 << 24 | Math.round(blue) << 16 | Math.round(green) << 8 | Math.round(red);
    }

    /**
     * Shares are piled up where there is the height for it, and blended otherwise.
     * @param {number} top
     * @param {number} bottom
     */
    paint(top, bottom) {
        const height = bottom - top, first = Math.max(top, 0), end = Math.min(bottom, this.pixels.length / this.width);
        for (let x = 0; x < this.width; x++) {
            const blend = height < 4 || this.layers[RESOLVED][x] > 0.5 ? this.mix(x, 0, 1) : 0;
            for (let y = first; y < end; y++)
                this.pixels[y * this.width + x] = blend || this.mix(x, (bottom - y - 1) / height, (bottom - y) / height);
        }
    }

    /**
     * Lays the critical path over what is there, as strong as its share of the column.
     * @param {number} top
     * @param {number} bottom
     */
    paintCritical(top, bottom) {
        const bytes = new Uint8ClampedArray(this.pixels.buffer), colour = this.colours[SHARE.critical];
        for (let y = Math.max(top, 0); y < bottom; y++) {
            for (let x = 0; x < this.width; x++) {
                const strength = clamp(this.layers[SHARE.critical][x], 0, 1), at = 4 * (y * this.width + x);
                if (strength < 0.01)
                    continue;
                for (let channel = 0; channel < 3; channel++)
                    bytes[at + channel] += (bytes[at + 3] ? strength : 1) * (colour[channel] - bytes[at + channel]);
                bytes[at + 3] ||= 255 * strength;
            }
        }
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawBands(context, frame) {
    const ratio = window.devicePixelRatio, {timeline, span, shown, passesCall} = frame;
    const image = new ImageData(Math.ceil(frame.width * ratio), Math.ceil(frame.height * ratio));
    const columns = new Columns(timeline, span, image);
    const pixelAt = (/** @type {number} */ y) => Math.round((y - AXIS_HEIGHT) * ratio);
    const isPale = span.until - span.from < FEWEST_TELLING_BINS * (timeline.bounds[1] - timeline.bounds[0]);
    for (let first = 0, end = 0; first < shown.length; first = end) {
        // Rows that are thinner than a pixel share one.
        const top = pixelAt(frame.top(shown[first]));
        let bottom = top;
        while (bottom === top && end < shown.length)
            bottom = pixelAt(frame.top(shown[end++]) + frame.bandHeight);
        columns.clear();
        for (const location of shown.slice(first, end)) {
            for (const part of timeline.parts(location, span)) {
                if (part.stretch)
                    columns.addDetail(part.stretch, part, 1 / (end - first), passesCall);
                else
                    columns.addOutline(location, part, (isPale ? 0.45 : 1) / (end - first), passesCall);
                if (!part.stretch && isPale)
                    columns.add(RESOLVED, part.from, part.until, 1);
            }
        }
        columns.settle();
        columns.paint(top, bottom);
        if (frame.hasCritical)
            columns.paintCritical(top - Math.round(Math.min(frame.gap, 8) / 2 * ratio), frame.gap ? top : bottom);
    }
    context.putImageData(image, Math.round(frame.left * ratio), Math.round(AXIS_HEIGHT * ratio));
}
