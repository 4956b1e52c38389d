/*
 * Each location's band of colour. What lies in a column of pixels is summed before it is painted, so that nothing is
 * too short or too thin to count, and the work follows the number of pixels.
 */
import {themeColour} from '../shell/colour.js';
import {SHARE, SHARES, fractionAt, indexAt, overlaps, waitingIn} from './data.js';
import {AXIS_HEIGHT, clamp} from './frame.js';

/** More layers: what the call filter leaves out, where shares are blended and not piled up, and how pale they are. */
const LEFT_OUT = SHARES.length, BLENDED = LEFT_OUT + 1, FADED = BLENDED + 1, LAYERS = FADED + 1;
/** From the bottom up. */
const STACKING = [SHARE.mpiWaiting, SHARE.threadWaiting, SHARE.deviceWaiting, SHARE.mpi, SHARE.threads, SHARE.runtime,
    SHARE.overhead, SHARE.computation, SHARE.kernels, SHARE.copies, LEFT_OUT];
/** With fewer bins than this in view, the outline is drawn pale. */
const FEWEST_TELLING_BINS = 6, FADING = 0.65;
const GROUP_GAP = 2, BACKDROP = 0.22;

/** @param {string} name A variable whose value is #rrggbb. */
function themeRgb(name) {
    return [1, 3, 5].map(at => parseInt(themeColour(name).slice(at, at + 2), 16));
}

export class Columns {
    /**
     * @param {Timeline} timeline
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
        /** By layer and bin. Many locations' bins are summed before they are laid over the columns. */
        this.wholeBins = this.layers.map(() => new Float64Array(timeline.bounds.length - 1));
        /** Whether a column differs from the one before. */
        this.differs = new Uint8Array(image.width);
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
     * @param {((callpath: number) => boolean) | null} passesCall Null lets all pass.
     */
    addOutline(location, part, weight, passesCall) {
        const {bounds} = this.timeline, first = indexAt(bounds, part.from);
        const callpaths = passesCall && this.timeline.outline(location).callpaths;
        for (let share = 0; share < SHARES.length; share++) {
            const digits = this.timeline.digits[share][location], isCritical = share === SHARE.critical;
            for (let bin = first; bin < digits.length && bounds[bin] < part.until; bin++) {
                const layer = isCritical || !callpaths || passesCall(callpaths[bin]) ? share : LEFT_OUT;
                const amount = (isCritical ? 1 : weight) * fractionAt(digits, bin);
                if (bounds[bin] >= part.from && bounds[bin + 1] <= part.until)
                    this.wholeBins[layer][bin] += amount;
                else
                    this.add(layer, Math.max(bounds[bin], part.from), Math.min(bounds[bin + 1], part.until), amount);
            }
        }
    }

    /**
     * Returns the number of steps.
     * @param {import('./data.js').Stretch} stretch
     * @param {Span} part
     * @param {number} weight
     * @param {(callpath: number) => boolean} passesCall
     */
    addDetail({times, callpaths, kinds, waits, critical}, part, weight, passesCall) {
        /** @type {(layer: number, from: number, until: number, amount?: number) => void} */
        const add = (layer, from, until, amount = weight) =>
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
                add(waitingIn(kind), wait.from, wait.until);
            }
        }
        critical.forEach(({from, until}) => add(SHARE.critical, from, until, 1));
        return step - first;
    }

    clear() {
        [...this.layers, ...this.wholeBins].forEach(layer => layer.fill(0));
    }

    settle() {
        const {bounds} = this.timeline;
        this.wholeBins.forEach((sums, layer) =>
            sums.forEach((sum, bin) => this.add(layer, bounds[bin], bounds[bin + 1], sum)));
        this.differs.fill(0, 1)[0] = 1;
        for (const layer of this.layers) {
            for (let x = 1; x < this.width; x++) {
                this.differs[x] |= +(layer[x] !== 0);
                layer[x] += layer[x - 1];
            }
        }
    }

    /**
     * The colour of the part of a column between two heights, of which 0 is its bottom and 1 its top.
     * @param {number} x
     * @param {number} low
     * @param {number} high
     */
    mix(x, low, high) {
        const {ground, layers, colours} = this, strength = (1 - layers[FADED][x]) / (high - low);
        let red = ground[0], green = ground[1], blue = ground[2], level = 0;
        for (let i = 0; i < STACKING.length && level < high; i++) {
            const next = level + layers[STACKING[i]][x], colour = colours[STACKING[i]];
            const part = (Math.min(next, high) - Math.max(level, low)) * strength;
            if (part > 0) {
                red += part * (colour[0] - ground[0]);
                green += part * (colour[1] - ground[1]);
                blue += part * (colour[2] - ground[2]);
            }
            level = next;
        }
        return 255 << 24 | Math.round(blue) << 16 | Math.round(green) << 8 | Math.round(red);
    }

    /**
     * @param {number} top
     * @param {number} bottom
     */
    paint(top, bottom) {
        const height = bottom - top, first = Math.max(top, 0), end = Math.min(bottom, this.pixels.length / this.width);
        const {pixels, width, differs} = this, blended = this.layers[BLENDED];
        for (let y = first; y < end; y++) {
            const high = (bottom - y) / height, low = high - 1 / height;
            for (let x = 0, at = y * width, colour = 0; x < width; x++, at++) {
                if (differs[x] && blended[x] <= 0.5)
                    colour = this.mix(x, low, high);
                else if (differs[x])
                    colour = y > first ? pixels[at - width] : this.mix(x, 0, 1);
                pixels[at] = colour;
            }
        }
    }

    /**
     * Blends each column to a pale colour, and lays the computation over it at a multiple of its share.
     * @param {number} top
     * @param {number} bottom
     * @param {number} gain
     */
    paintMagnified(top, bottom, gain) {
        this.layers[FADED].fill(1 - BACKDROP);
        this.layers[BLENDED].fill(1);
        this.paint(top, bottom);
        this.overlay(top, bottom, SHARE.computation, gain);
    }

    /**
     * Lays a share over what is there, as strong as its part of the column.
     * @param {number} top
     * @param {number} bottom
     * @param {number} share
     */
    overlay(top, bottom, share, gain = 1) {
        const bytes = new Uint8ClampedArray(this.pixels.buffer), colour = this.colours[share];
        for (let y = Math.max(top, 0); y < bottom; y++) {
            for (let x = 0; x < this.width; x++) {
                const strength = clamp(gain * this.layers[share][x], 0, 1), at = 4 * (y * this.width + x);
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
    for (const group of shown.filter((_, row) => row % frame.group === 0).map(first => frame.groupOf(first))) {
        const top = pixelAt(frame.top(group[0]) + (frame.group > 1 && !frame.gain ? GROUP_GAP : 0));
        const weight = 1 / group.length;
        const bottom = pixelAt(frame.top(group[group.length - 1]) + frame.bandHeight);
        columns.clear();
        for (const location of group) {
            for (const part of timeline.parts(location, span)) {
                if (part.stretch) {
                    const steps = columns.addDetail(part.stretch, part, weight, passesCall);
                    const isResolved = frame.group === 1 && steps < (part.until - part.from) * frame.scale / 2;
                    columns.add(BLENDED, part.from, part.until, isResolved ? 1 : 0);
                } else {
                    columns.addOutline(location, part, weight, frame.state.call ? passesCall : null);
                    columns.add(FADED, part.from, part.until, isPale ? FADING * weight : 0);
                }
            }
        }
        columns.settle();
        if (frame.gain)
            columns.paintMagnified(top, bottom, frame.gain);
        else
            columns.paint(top, bottom);
        if (frame.hasCritical)
            columns.overlay(top - Math.round(clamp(frame.gap / 2, 1, 4) * ratio), top, SHARE.critical);
    }
    context.putImageData(image, Math.round(frame.left * ratio), Math.round(AXIS_HEIGHT * ratio));
}
