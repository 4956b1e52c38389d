/* cube.json's "timeline", unpacked. Times are nanoseconds. */

/**
 * @typedef {{from: number, until: number}} Span
 * @typedef {Span & {location: number, callpath: number, metric: number, cause: number, causeCallpath: number}} Wait
 * @typedef {Span & {sender: number, receiver: number, sendCallpath: number, callpath: number, bytes: number}} Message
 * @typedef {Span & {reason: string, finding?: number, narrowed: boolean, locations: number[][]}} DetailWindow
 *
 * Step i lasts from times[i] to times[i + 1].
 * @typedef {Span & {times: number[], callpaths: number[]}} Steps
 * @typedef {Steps & {kinds: number[], waits: Wait[], messages: Message[], critical: Span[]}} Stretch
 * @typedef {Record<string, number[]>} Columns
 */

/** In the order of the field's "kind". */
export const SHARES = [
    {key: 'computation', name: 'Computation', colour: '--computation'},
    {key: 'mpi', name: 'MPI', colour: '--mpi'},
    {key: 'threads', name: 'Thread runtime', colour: '--threads'},
    {key: 'overhead', name: 'Recording', colour: '--overhead'},
    {key: 'mpi_waiting', name: 'Waiting in MPI', colour: '--mpi-wait'},
    {key: 'thread_waiting', name: 'Waiting for threads', colour: '--thread-wait'},
    {key: 'critical', name: 'Critical path', colour: '--text'},
];
export const SHARE = {computation: 0, mpi: 1, threads: 2, overhead: 3, mpiWaiting: 4, threadWaiting: 5, critical: 6};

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
    const {stretches, steps, waits, messages, critical} = detail;
    /** @type {Stretch[][]} */
    const byLocation = Array.from({length: locationCount}, () => []);
    /** @type {Record<string, number>} */
    const next = {steps: 0, waits: 0, messages: 0, critical: 0};
    stretches.location?.forEach((location, index) => {
        const from = stretches.from[index], until = stretches.until[index], firstStep = next.steps;
        /** @type {<Row>(table: string, make: (row: number, time: number) => Row) => Row[]} */
        const take = (table, make) => {
            let time = from;
            return Array.from({length: stretches[table][index]}, () =>
                make(next[table], time += detail[table].after[next[table]++]));
        };
        byLocation[location].push({
            from, until,
            times: [...take('steps', (_, time) => time), until],
            callpaths: steps.callpath?.slice(firstStep, next.steps) ?? [],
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
        });
    });
    return byLocation;
}

export class Timeline {
    /** @param {Model} model */
    constructor(model) {
        const field = model.fields.timeline, {bins} = field.outline;
        /** @type {Span} */
        this.span = {from: field.from, until: field.until};
        /** @type {number[]} By call path. */
        this.kinds = field.kinds;
        /** @type {DetailWindow[]} */
        this.windows = field.windows;
        /** @type {Span[] | undefined} In a run with gaps: where all locations have their calls. */
        this.kept = model.fields.estimates?.stretches.map(([from, until]) => ({from: from * 1e9, until: until * 1e9}));
        /** @type {string[][]} By share and location. */
        this.digits = SHARES.map(({key}) => field.outline[key]);
        this.bounds = Array.from({length: bins + 1}, (_, i) =>
            field.from + Math.floor((field.until - field.from) * i / bins));
        /** @type {number[][]} */
        this.packedCallpaths = field.outline.callpaths;
        /** @type {Map<number, Steps>} */
        this.outlines = new Map();
        this.stretches = unpackStretches(field.detail, model.locations.length);
        this.parents = Int32Array.from(model.callpaths, ({parent}) => parent);
        this.depths = new Int32Array(this.parents.length);
        this.parents.forEach((parent, callpath) => this.depths[callpath] = parent < 0 ? 0 : this.depths[parent] + 1);
    }

    /**
     * A location's bins, with the call path that has most of each.
     * @param {number} location
     */
    outline(location) {
        /** @type {Steps} */
        const steps = this.outlines.get(location) ?? {...this.span, times: this.bounds, callpaths: []};
        const packed = this.outlines.has(location) ? [] : this.packedCallpaths[location];
        for (let i = 0; i < packed.length; i++) {
            for (let copies = packed[i] < -1 ? -packed[i] - 1 : 1; copies; copies--)
                steps.callpaths.push(packed[packed[i] < -1 ? i - 1 : i]);
        }
        this.outlines.set(location, steps);
        return steps;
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
