/* Numbers for people: three digits and a unit, as in the terminal's summary. */

/**
 * @param {number} value
 * @param {string[]} units Each a thousand times the one before.
 */
function scaled(value, units) {
    let step = 0;
    for (; Math.abs(value) >= 999.5 && step < units.length - 1; step++)
        value /= 1000;
    const isWhole = Math.abs(value) >= 99.95 || (step === 0 && Number.isInteger(value));
    return `${isWhole ? formatInteger(value) : value.toFixed(Math.abs(value) >= 9.995 ? 1 : 2)} ${units[step]}`;
}

const INTEGER = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});

/**
 * "1,234,567".
 * @param {number} value
 */
export function formatInteger(value) {
    return INTEGER.format(value);
}

/**
 * "41.2 ms".
 * @param {number} seconds
 */
export function formatTime(seconds) {
    return Math.abs(seconds) < 5e-10 ? '0' : scaled(Math.round(seconds * 1e9), ['ns', 'µs', 'ms', 's']);
}

/**
 * "1.50 MB".
 * @param {number} bytes
 */
export function formatBytes(bytes) {
    return scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB', 'PB']);
}

/**
 * "2.50", "1,234", "1.23 M".
 * @param {number} count
 */
export function formatCount(count) {
    if (Math.abs(count) >= 1e6)
        return scaled(count, ['', 'k', 'M', 'G', 'T', 'P']);
    return Number.isInteger(count) || Math.abs(count) >= 100 ? formatInteger(count) : count.toPrecision(3);
}

/**
 * @param {number} value
 * @param {string} unit A metric's.
 */
export function formatValue(value, unit) {
    if (unit === 's')
        return formatTime(value);
    return unit === 'bytes' && value ? formatBytes(value) : formatCount(value);
}

/**
 * "27.2%".
 * @param {number} fraction
 */
export function formatPercent(fraction) {
    if (!fraction || !Number.isFinite(fraction))
        return '0%';
    return fraction > 0 && fraction < 0.0005 ? '<0.1%' : `${(100 * fraction).toFixed(1)}%`;
}

/**
 * "1 rank", "1,024 ranks".
 * @param {number} count
 * @param {string} noun
 */
export function formatPlural(count, noun) {
    return `${formatInteger(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * "rank 3", "ranks 0–2, 7", "ranks 1, 3, 5, 7, 9, 11 and 20 more".
 * @param {number[]} ranks
 */
export function formatRanks(ranks) {
    const MAX_RANGES = 6;
    const sorted = [...new Set(ranks)].sort((a, b) => a - b), ranges = [];
    let next = 0;
    while (next < sorted.length && ranges.length < MAX_RANGES) {
        const first = sorted[next++];
        while (sorted[next] === sorted[next - 1] + 1)
            next++;
        ranges.push(first === sorted[next - 1] ? `${first}` : `${first}–${sorted[next - 1]}`);
    }
    const rest = next < sorted.length ? ` and ${formatInteger(sorted.length - next)} more` : '';
    return `${sorted.length === 1 ? 'rank' : 'ranks'} ${ranges.join(', ')}${rest}`;
}

/**
 * What a view has to say about values that were coarsened to keep the file small; empty if they were not.
 * @param {import('../model/rows.js').Precision} precision
 */
export function formatPrecision({error, groupSize}) {
    const losses = [groupSize > 1 && `averaged over up to ${groupSize} neighbouring locations`,
        error > 0 && `rounded by up to ${(100 * error).toPrecision(2)}%`].filter(loss => loss);
    return losses.length ? `To save space, values are ${losses.join(' and ')}.` : '';
}

/**
 * Seconds with as many digits as it takes to tell a thousandth of `length`.
 * @param {number} seconds
 * @param {number} length
 */
export function secondsText(seconds, length) {
    const digits = Math.max(0, Math.min(9, 3 - Math.floor(Math.log10(length || 1))));
    return seconds.toFixed(digits).replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '');
}
