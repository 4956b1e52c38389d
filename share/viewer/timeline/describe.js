/* What is under the pointer, and what the view holds, in words. */
import {element} from '../shell/dom.js';
import {formatBytes, formatInteger, formatPercent, formatPlural, formatRanks, formatTime} from '../shell/format.js';
import {callpathName, locationName, shortName, siteName} from '../shell/names.js';
import {SHARE, SHARES, fractionAt, indexAt, overlaps} from './data.js';
import {endingText} from './endings.js';
import {AXIS_HEIGHT} from './frame.js';
import {MOST_ARROWS, arrowAt} from './links.js';
import {timeText} from './scales.js';
import {callAround, firstDepth} from './stacks.js';
import {adviseWindow} from './window_advice.js';

/**
 * @typedef {{frame: Frame, arrows: import('./links.js').Arrow[], lanes: import('./stacks.js').Lanes | null}} Picture
 * @typedef {{span: Span, location: number, callpath: number, lines: Child[], mark?: string}} Hit
 */

/** @param {string} colour */
function swatch(colour, shape = '') {
    return element('span', {class: `swatch ${shape}`, style: `background: var(${colour})`});
}

/** @param {Span} span */
function duration({from, until}) {
    return formatTime((until - from) / 1e9);
}

/**
 * @param {Frame} frame
 * @param {number} location
 * @param {Span} span
 */
function whereAndWhen({model}, location, {from, until}) {
    const [start, end] = [from, until].map(time => timeText(time, (until - from) / 100, until));
    return element('span', {class: 'muted'}, `${locationName(model, location)}, ${start} to ${end}`);
}

/**
 * "MPI_Send at halo.c:42".
 * @param {Frame} frame
 * @param {number} callpath
 */
function callName({model}, callpath) {
    const call = model.callpaths[callpath];
    return call ? shortName(call.name) + (siteName(call) && ` at ${siteName(call)}`) : 'no call';
}

/**
 * @param {Frame} frame
 * @param {import('./data.js').Message} message
 * @returns {Hit}
 */
function hitMessage(frame, message) {
    const {model} = frame, {sender, receiver, callpath} = message;
    return {span: message, location: receiver, callpath, lines: [`Message of ${formatBytes(message.bytes)}`,
        `From ${locationName(model, sender)}: ${callName(frame, message.sendCallpath)}`,
        `To ${locationName(model, receiver)}: ${callName(frame, callpath)}`,
        `${duration(message)} from the start of the send to the end of the receive`]};
}

/**
 * @param {Frame} frame
 * @param {import('./data.js').Operation} operation
 * @returns {Hit}
 */
function hitOperation(frame, operation) {
    const {model, timeline} = frame, {location, callpath, launcher, queued, bytes} = operation;
    const call = model.callpaths[callpath], isCritical = timeline.stretches[location]
        .some(({critical}) => critical.some(part => overlaps(part, operation)));
    return {span: operation, location, callpath, lines: [`${shortName(call?.name ?? '')}: ${duration(operation)}`,
        bytes > 0 && `${formatBytes(bytes)} copied`,
        launcher < 0 ? 'The trace does not have its launch' :
            `Launched by ${callName(frame, call?.parent)} on ${locationName(model, launcher)}`,
        launcher >= 0 && `${formatTime(queued / 1e9)} in the queue`, callpathName(model, callpath),
        isCritical && 'On the critical path', whereAndWhen(frame, location, operation)]};
}

/**
 * @param {Frame} frame
 * @param {number} location
 * @param {import('./data.js').Stretch} stretch
 * @param {number} time
 * @returns {Hit}
 */
function hitStream(frame, location, {operations, from, until}, time) {
    const next = operations.find(operation => operation.until > time), run = frame.timeline.span;
    if (next && next.from <= time)
        return hitOperation(frame, next);
    const last = operations.filter(operation => operation.until <= time).pop();
    const span = {from: last?.until ?? from, until: next?.from ?? until};
    const isCut = (!last && from > run.from) || (!next && until < run.until);
    return {span, location, callpath: -1,
        lines: [`Idle: ${isCut ? 'at least ' : ''}${duration(span)}`, whereAndWhen(frame, location, span)]};
}

/**
 * @param {Frame} frame
 * @param {import('./data.js').Wait} wait
 * @returns {Hit}
 */
function hitWait(frame, wait) {
    const {model} = frame, {location, callpath, cause, causeCallpath} = wait;
    const awaited = causeCallpath < 0 ? '' : `: ${callName(frame, causeCallpath)}`;
    return {span: wait, location, callpath, lines: [`${model.metrics[wait.metric].name}: ${duration(wait)}`,
        cause >= 0 && `Waits for ${locationName(model, cause)}${awaited}`,
        callpath >= 0 && callpathName(model, callpath), whereAndWhen(frame, location, wait)]};
}

/**
 * @param {Frame} frame
 * @param {number} location
 * @param {number} time
 * @returns {Hit}
 */
function hitBin(frame, location, time) {
    const {timeline} = frame, bin = Math.min(indexAt(timeline.bounds, time), timeline.bounds.length - 2);
    const span = {from: timeline.bounds[bin], until: timeline.bounds[bin + 1]};
    const callpath = timeline.outline(location).callpaths[bin];
    const group = frame.groupOf(location), ranks = formatRanks(group.map(member => frame.model.locations[member].rank));
    const shares = SHARES.map(({colour}, share) => {
        const name = timeline.names[share];
        const sum = group.reduce((others, member) => others + fractionAt(timeline.digits[share][member], bin), 0);
        const fraction = share === SHARE.critical ? Math.min(1, sum) : sum / group.length;
        return fraction > 0 && element('span', {}, swatch(colour), ` ${name}: about ${Math.round(100 * fraction)}%`);
    });
    if (group.length > 1)
        return {span, location, callpath, lines: [`Mean of ${ranks} over ${duration(span)}`, ...shares]};
    return {span, location, callpath, lines: [`Outline of ${duration(span)}`, ...shares,
        callpath < 0 ? 'Idle' : `Most in ${callpathName(frame.model, callpath)}`, whereAndWhen(frame, location, span)]};
}

/**
 * @param {Frame} frame
 * @param {import('./data.js').Ending} ending
 * @returns {Hit}
 */
function hitEnding({model}, ending) {
    const {location, callpath = -1, waits} = ending.place, peers = waits.flatMap(({peer}) => peer ?? []);
    return {span: ending, location, callpath, lines: [endingText(model, [ending.place]),
        peers.length > 0 && `Waits for ${formatRanks(peers)}`, callpathName(model, callpath),
        element('span', {class: 'muted'}, locationName(model, location))]};
}

/**
 * What a location did at a time for which there is detail.
 * @param {Frame} frame
 * @param {number} location
 * @param {number} time
 * @param {number} [depth] In the call stack; none for the band.
 * @returns {Hit | null}
 */
function hitDetail(frame, location, time, depth) {
    const {model, timeline} = frame, holds = (/** @type {Span} */ span) => span.from <= time && time < span.until;
    const stretch = timeline.stretches[location]?.find(holds), ending = timeline.endings.get(location);
    if (stretch && depth === undefined && model.locations[location].device !== undefined)
        return hitStream(frame, location, stretch, time);
    if (!stretch || time < stretch.times[0])
        return null;
    const step = indexAt(stretch.times, time), wait = stretch.waits.find(holds), kind = stretch.kinds[step];
    if (depth === undefined && ending && holds(ending))
        return hitEnding(frame, ending);
    if (depth === undefined && wait)
        return hitWait(frame, wait);
    const operation = stretch.operations.find(holds);
    if (depth === 0 && operation)
        return hitOperation(frame, operation);
    if (depth === undefined && kind === SHARE.overhead) {
        const span = {from: stretch.times[step], until: stretch.times[step + 1]};
        return {span, location, callpath: stretch.callpaths[step],
            lines: [`Recording overhead: ${duration(span)}`, whereAndWhen(frame, location, span)]};
    }
    const whole = callAround(frame, stretch, step, depth ?? timeline.depths[stretch.stacks[step]]);
    const call = depth === undefined && kind === SHARE.computation ? callAround(frame, stretch, step) : whole;
    if (!call || !whole)
        return null;
    const name = call.until - call.from < whole.until - whole.from
        ? `${timeline.names[kind]} in ${shortName(model.callpaths[call.callpath].name)}`
        : callName(frame, call.callpath);
    const length = ending && call.until > ending.from ? `at least ${duration({from: call.from,
        until: ending.place.last_seen === undefined ? ending.from : call.until})}`
        : `${call.isCut ? 'at least ' : ''}${duration(call)}`;
    return {span: call, location, callpath: call.callpath, lines: [`${name}: ${length}`,
        callpathName(model, call.callpath), stretch.critical.some(holds) && 'On the critical path here',
        call.overhead > 0 && `With ${formatTime(call.overhead / 1e9)} of recording overhead`,
        whereAndWhen(frame, location, call)]};
}

/**
 * What a double click has marked, while it is in view.
 * @param {Frame} frame
 */
export function markedHit(frame) {
    const [location, time, depth] = (frame.state.options.mark ?? '').split('_').map(Number);
    const hit = frame.shown.includes(location) ? hitDetail(frame, location, time, depth) : null;
    return hit && overlaps(hit.span, frame.span) ? hit : null;
}

/**
 * @param {Picture} picture
 * @param {{x: number, y: number}} point
 * @returns {Hit | null}
 */
export function hitTest({frame, arrows, lanes}, point) {
    const time = frame.timeAt(point.x), location = frame.rows[Math.floor(frame.rowAt(point.y))];
    if (point.y < AXIS_HEIGHT || location === undefined || time < frame.span.from || time > frame.span.until)
        return null;
    const {timeline} = frame, arrow = arrowAt(frame, arrows, point);
    if (arrow && 'bytes' in arrow)
        return hitMessage(frame, arrow);
    if (arrow?.operation)
        return hitOperation(frame, arrow.operation);
    if (arrow?.wait)
        return hitWait(frame, arrow.wait);
    const hasDetail = timeline.stretches[location].some(({from, until}) => from <= time && time < until);
    if (time < timeline.events.until && (!hasDetail || frame.group > 1))
        return hitBin(frame, location, time);
    const below = point.y - frame.top(location) - frame.bandHeight - 2;
    const depth = lanes && below >= 0 ? [firstDepth(frame, lanes, location) + Math.floor(below / lanes.height)] : [];
    const hit = hitDetail(frame, location, Math.floor(time), depth[0]);
    return hit && {...hit, mark: [location, Math.floor(time), ...depth].join('_')};
}

/**
 * Why all in view is grey, although the call filter matches a call path.
 * @param {Frame} frame
 */
export function missedCalls({model, timeline, span, shown, state, passesCall}) {
    const occurs = (/** @type {number} */ location) => timeline.parts(location, span).some(({stretch, from, until}) => {
        const {times, callpaths} = stretch ?? timeline.outline(location);
        return callpaths.slice(indexAt(times, from), indexAt(times, until - 1) + 1).some(passesCall);
    });
    if (!state.call || shown.some(occurs))
        return null;
    return `No call in view has “${state.call}” in its name.` +
        (shown.some(location => timeline.parts(location, span).some(({stretch}) => !stretch))
            ? ' The outline has only the call that takes most of each step.' : '') +
        (model.callpaths.some(({samples}, callpath) => samples && passesCall(callpath))
            ? ' Time that is known from samples is in the Cube tab only.' : '');
}

/**
 * Says whether there is detail in view, what it holds, and how to get more.
 * @param {Frame} frame
 * @param {number | null} messages How many are in view, unless the user has hidden them.
 * @returns {Child[]}
 */
export function describeView({model, timeline, span, shown, group, gain, passesCall}, messages) {
    const parts = shown.flatMap(location => timeline.parts(location, span)), length = span.until - span.from;
    const covered = parts.reduce((sum, part) => sum + (part.stretch ? part.until - part.from : 0), 0);
    const badge = (/** @type {string} */ text) => element('b', {class: covered ? 'badge detail' : 'badge'}, text);
    const mean = group > 1 && ` Each band is the mean of ${group} locations` +
        (gain ? `, with computation magnified ${gain} times and all else pale.` : '.');
    if (!shown.length)
        return [];
    if (parts.some(part => !part.stretch)) {
        const isWhole = length === timeline.span.until - timeline.span.from;
        const hasCalls = timeline.kept?.some(kept => overlaps(kept, span)) ?? true;
        const hasGaps = timeline.kept?.every(kept => kept.from > span.from || kept.until < span.until) ?? false;
        return [badge(covered ? `Outline, ${formatPercent(covered / length / shown.length)} in detail` : 'Outline'),
            ` Shares of time in steps of ${duration({from: timeline.bounds[0], until: timeline.bounds[1]})}.`, mean,
            hasGaps && ' Between the marks on the axis only sums were recorded, and waiting is an estimate.',
            ...isWhole ? [` Blue frames hold every ${hasGaps ? 'recorded ' : ''}call.`] : !hasCalls ? []
                : adviseWindow(timeline, span, `every ${hasGaps ? 'recorded ' : ''}call`)];
    }
    const waits = parts.flatMap(({stretch}) => stretch?.waits ?? [])
        .filter(wait => wait.callpath >= 0 && overlaps(wait, span) && passesCall(wait.callpath));
    const waited = waits.reduce((sum, wait) =>
        sum + Math.min(wait.until, span.until) - Math.max(wait.from, span.from), 0);
    // A message is kept with its receiver, so those to a location without detail are not known.
    const hasAll = model.shownLocations.every(at => timeline.parts(at, span).every(part => part.stretch));
    return [badge('Full detail'), ` ${duration(span)} on ${formatPlural(shown.length, 'location')}, with ` +
        `${formatPlural(waits.length, 'wait')} (${formatTime(waited / 1e9)})`,
    messages !== null && ` and ${hasAll ? '' : 'at least '}${formatPlural(messages, 'message')}`, '.', mean,
    shown.some(location => (timeline.endings.get(location)?.from ?? Infinity) < span.until) &&
        ' Calls that did not return are not counted.',
    (messages ?? 0) > MOST_ARROWS &&
        ` Zoom in or filter to at most ${formatInteger(MOST_ARROWS)} to see their arrows.`];
}

/**
 * The colours that occur.
 * @param {Timeline} timeline
 */
export function createLegend(timeline) {
    const occurs = (/** @type {number} */ share) => timeline.digits[share].some(digits => digits) ||
        timeline.stretches.some(stretches => stretches.some(stretch => stretch.kinds.includes(share)));
    const entry = (/** @type {string} */ name, /** @type {string} */ colour, shape = '') =>
        element('span', {class: 'legend'}, swatch(colour, shape), name);
    return element('div', {class: 'key'},
        ...SHARES.map(({colour}, share) =>
            occurs(share) && entry(timeline.names[share], colour, share === SHARE.critical ? 'line' : '')),
        entry('Idle', '--raised', 'empty'));
}
