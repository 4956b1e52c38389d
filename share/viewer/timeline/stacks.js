/* The call stacks below the bands, and the names within the bands. */
import {themeColour} from '../shell/colour.js';
import {shortName} from '../shell/names.js';
import {SHARE, SHARES, indexAt, overlaps} from './data.js';
import {endingText} from './endings.js';

/**
 * @typedef {import('./data.js').Steps} Steps
 * @typedef {{height: number, count: number, skipped: number}} Lanes Outer calls are skipped if not all have room.
 */

const LOWEST_LANE = 12, TALLEST_LANE = 18, NARROWEST_LABEL = 40, LETTER_WIDTH = 6.2;

/**
 * Writes as much of a name as fits between two edges. Its outer scopes go first.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} left
 * @param {number} right
 * @param {number} y
 */
function label(context, name, left, right, y) {
    const room = right - left - 8, letters = Math.floor(room / LETTER_WIDTH);
    while (name.length > letters && /^\w+::/.test(name))
        name = name.slice(name.indexOf('::') + 2);
    context.fillText(name.length > letters ? `${name.slice(0, letters - 1)}…` : name, left + 4, y + 0.5, room);
}

/**
 * Calls `visit` for each call that overlaps the part, cut to it.
 * @param {Frame} frame
 * @param {number} location
 * @param {Span & {stretch: Steps | null}} part
 * @param {(callpath: number, from: number, until: number) => void} visit
 */
function eachCall({timeline}, location, {stretch, from, until}, visit) {
    const {depths, parents} = timeline, {times, stacks} = stretch ?? timeline.outline(location);
    /** @type {number[]} By depth. */
    const since = [];
    const depthOf = (/** @type {number} */ callpath) => callpath < 0 ? -1 : depths[callpath];
    let open = -1;
    const moveTo = (/** @type {number} */ target, /** @type {number} */ time) => {
        for (let next = target; next !== open;) {
            if (depthOf(open) >= depthOf(next)) {
                visit(open, since[depths[open]], time);
                open = parents[open];
            } else {
                next = parents[next];
            }
        }
        for (let depth = depthOf(open) + 1; depth <= depthOf(target); depth++)
            since[depth] = time;
        open = target;
    };
    for (let step = indexAt(times, from); step < stacks.length && times[step] < until; step++)
        moveTo(stacks[step], Math.max(times[step], from));
    moveTo(-1, until);
}

/**
 * @param {Frame} frame
 * @returns {Lanes}
 */
function fitLanes(frame) {
    let count = 1;
    for (const location of frame.shown) {
        for (const part of frame.timeline.parts(location, frame.span))
            eachCall(frame, location, part, callpath => count = Math.max(count, frame.timeline.depths[callpath] + 1));
    }
    const room = frame.rowHeight - frame.gap - frame.bandHeight - 2;
    const fitting = Math.min(count, Math.floor(room / LOWEST_LANE));
    return {height: Math.min(TALLEST_LANE, Math.floor(room / fitting)), count: fitting, skipped: count - fitting};
}

/**
 * The depth of the calls in a location's first lane. A stream's stack is too low to lose any.
 * @param {Frame} frame
 * @param {Lanes} lanes
 * @param {number} location
 */
export function firstDepth({model}, lanes, location) {
    return model.locations[location].device === undefined ? lanes.skipped : 0;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawStacks(context, frame) {
    const {model, timeline} = frame, lanes = fitLanes(frame);
    const colours = SHARES.map(share => themeColour(share.colour));
    const [text, muted, leftOut] = ['--text', '--muted', '--idle'].map(themeColour);
    for (const location of frame.shown) {
        const top = Math.round(frame.top(location) + frame.bandHeight) + 2;
        const skipped = firstDepth(frame, lanes, location);
        for (const part of timeline.parts(location, frame.span)) {
            const strength = part.stretch ? 1 : 0.45;
            eachCall(frame, location, part, (callpath, from, until) => {
                const lane = timeline.depths[callpath] - skipped, y = top + lane * lanes.height;
                const left = Math.round(frame.x(from)), right = Math.round(frame.x(until));
                if (lane < 0 || lane >= lanes.count || right <= left)
                    return;
                context.globalAlpha = (timeline.kinds[callpath] ? 0.6 : lane % 2 ? 0.34 : 0.24) * strength;
                context.fillStyle = frame.passesCall(callpath) ? colours[timeline.kinds[callpath]] : leftOut;
                context.fillRect(left, y, right - left - +(right - left > 3), lanes.height - 1);
                context.globalAlpha = 1;
                if (right - left >= (part.stretch ? 1 : 2) * NARROWEST_LABEL) {
                    context.fillStyle = part.stretch ? text : muted;
                    // In the outline, a bar stands for many calls.
                    const name = (part.stretch ? '' : 'mostly ') + shortName(model.callpaths[callpath].name);
                    label(context, name, left, right, y + (lanes.height - 1) / 2);
                }
            });
        }
    }
    return lanes;
}

/**
 * Names the waits, and without call stacks the calls too.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function labelBands(context, frame) {
    const {model} = frame, muted = themeColour('--muted'), shortest = NARROWEST_LABEL / frame.scale;
    for (const location of frame.bandHeight >= LOWEST_LANE ? frame.shown : []) {
        for (const {stretch, ...part} of frame.timeline.parts(location, frame.span)) {
            if (!stretch)
                continue;
            const write = (/** @type {string} */ name, /** @type {Span} */ span, /** @type {string} */ colour) => {
                const from = Math.max(span.from, part.from), until = Math.min(span.until, part.until);
                context.fillStyle = colour;
                if (until - from >= shortest)
                    label(context, name, frame.x(from), frame.x(until), frame.middle(location));
            };
            const waits = stretch.waits.filter(wait => overlaps(wait, part)), {times, callpaths} = stretch;
            for (const wait of waits.filter(({from, until, callpath}) =>
                until - from >= shortest && frame.passesCall(callpath)))
                write(model.metrics[wait.metric].name, wait, wait.callpath < 0 ? muted : 'white');
            const ending = frame.timeline.endings.get(location), end = Math.min(part.until, ending?.from ?? Infinity);
            if (ending && frame.passesCall(ending.callpath))
                write(endingText(model, [ending.place]), ending, ending.kind === SHARE.mpiWaiting ? 'white' : 'black');
            for (let step = indexAt(times, part.from); !frame.hasStacks && times[step] < end; step++) {
                const span = {from: times[step], until: times[step + 1]};
                if (span.until - span.from < shortest || !(callpaths[step] >= 0) || !frame.passesCall(callpaths[step]))
                    continue;
                span.from = waits.reduce((from, wait) => overlaps(wait, span) ? wait.until : from, span.from);
                write(shortName(model.callpaths[callpaths[step]].name), span, 'black');
            }
        }
    }
}

/**
 * The call at a depth that holds a step, and whether it may go on beyond the steps. With no depth it is the innermost
 * one, from the last call that it made to the next.
 * @param {Frame} frame
 * @param {Steps} steps
 * @param {number} step
 * @param {number} [depth]
 */
export function callAround({timeline}, steps, step, depth) {
    const {times, stacks} = steps, callpath = timeline.stack(stacks[step] ?? -1).at(depth ?? -1);
    const holds = (/** @type {number} */ other) => {
        let inner = stacks[other] ?? -1;
        while (timeline.depths[inner] > (depth ?? Infinity))
            inner = timeline.parents[inner];
        return inner === callpath;
    };
    if (callpath === undefined)
        return null;
    let first = step, last = step;
    while (holds(first - 1))
        first--;
    while (holds(last + 1))
        last++;
    const from = times[first], until = times[last + 1];
    const isCut = (from === steps.from && from > timeline.span.from) ||
        (until === steps.until && until < timeline.span.until);
    let overhead = 0;
    for (let within = first; within <= last; within++)
        overhead += stacks[within] === steps.callpaths[within] ? 0 : times[within + 1] - times[within];
    return {callpath, from, until, isCut, overhead};
}
