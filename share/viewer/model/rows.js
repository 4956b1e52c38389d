/* Unpacks the rows that analyzer/write/html/row_code.h describes, each only when a view needs it. */

/**
 * @typedef {[metric: number, key: number, total: number, packed: string]} PackedRow
 * @typedef {{error: number, groupSize: number}} Precision The largest relative rounding error, and the most locations
 *     that share one value. 0 and 1 where nothing was lost.
 * @typedef {{values: Float64Array, total: number} & Precision} Values The total is exact.
 */

const EXACT_BITS = 47, FIELD_BITS = 6, ALL_EQUAL = 63;
const POWERS = Float64Array.from({length: 65}, (_, exponent) => 2 ** exponent);

class BitReader {
    /** @param {string} base64 */
    constructor(base64) {
        const text = atob(base64);
        this.bytes = new Uint8Array(text.length + 4);
        for (let i = 0; i < text.length; i++)
            this.bytes[i] = text.charCodeAt(i);
        this.view = new DataView(this.bytes.buffer);
        this.position = 0;
    }

    /** The next 25 bits or more, from the top. */
    peek() {
        return this.view.getInt32(this.position >> 3) << (this.position & 7);
    }

    /**
     * @param {number} count
     * @returns {number}
     */
    bits(count) {
        if (count > 24)
            return this.bits(count - 24) * POWERS[24] + this.bits(24);
        const value = count && this.peek() >>> (32 - count);
        this.position += count;
        return value;
    }

    /** @param {number} order */
    number(order) {
        let excess = 0, zeros;
        for (; (zeros = Math.clz32(this.peek())) >= 24; this.position += 24)
            excess += 24;
        excess += zeros;
        this.position += zeros + 1;
        return excess ? POWERS[order + excess - 1] + this.bits(order + excess - 1) : this.bits(order);
    }

    /** @param {number} order */
    signed(order) {
        const folded = this.number(order), half = Math.floor(folded / 2);
        return folded === 2 * half ? half : -half - 1;
    }

    /** @param {number} count */
    sequence(count) {
        const numbers = new Float64Array(count).fill(this.signed(0)), order = this.bits(FIELD_BITS);
        for (let i = 0; order !== ALL_EQUAL && i < count; i++)
            numbers[i] += this.signed(order);
        return numbers;
    }
}

/**
 * Adds a row to `values`, which are by location and then by slice, and the most that it may be off by to `errors`.
 * @param {Float64Array} values
 * @param {Float64Array} errors
 * @param {string} packed
 * @param {number} stride The number of slices.
 * @returns {number} The row's group size.
 */
function addRow(values, errors, packed, stride) {
    const reader = new BitReader(packed), width = values.length / stride;
    const bits = reader.bits(FIELD_BITS), groupSize = reader.number(0), count = reader.number(0);
    const steps = reader.sequence(count), codes = reader.sequence(count), unit = POWERS[bits];
    for (let i = 0, place = -1; i < count; i++) {
        place += steps[i] | 0;
        const code = Math.abs(codes[i]), shift = Math.max(0, Math.floor(code / unit) - 1);
        const value = Math.sign(codes[i]) * (code - shift * unit) * POWERS[shift];
        const error = shift && bits < EXACT_BITS ? POWERS[shift - 1] : 0;
        if (groupSize === 1) {
            values[place] += value;
            errors[place] += error;
            continue;
        }
        const first = Math.floor(place / stride) * groupSize, members = Math.min(groupSize, width - first);
        for (let location = first; location < first + members; location++) {
            values[location * stride + place % stride] += value / members;
            errors[location * stride + place % stride] += error / members;
        }
    }
    return groupSize;
}

/** Rows of a metric's own values, by a key such as the call path. */
export class Table {
    /** @param {PackedRow[]} rows */
    constructor(rows) {
        /** @type {Map<number, PackedRow>[]} */
        this.byMetric = [];
        for (const row of rows) {
            this.byMetric[row[0]] = this.byMetric[row[0]] ?? new Map();
            this.byMetric[row[0]].set(row[1], row);
        }
    }

    /**
     * @param {number} metric
     * @param {number} key
     */
    row(metric, key) {
        return this.byMetric[metric]?.get(key);
    }

    /** @param {number} metric */
    rows(metric) {
        return [...this.byMetric[metric]?.values() ?? []];
    }
}

/**
 * @param {(PackedRow | undefined)[]} rows
 * @param {{width: number, stride: number, divisor: number}} shape
 * @returns {Values}
 */
export function sumRows(rows, {width, stride, divisor}) {
    const values = new Float64Array(width * stride), errors = new Float64Array(values.length);
    let total = 0, error = 0, groupSize = 1;
    for (const row of rows) {
        if (row) {
            groupSize = Math.max(groupSize, addRow(values, errors, row[3], stride));
            total += row[2];
        }
    }
    for (let i = 0; i < values.length; i++) {
        if (errors[i])
            error = Math.max(error, errors[i] / Math.max(errors[i], Math.abs(values[i])));
        values[i] /= divisor;
    }
    return {values, total: total / divisor, error, groupSize};
}
