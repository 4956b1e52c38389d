/* cube.json's "timeline", unpacked. Times are nanoseconds. */
import {pathTo} from '../model/trees.js';

/**
 * @typedef {{from: number, until: number}} Span
 * @typedef {Span & {location: number, callpath: number, metric: number, cause: number, causeCallpath: number}} Wait
 * @typedef {Span & {sender: number, receiver: number, sendCallpath: number, callpath: number, bytes: number}} Message
 * @typedef {Span & {location: number, callpath: number, launcher: number, launched: number, queued: number,
 *     bytes: number}} Operation A kernel or a copy. Its launcher is -1 if the trace has no launch.
 * @typedef {Span & {reason: string, finding?: number, narrowed: boolean, locations: number[][]}} DetailWindow
 *
 * Step i lasts from times[i] to times[i + 1]. Its stack is its call path, or for a flush the one that it interrupts.
 * @typedef {Span & {times: number[], callpaths: number[], stacks: number[]}} Steps
 * @typedef {Steps & {kinds: number[], waits: Wait[], messages: Message[], critical: Span[],
 *     operations: Operation[]}} Stretch
 * @typedef {Record<string, number[]>} Columns
 *
 * What a location of a run that was cut off did after its last event.
 * @typedef {Span & {place: import('../model/fields.js').Place, callpath: number, kind: number}} Ending
 */

/** In the order of the field's "kind". */
export const SHARES = [
    {key: 'computation', name: 'Computation', colour: '--computation'},
    {key: 'mpi', name: 'MPI', colour: '--mpi'},
    {key: 'threads', name: 'Thread runtime', colour: '--threads'},
    {key: 'overhead', name: 'Recording', colour: '--overhead'},
    {key: 'device_runtime', name: 'GPU runtime', colour: '--device-runtime'},
    {key: 'kernels', name: 'Kernel', colour: '--kernels'},
    {key: 'copies', name: 'Copy', colour: '--copies'},
    {key: 'device_waiting', name: 'Waiting for a device', colour: '--device-wait'},
    {key: 'mpi_waiting', name: 'Waiting in MPI', colour: '--mpi-wait'},
    {key: 'thread_waiting', name: 'Waiting for threads', colour: '--thread-wait'},
    {key: 'critical', name: 'Critical path', colour: '--text'},
];
export const SHARE = {computation: 0, mpi: 1, threads: 2, overhead: 3, runtime: 4, kernels: 5, copies: 6,
    deviceWaiting: 7, mpiWaiting: 8, threadWaiting: 9, critical: 10};

/**
 * The share of a wait in a call of this kind.
 * @param {number} kind
 */
export function waitingIn(kind) {
    return {[SHARE.threads]: SHARE.threadWaiting, [SHARE.runtime]: SHARE.deviceWaiting}[kind] ?? SHARE.mpiWaiting;
}

/** The part of the axis for calls that did not return, if the trace does not say how long they went on. */
const UNTIMED_ENDING = 0.08;

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxy';
const FRACTIONS = Float32Array.from({length: 128}, (_, code) =>
    Math.max(0, DIGITS.indexOf(String.fromCharCode(code))) / (DIGITS.length - 1));

/**
 * The part of a bin that went to a share.
 * @param {string} digits A location's, for the share.
 * @param {number} bin
 */
export function fractionAt(digits, bin) {
    return bin < digits.length ? FRACTIONS[digits.charCodeAt(bin)] : 0;
}

/**
 * The index of the last of the ascending times that is not after `time`; 0 if there is none.
 * @param {number[]} times
 * @param {number} time
 */
export function indexAt(times, time) {
    let low = 0, high = times.length - 1;
    while (low < high) {
        const middle = (low + high + 1) >> 1;
        if (times[middle] <= time)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/**
 * @param {Span} a
 * @param {Span} b
 */
export function overlaps(a, b) {
    return a.from < b.until && a.until > b.from;
}

/**
 * @param {Record<string, Columns>} detail
 * @param {number} locationCount
 */
function unpackStretches(detail, locationCount) {
    const {stretches, steps, waits, messages, critical, operations} = detail;
    /** @type {Stretch[][]} */
    const byLocation = Array.from({length: locationCount}, () => []);
    /** @type {Record<string, number>} */
    const next = {steps: 0, waits: 0, messages: 0, critical: 0, operations: 0};
    stretches.location?.forEach((location, index) => {
        const from = stretches.from[index], until = stretches.until[index], firstStep = next.steps;
        /** @type {<Row>(table: string, make: (row: number, time: number) => Row) => Row[]} */
        const take = (table, make) => {
            let time = from;
            return Array.from({length: stretches[table]?.[index] ?? 0}, () =>
                make(next[table], time += detail[table].after[next[table]++]));
        };
        byLocation[location].push({
            from, until,
            times: [...take('steps', (_, time) => time), until],
            callpaths: steps.callpath?.slice(firstStep, next.steps) ?? [],
            stacks: [],
            kinds: steps.kind?.slice(firstStep, next.steps) ?? [],
            waits: take('waits', (i, time) => ({
                from: time, until: time + waits.duration[i], location, callpath: waits.callpath[i],
                metric: waits.metric[i], cause: waits.cause[i], causeCallpath: waits.cause_callpath[i],
            })),
            messages: take('messages', (i, time) => ({
                from: time - messages.duration[i], until: time, sender: messages.sender[i], receiver: location,
                sendCallpath: messages.send_callpath[i], callpath: messages.callpath[i], bytes: messages.bytes[i],
            })),
            critical: take('critical', (i, time) => ({from: time, until: time + critical.duration[i]})),
            operations: take('operations', (i, time) => ({
                from: time, until: time + operations.duration[i], location, callpath: operations.callpath[i],
                launcher: operations.launcher[i], launched: time - operations.since_launch[i],
                queued: operations.queued[i], bytes: operations.bytes[i],
            })),
        });
    });
    return byLocation;
}

/**
 * The trace has a flush below the innermost call that was recorded as one, not below those that unwinding found.
 * @param {Model} model
 * @param {number[]} callpaths By step.
 */
function stacksOf(model, callpaths) {
    const isFlush = (/** @type {number} */ callpath) => model.fields.timeline.kinds[callpath] === SHARE.overhead;
    return callpaths.map((callpath, step) => {
        if (!isFlush(callpath))
            return callpath;
        const [before, after] = [-1, 1].map(direction => {
            let other = step;
            while (isFlush(callpaths[other]))
                other += direction;
            return callpaths[other];
        });
        const later = pathTo(model.callpaths, after ?? before ?? -1);
        const shared = pathTo(model.callpaths, before ?? after ?? -1).filter((call, depth) => call === later[depth]);
        return Math.max(shared.at(-1) ?? -1, model.callpaths[callpath].parent);
    });
}

/**
 * By call path.
 * @param {Model} model
 * @returns {number[]}
 */
function kindsOf({fields: {timeline}}) {
    return timeline.device_kinds ?? timeline.kinds;
}

/**
 * By location. With --during they are cut to the time that counts.
 * @param {Model} model
 * @returns {Map<number, Ending>}
 */
function endingsOf(model) {
    const {from: start, until: end} = model.fields.timeline, kinds = kindsOf(model);
    const limit = model.fields.during ? end : Infinity;
    const within = (/** @type {number} */ time) => Math.max(start, Math.min(Math.round(time), limit));
    const places = (model.fields.post_mortem?.places ?? []).filter(({state, last_event: from = 0, last_seen: seen}) =>
        (state === 'in_call' || state === 'polling' || (state === 'after_call' && seen)) && from * 1e9 < limit);
    return new Map(places.map(place => {
        const {location, state, callpath: last = -1, last_event: from, last_seen: until, waits} = place;
        const callpath = state === 'after_call' ? model.pathTo(last).slice(0, -1)[0] ?? -1 : last;
        return [location, {place, callpath, kind: waits.length ? SHARE.mpiWaiting : kinds[callpath],
            from: from === undefined ? end : within(from * 1e9),
            until: within(until === undefined ? end + UNTIMED_ENDING * (end - start) : until * 1e9)}];
    }));
}

/**
 * Continues a location's stretches to the end of the axis, with its ending if it has one.
 * @param {Stretch[]} stretches
 * @param {Span} rest From its last event, or from that of all.
 * @param {Ending | undefined} ending
 */
function continued(stretches, {from, until}, ending) {
    const kept = stretches.filter(stretch => stretch.from < from);
    if (!kept.length || kept[kept.length - 1].until < from) {
        kept.push({from, until, times: [], callpaths: [], stacks: [], kinds: [], waits: [], messages: [],
            critical: [], operations: []});
    }
    const last = kept[kept.length - 1], count = last.times.filter(time => time < from).length;
    last.until = until;
    last.times.splice(count, Infinity, from, ending?.until ?? from, until);
    last.callpaths.splice(count, Infinity, ending?.callpath ?? -1, -1);
    last.kinds.splice(count, Infinity, ending?.kind ?? 0, 0);
    return kept;
}

export class Timeline {
    /** @param {Model} model */
    constructor(model) {
        const field = model.fields.timeline, {bins} = field.outline;
        /** @type {Span} From the first event to the last. */
        this.events = {from: field.from, until: field.until};
        this.endings = endingsOf(model);
        /** @type {Span} With the endings. */
        this.span = {from: field.from,
            until: [...this.endings.values()].reduce((end, {until}) => Math.max(end, until), field.until)};
        this.kinds = kindsOf(model);
        const total = (/** @type {string} */ id) => model.metrics[model.metricIndex(id)]?.total ?? 0;
        /** By share. The timeline does not know when, between two calls, a thread was off the CPU. */
        this.names = SHARES.map(({name}, share) =>
            share === SHARE.computation && total('off_cpu') > total('comp') / 20 ? `${name} or off the CPU` : name);
        /** @type {DetailWindow[]} */
        this.windows = field.windows;
        /** The one that shows on all locations how the ranks take turns. */
        this.turns = this.windows.find(({reason, finding}) => reason === 'sample' && finding !== undefined);
        /** @type {{room: number, parts: number[]} | undefined} */
        this.load = field.load;
        /** @type {Span[] | undefined} In a run with gaps: where all locations have their calls. */
        this.kept = model.fields.estimates?.stretches.map(([from, until]) => ({from: from * 1e9, until: until * 1e9}));
        /** @type {string[][]} By share and location. */
        this.digits = SHARES.map(({key}) => field.outline[key] ?? model.locations.map(() => ''));
        this.bounds = Array.from({length: bins + 1}, (_, i) =>
            field.from + Math.floor((field.until - field.from) * i / bins));
        /** @type {number[][]} */
        this.packedCallpaths = field.outline.callpaths;
        /** @type {Map<number, Steps>} */
        this.outlines = new Map();
        this.stretches = unpackStretches(field.detail, model.locations.length).map((stretches, location) => {
            const ending = this.endings.get(location);
            const rest = {from: ending?.from ?? field.until, until: this.span.until};
            return rest.from < rest.until ? continued(stretches, rest, ending) : stretches;
        });
        this.stretches.flat().forEach(stretch => stretch.stacks = stacksOf(model, stretch.callpaths));
        const isOnDevice = (/** @type {number} */ callpath) =>
            this.kinds[callpath] === SHARE.kernels || this.kinds[callpath] === SHARE.copies;
        /** In the call stacks. A stream is not in the calls that launched its work. */
        this.parents = Int32Array.from(model.callpaths, ({parent}, callpath) =>
            isOnDevice(callpath) && !isOnDevice(parent) ? -1 : parent);
        this.depths = new Int32Array(this.parents.length);
        this.parents.forEach((parent, callpath) => this.depths[callpath] = parent < 0 ? 0 : this.depths[parent] + 1);
    }

    /**
     * The call stack of a call path, from the outermost call on.
     * @param {number} callpath
     */
    stack(callpath) {
        const calls = [];
        for (; callpath >= 0; callpath = this.parents[callpath])
            calls.push(callpath);
        return calls.reverse();
    }

    /**
     * A location's bins, with the call path that has most of each.
     * @param {number} location
     */
    outline(location) {
        /** @type {Steps} */
        const steps = this.outlines.get(location) ?? {...this.span, times: this.bounds, callpaths: [], stacks: []};
        const packed = this.outlines.has(location) ? [] : this.packedCallpaths[location];
        for (let i = 0; i < packed.length; i++) {
            for (let copies = packed[i] < -1 ? -packed[i] - 1 : 1; copies; copies--)
                steps.callpaths.push(packed[packed[i] < -1 ? i - 1 : i]);
        }
        steps.stacks = steps.callpaths;
        this.outlines.set(location, steps);
        return steps;
    }

    /**
     * The part of some locations' time that is computation, in the bins that overlap a span.
     * @param {number[]} locations
     * @param {Span} span
     */
    computing(locations, span) {
        const first = indexAt(this.bounds, span.from), end = indexAt(this.bounds, span.until - 1) + 1;
        let sum = 0;
        for (const location of locations) {
            for (let bin = first; bin < end; bin++)
                sum += fractionAt(this.digits[SHARE.computation][location], bin);
        }
        return sum / locations.length / (end - first);
    }

    /**
     * Divides a location's time into parts with detail and parts without.
     * @param {number} location
     * @param {Span} span
     */
    parts(location, span) {
        /** @type {(Span & {stretch: Stretch | null})[]} */
        const parts = [];
        let from = span.from;
        const add = (/** @type {number} */ until, /** @type {Stretch | null} */ stretch) => {
            if (from < until)
                parts.push({from, until, stretch});
            from = Math.max(from, until);
        };
        for (const stretch of this.stretches[location]) {
            add(Math.min(stretch.from, span.until), null);
            add(Math.min(stretch.until, span.until), stretch);
        }
        add(span.until, null);
        return parts;
    }
}
