/* Where a time and a location lie on the canvas. */
import {callFilter, rankFilter} from '../messages/filters.js';
import {setOption, setState} from '../shell/state.js';

export const AXIS_HEIGHT = 28;
const RIGHT_MARGIN = 2, TALLEST_ROW = 260, STACKED_ROW = 48, STACKED_BAND = 20, TALLEST_BAND = 72, SHORTEST_SPAN = 20;
const THINNEST_ROW = 4.5, THINNEST_GROUP = 12;
/** Less computation than this is lost in a mean. It is then magnified to about the second share, in thinner bands. */
const SCARCE = 0.08, MAGNIFIED = 0.2, THINNEST_MAGNIFIED = 2;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

/**
 * The span moved, and if need be shortened, to lie within another.
 * @param {Span} span
 * @param {Span} within
 * @param {number} shortest
 */
function confined(span, within, shortest) {
    const length = Math.min(Math.max(span.until - span.from, shortest), within.until - within.from);
    const from = clamp(span.from, within.from, within.until - length);
    return {from, until: from + length};
}

/**
 * The time filter that shows a span.
 * @param {Span} span
 * @param {Span} run
 */
export function timeFilter(span, run) {
    const {from, until} = confined(span, run, SHORTEST_SPAN);
    const isAll = from <= run.from && until >= run.until;
    return isAll ? {from: null, until: null} : {from: Math.round(from) / 1e9, until: Math.round(until) / 1e9};
}

export class Frame {
    /**
     * @param {Model} model
     * @param {Timeline} timeline
     * @param {State} state
     * @param {{width: number, height: number}} size
     */
    constructor(model, timeline, state, {width, height}) {
        const run = timeline.span, passesRank = rankFilter(state);
        this.model = model;
        this.timeline = timeline;
        this.state = state;
        this.passesCall = callFilter(model, state);
        const asked = {
            from: state.from === null ? run.from : Math.max(run.from, Math.round(state.from * 1e9)),
            until: state.until === null ? run.until : Math.min(run.until, Math.round(state.until * 1e9)),
        };
        this.span = asked.from < asked.until ? confined(asked, run, SHORTEST_SPAN) : run;
        this.left = model.hasStreams ? 176 : model.hasThreads ? 124 : 76;
        this.width = Math.max(1, width - this.left - RIGHT_MARGIN);
        this.height = Math.max(1, height - AXIS_HEIGHT);
        this.scale = this.width / (this.span.until - this.span.from);

        const {locations} = model;
        /** The locations that pass the filter, with the streams below their rank's threads. */
        this.rows = model.shownLocations.filter(i => passesRank(locations[i].rank, locations[i].rank)).sort((a, b) =>
            locations[a].rank - locations[b].rank || (locations[a].device ?? -1) - (locations[b].device ?? -1));
        this.rowOf = new Int32Array(model.locations.length).fill(-1);
        this.rows.forEach((location, row) => this.rowOf[location] = row);
        const [first, end] = (state.options.rows ?? '').split('-').map(Number);
        this.rowSpan = this.confinedRows(end > first ? {from: first, until: end} : {from: 0, until: Infinity});
        this.rowHeight = Math.min(TALLEST_ROW, this.height / (this.rowSpan.until - this.rowSpan.from));
        const isThin = this.rowHeight < THINNEST_ROW;
        const inView = this.rows.slice(this.rowSpan.from, this.rowSpan.until);
        const computing = isThin && !model.devices.length ? timeline.computing(inView, this.span) : 1;
        this.isWorkScarce = computing > 0 && computing < SCARCE;
        /** By how much computation is magnified; 0 if the bands show the true shares. */
        this.gain = this.isWorkScarce && state.options.magnify !== 'off' ? Math.round(MAGNIFIED / computing) : 0;
        const thinnest = this.gain ? THINNEST_MAGNIFIED : THINNEST_GROUP;
        /** How many rows share a band, which then shows their mean. */
        this.group = isThin ? 2 ** Math.max(1, Math.ceil(Math.log2(thinnest / this.rowHeight))) : 1;
        this.shown = this.rows.slice(Math.floor(this.rowSpan.from / this.group) * this.group,
            Math.ceil(this.rowSpan.until / this.group) * this.group);

        this.hasStacks = this.rowHeight >= STACKED_ROW && state.options.stacks !== 'off';
        this.hasCritical = state.options.critical !== 'off';
        /** Above a row's band; the critical path runs in its lower half. */
        this.gap = this.group > 1 ? 0 : clamp(Math.round(this.rowHeight / 5), 1, 10);
        this.bandHeight = this.hasStacks ? Math.max(STACKED_BAND, Math.round(this.rowHeight / 5))
            : Math.min(TALLEST_BAND, this.rowHeight - this.gap);
        if (!this.hasStacks)
            this.rowHeight = this.bandHeight + this.gap;
    }

    /** @param {Span} rows */
    confinedRows(rows) {
        return confined(rows, {from: 0, until: this.rows.length}, Math.max(1, this.height / TALLEST_ROW));
    }

    /** @param {number} time */
    x(time) {
        return this.left + (time - this.span.from) * this.scale;
    }

    /** @param {number} x */
    timeAt(x) {
        return this.span.from + (x - this.left) / this.scale;
    }

    /**
     * The upper edge of a location's band.
     * @param {number} location
     */
    top(location) {
        return AXIS_HEIGHT + (this.rowOf[location] - this.rowSpan.from) * this.rowHeight + this.gap;
    }

    /** @param {number} location */
    middle(location) {
        return this.top(location) + this.bandHeight / 2;
    }

    /**
     * The locations that share a band with this one.
     * @param {number} location
     */
    groupOf(location) {
        const first = this.rowOf[location] - this.rowOf[location] % this.group;
        return this.rows.slice(first, first + this.group);
    }

    /**
     * A row with its fraction.
     * @param {number} y
     */
    rowAt(y) {
        return this.rowSpan.from + (y - AXIS_HEIGHT) / this.rowHeight;
    }

    /**
     * Keeps later drawing to the rows.
     * @param {CanvasRenderingContext2D} context
     */
    clip(context) {
        context.beginPath();
        context.rect(this.left, AXIS_HEIGHT, this.width, this.height);
        context.clip();
    }

    /** @param {Span} span */
    showTime(span) {
        setState(timeFilter(span, this.timeline.span));
    }

    /** @param {Span} rows */
    rowsOption(rows) {
        const {from, until} = this.confinedRows(rows);
        return until - from > this.rows.length - 0.01 ? '' : `${+from.toFixed(2)}-${+until.toFixed(2)}`;
    }

    /** @param {Span} rows */
    showRows(rows) {
        setOption('rows', this.rowsOption(rows));
    }
}
