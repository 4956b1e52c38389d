/* The time axis that both charts share, and the dragging that chooses a stretch of it. */
import {axisTicks, pointerPosition, prepareCanvas} from '../shell/canvas.js';
import {themeColour} from '../shell/colour.js';
import {formatTime} from '../shell/format.js';
import {setState} from '../shell/state.js';

const LEFT = 112, RIGHT = 16, TOP = 8, BOTTOM = 24;

export class TimeAxis {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Slices} slices
     */
    constructor(canvas, slices) {
        this.canvas = canvas;
        this.slices = slices;
        this.bounds = slices.bounds;
        this.iterations = slices.model.fields.slices?.iterations_per_slice;
        this.left = LEFT;
        this.top = TOP;
    }

    get right() {
        return this.canvas.clientWidth - RIGHT;
    }

    get bottom() {
        return this.canvas.clientHeight - BOTTOM;
    }

    /** @param {number} time */
    x(time) {
        const first = this.bounds[0], last = this.bounds[this.bounds.length - 1];
        return LEFT + (this.right - LEFT) * Math.max(0, Math.min(1, (time - first) / (last - first)));
    }

    /**
     * A slice's left edge and width, in whole pixels.
     * @param {number} slice
     */
    column(slice) {
        const left = Math.round(this.x(this.bounds[slice]));
        return {left, width: Math.max(1, Math.round(this.x(this.bounds[slice + 1])) - left)};
    }

    /**
     * The slice under the pointer, and how far down the plot it is from 0 to 1; null outside.
     * @param {MouseEvent} event
     */
    locate(event) {
        const {x, y} = pointerPosition(this.canvas, event);
        const slice = this.bounds.findIndex(bound => this.x(bound) > x) - 1;
        return slice >= 0 && y >= TOP && y < this.bottom ? {slice, down: (y - TOP) / (this.bottom - TOP)} : null;
    }

    /** @param {number} slice */
    sliceName(slice) {
        const times = `${formatTime(this.bounds[slice])} to ${formatTime(this.bounds[slice + 1])}`;
        if (!this.iterations || !slice)
            return times;
        const first = (slice - 1) * this.iterations + 1;
        return `Iteration${this.iterations > 1 ? `s ${first}–${slice * this.iterations}` : ` ${first}`}, ${times}`;
    }

    /** Clears the canvas and draws the time axis. */
    begin() {
        const {context} = prepareCanvas(this.canvas);
        context.fillStyle = themeColour('--muted');
        context.textAlign = 'center';
        for (const time of axisTicks(this.bounds[0], this.bounds[this.bounds.length - 1], (this.right - LEFT) / 90)) {
            context.fillRect(Math.round(this.x(time)), this.bottom, 1, 4);
            context.fillText(formatTime(time), Math.min(this.x(time), this.right - 8), this.bottom + 14);
        }
        context.textAlign = 'right';
        return context;
    }

    /**
     * Fades the slices that the time filter leaves out.
     * @param {CanvasRenderingContext2D} context
     * @param {State} state
     */
    fadeOutside(context, state) {
        const chosen = this.slices.chosen(state);
        const first = this.x(this.bounds[chosen.first]), last = this.x(this.bounds[chosen.end]);
        context.fillStyle = themeColour('--surface');
        context.globalAlpha = 0.7;
        context.fillRect(LEFT, 0, first - LEFT, this.bottom);
        context.fillRect(last, 0, this.right - last + 1, this.bottom);
        context.globalAlpha = 1;
    }

    /** @param {(place: {slice: number, down: number}) => void} onClick For a press that was no drag. */
    listen(onClick) {
        /** @type {{slice: number, down: number} | null} */
        let start = null;
        let isDrag = false;
        this.canvas.addEventListener('mousedown', event => {
            start = this.locate(event);
            isDrag = false;
        });
        this.canvas.addEventListener('mousemove', event => {
            const now = this.locate(event);
            if (!start || !now || !event.buttons || (!isDrag && now.slice === start.slice))
                return;
            isDrag = true;
            setState({from: this.bounds[Math.min(start.slice, now.slice)],
                until: this.bounds[Math.max(start.slice, now.slice) + 1]});
        });
        this.canvas.addEventListener('mouseup', () => {
            if (start && !isDrag)
                onClick(start);
            start = null;
        });
    }
}
