/* Unpacks the rows that analyzer/write/html/row_code.h describes, each only when a view needs it. */

/**
 * @typedef {[metric: number, key: number, total: number, bytes: Uint8Array]} PackedRow
 * @typedef {{error: number, groupSize: number}} Precision The largest relative rounding error, and the most locations
 *     that share one value. 0 and 1 where nothing was lost.
 * @typedef {{values: Float64Array, total: number} & Precision} Values The total is exact.
 */

const EXACT_BITS = 47, WORD_SIZE = 8;
const POWERS = Float64Array.from({length: 65}, (_, exponent) => 2 ** exponent);

/**
 * Gives each row of the page's tables its bytes, in the place of their offset.
 * @param {{rows: string} & Record<string, [number, number, number, number][]>} packed
 * @returns {Promise<import('./model.js').Tables>}
 */
export async function inflateTables({rows, ...tables}) {
    const text = atob(rows), deflated = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++)
        deflated[i] = text.charCodeAt(i);
    const inflater = new (/** @type {any} */ (window).DecompressionStream)('deflate');
    const bytes = new Uint8Array(await new Response(new Blob([deflated]).stream().pipeThrough(inflater)).arrayBuffer());
    return /** @type {any} */ (Object.fromEntries(Object.entries(tables).map(([name, table]) =>
        [name, table.map(([metric, key, total, offset]) => [metric, key, total, bytes.subarray(offset)])])));
}

class RowReader {
    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.bytes = bytes;
        this.view = new DataView(bytes.buffer, bytes.byteOffset);
        this.position = 0;
    }

    number() {
        this.position += WORD_SIZE;
        return Number(this.view.getBigInt64(this.position - WORD_SIZE, true));
    }

    /** @param {number} count */
    sequence(count) {
        const numbers = new Float64Array(count).fill(this.number()), planes = this.number();
        for (let plane = 0; plane < planes; plane++, this.position += count) {
            for (let i = 0; i < count; i++)
                numbers[i] += this.bytes[this.position + i] * POWERS[8 * plane];
        }
        return numbers;
    }
}

/**
 * Adds a row to `values`, which are by location and then by slice, and the most that it may be off by to `errors`.
 * @param {Float64Array} values
 * @param {Float64Array} errors
 * @param {Uint8Array} packed
 * @param {number} stride The number of slices.
 * @param {Uint8Array} holds By location, 1 if it takes a part of its group's value.
 * @returns {number} The row's group size.
 */
function addRow(values, errors, packed, stride, holds) {
    const reader = new RowReader(packed), width = values.length / stride;
    const bits = reader.number(), groupSize = reader.number(), count = reader.number();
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
        const first = Math.floor(place / stride) * groupSize, end = Math.min(first + groupSize, width);
        let members = 0;
        for (let location = first; location < end; location++)
            members += holds[location];
        for (let location = first; members && location < end; location++) {
            values[location * stride + place % stride] += holds[location] * value / members;
            errors[location * stride + place % stride] += holds[location] * error / members;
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

    /** @param {(metric: number, key: number) => boolean} isKept */
    filter(isKept) {
        return new Table(this.byMetric.flatMap(rows => [...rows.values()].filter(row => isKept(row[0], row[1]))));
    }

    /** @param {number} metric */
    rows(metric) {
        return [...this.byMetric[metric]?.values() ?? []];
    }
}

/**
 * @param {(PackedRow | undefined)[]} rows
 * @param {{width: number, stride: number, divisor: number, holders?: number[]}} shape By default all hold values.
 * @returns {Values}
 */
export function sumRows(rows, {width, stride, divisor, holders}) {
    const values = new Float64Array(width * stride), errors = new Float64Array(values.length);
    const holds = new Uint8Array(width).fill(holders ? 0 : 1);
    holders?.forEach(location => holds[location] = 1);
    let total = 0, error = 0, groupSize = 1;
    for (const row of rows) {
        if (row) {
            groupSize = Math.max(groupSize, addRow(values, errors, row[3], stride, holds));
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
