/* What runs from one row to another: messages, launches, the critical path's changes of location, a wait's cause. */
import {passesSize} from '../messages/filters.js';
import {themeColour} from '../shell/colour.js';
import {overlaps} from './data.js';
import {clamp} from './frame.js';

/**
 * @typedef {import('./data.js').Message} Message
 *
 * From a launch to its kernel or copy, or from the end of that to the thread that waited for it.
 * @typedef {Span & {sender: number, receiver: number, operation?: import('./data.js').Operation,
 *     wait?: import('./data.js').Wait}} DeviceLink
 * @typedef {Message | DeviceLink} Arrow
 */

/** More would hide the rows. */
export const MOST_ARROWS = 400;
const MOST_JUMPS = 120, HEAD = 6, REACH = 3, STUB = 22;

/**
 * The messages in view that pass the filters. As in the Messages tab, one end in the rows is enough.
 * @param {Frame} frame
 */
export function visibleMessages({timeline, shown, span, state, passesCall}) {
    const rows = new Set(shown);
    const passes = (/** @type {Message} */ {from, until, sender, receiver, bytes, callpath, sendCallpath}) =>
        from <= span.until && until >= span.from && (rows.has(sender) || rows.has(receiver)) &&
        passesSize(state, bytes, bytes) && (passesCall(callpath) || passesCall(sendCallpath));
    return timeline.stretches.flat().flatMap(({messages}) => messages.filter(passes));
}

/**
 * The launches in view that pass the filters, and the waits that kernels and copies ended.
 * @param {Frame} frame
 * @returns {DeviceLink[]}
 */
export function visibleDeviceLinks({model, timeline, shown, span, passesCall}) {
    const linksOf = (/** @type {import('./data.js').Stretch} */ {operations, waits}) => [
        ...operations.filter(({launcher, callpath}) => launcher >= 0 && passesCall(callpath)).map(operation =>
            ({from: operation.launched, until: operation.from, sender: operation.launcher, receiver: operation.location,
                operation})),
        // A call waits for all that is queued, one after the other. Only the last of them lets it go on.
        ...waits.filter(({cause, until, callpath}, index) => model.locations[cause]?.device !== undefined &&
            passesCall(callpath) && (waits[index + 1]?.from !== until || waits[index + 1].callpath !== callpath))
            .map(wait => ({from: wait.until, until: wait.until, sender: wait.cause, receiver: wait.location, wait}))];
    return shown.flatMap(location => timeline.stretches[location].flatMap(linksOf))
        .filter(({from, until}) => from <= span.until && until >= span.from);
}

/**
 * If the filter hides one end, it is a stub at the other.
 * @param {Frame} frame
 * @param {Arrow} arrow
 */
function arrowOf(frame, {from, until, sender, receiver}) {
    const x = frame.x(from), y = frame.middle(sender);
    const stub = Math.sign(receiver - sender) * Math.min(STUB, frame.rowHeight / 2);
    if (frame.rowOf[receiver] < 0)
        return {x, y, dx: 0, dy: stub};
    if (frame.rowOf[sender] < 0)
        return {x: frame.x(until), y: frame.middle(receiver) - stub, dx: 0, dy: stub};
    return {x, y, dx: frame.x(until) - x, dy: frame.middle(receiver) - y};
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Arrow[]} arrows
 * @param {string} colour
 */
export function drawArrows(context, frame, arrows, colour) {
    context.strokeStyle = context.fillStyle = themeColour(colour);
    context.globalAlpha = clamp(6 / Math.sqrt(arrows.length), 0.25, 0.75);
    context.lineWidth = 1;
    const head = Math.min(HEAD, 2 + frame.rowHeight / 6);
    for (const {x, y, dx, dy} of arrows.map(arrow => arrowOf(frame, arrow))) {
        const angle = Math.atan2(dy, dx);
        context.beginPath();
        context.moveTo(x, y);
        context.lineTo(x + dx, y + dy);
        context.stroke();
        context.beginPath();
        context.moveTo(x + dx, y + dy);
        for (const turn of [-0.42, 0.42])
            context.lineTo(x + dx - head * Math.cos(angle + turn), y + dy - head * Math.sin(angle + turn));
        context.moveTo(x, y);
        context.arc(x, y, head / 3.5, 0, 2 * Math.PI);
        context.fill();
    }
    context.globalAlpha = 1;
}

/**
 * @param {Frame} frame
 * @param {Arrow[]} arrows
 * @param {{x: number, y: number}} point
 */
export function arrowAt(frame, arrows, point) {
    let nearest = null, least = REACH;
    for (const arrow of arrows) {
        const {x, y, dx, dy} = arrowOf(frame, arrow);
        const along = clamp(((point.x - x) * dx + (point.y - y) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
        const distance = Math.hypot(x + along * dx - point.x, y + along * dy - point.y);
        if (distance < least)
            [nearest, least] = [arrow, distance];
    }
    return nearest;
}

/**
 * Joins the parts of the critical path, which the bands have drawn.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawJumps(context, frame) {
    const parts = frame.rows.flatMap(location => frame.timeline.stretches[location].flatMap(stretch =>
        stretch.critical.filter(part => overlaps(part, frame.span)).map(part => ({...part, location}))));
    if (parts.length > MOST_JUMPS)
        return;
    const locationUntil = new Map(parts.map(part => [part.until, part.location]));
    const y = (/** @type {number} */ location) => frame.top(location) - Math.min(frame.gap, 8) / 4;
    context.beginPath();
    for (const {from, location} of parts) {
        context.moveTo(frame.x(from), y(locationUntil.get(from) ?? location));
        context.lineTo(frame.x(from), y(location));
    }
    context.strokeStyle = themeColour('--text');
    context.lineWidth = 1.5;
    context.setLineDash([2, 3]);
    context.stroke();
    context.setLineDash([]);
}

/**
 * Rings a time on a location, and points to the location that it waited for, if any.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {{span: Span, location: number, cause?: number}} what
 */
export function drawRing(context, frame, {span, location, cause = -1}) {
    const left = Math.max(frame.x(span.from), 0), right = Math.min(frame.x(span.until), 2 * frame.left + frame.width);
    if (right < left || frame.rowOf[location] < 0)
        return;
    const top = frame.top(location);
    context.beginPath();
    context.rect(left - 2, top - 2, right - left + 4, frame.bandHeight + 4);
    if (frame.rowOf[cause] >= 0) {
        const y = frame.middle(cause), direction = Math.sign(y - top);
        context.moveTo(right, direction > 0 ? top + frame.bandHeight + 2 : top - 2);
        context.lineTo(right, y - 5 * direction);
        context.moveTo(right + 5, y);
        context.arc(right, y, 5, 0, 2 * Math.PI);
    }
    for (const [colour, width] of Object.entries({'--surface': 5, '--accent': 2.5})) {
        context.strokeStyle = themeColour(colour);
        context.lineWidth = width;
        context.stroke();
    }
}
