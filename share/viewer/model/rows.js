/* Unpacks the rows that analyzer/report/row_code.h describes, each only when a view needs it. */

/**
 * @typedef {[metric: number, key: number, total: number, packed: string]} PackedRow
 * @typedef {{error: number, groupSize: number}} Precision The largest relative rounding error, and the most locations
 *     that share one value. 0 and 1 where nothing was lost.
 * @typedef {{values: Float64Array} & Precision} Values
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
 * Adds a row to `sum`, whose values are by location and then, if `stride` is more than 1, by slice.
 * @param {Values} sum
 * @param {string} packed
 * @param {number} stride
 */
function addRow(sum, packed, stride) {
    const reader = new BitReader(packed), values = sum.values, width = values.length / stride;
    const bits = reader.bits(FIELD_BITS), groupSize = reader.number(0), count = reader.number(0);
    const gaps = reader.sequence(count), codes = reader.sequence(count), unit = POWERS[bits];
    for (let i = 0, index = -1; i < count; i++) {
        index += gaps[i];
        const code = Math.abs(codes[i]), shift = Math.max(0, Math.floor(code / unit) - 1);
        const value = Math.sign(codes[i]) * (code - shift * unit) * POWERS[shift];
        if (shift && bits < EXACT_BITS)
            sum.error = Math.max(sum.error, 0.5 / unit);
        if (groupSize === 1) {
            values[index] += value;
            continue;
        }
        const first = Math.floor(index / stride) * groupSize, members = Math.min(groupSize, width - first);
        for (let location = first; location < first + members; location++)
            values[location * stride + index % stride] += value / members;
    }
    sum.groupSize = Math.max(sum.groupSize, groupSize);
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
    const sum = {values: new Float64Array(width * stride), error: 0, groupSize: 1};
    rows.forEach(row => row && addRow(sum, row[3], stride));
    for (let i = 0; i < sum.values.length; i++)
        sum.values[i] /= divisor;
    return sum;
}
