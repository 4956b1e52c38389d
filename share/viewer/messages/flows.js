/* The sums of cube.json's "messages" that pass the filters. */
import {formatBytes, formatCount, formatTime} from '../shell/format.js';
import {callFilter, passesSize, rankFilter} from './filters.js';

/**
 * @typedef {'bytes' | 'messages' | 'waiting'} Measure
 * @typedef {'sender' | 'receiver' | 'period' | 'send_callpath' | 'callpath' | 'size'} Key
 * @typedef {Record<Measure, number>} Sums Waiting is in nanoseconds.
 * @typedef {Sums & {sender: number, receiver: number}} Pair
 * @typedef {Sums & {send: number, receive: number}} CallPair
 *
 * @typedef {object} Traffic
 * @property {number} ranks
 * @property {number} block
 * @property {boolean} by_name
 * @property {number[]} bounds
 * @property {Record<Key | Measure, number[]>} flows
 */

/** @type {Record<Measure, {name: string, format: (value: number) => string}>} */
export const MEASURES = {
    bytes: {name: 'Bytes', format: formatBytes},
    messages: {name: 'Messages', format: formatCount},
    waiting: {name: 'Waiting', format: nanoseconds => formatTime(nanoseconds / 1e9)},
};

/** @returns {Sums} */
export function noSums() {
    return {bytes: 0, messages: 0, waiting: 0};
}

/**
 * Lines for a tooltip.
 * @param {Sums} sums
 */
export function describeSums({bytes, messages, waiting}) {
    return [`${formatCount(messages)} message${messages === 1 ? '' : 's'}, ${formatBytes(bytes)}`,
        `Waiting: ${MEASURES.waiting.format(waiting)}`];
}

/**
 * The least and the most bytes of a size class.
 * @param {number} size
 */
export function sizeRange(size) {
    return [Math.floor(2 ** (size - 1)), 2 ** size - 1];
}

/**
 * @param {Sums} sums
 * @param {Sums} more
 */
export function addSums(sums, more) {
    sums.bytes += more.bytes;
    sums.messages += more.messages;
    sums.waiting += more.waiting;
}

/**
 * @template {Sums} Entry
 * @param {Map<number, Entry>} entries
 * @param {number} key
 * @param {Entry} entry
 */
export function addToMap(entries, key, entry) {
    const known = entries.get(key);
    if (known)
        addSums(known, entry);
    else
        entries.set(key, entry);
}

/**
 * The sums by size and by period ignore their own filters, so that their charts show what a filter leaves out.
 * @param {Model} model
 * @param {Traffic} traffic
 * @param {State} state
 */
export function selectFlows(model, {flows, bounds, block, ranks, by_name: byName}, state) {
    const passesRanks = rankFilter(state), passesCall = callFilter(model, state, !byName);
    const from = Math.round((state.from ?? -Infinity) * 1e9), until = Math.round((state.until ?? Infinity) * 1e9);
    const periods = bounds.slice(1).map((end, i) => ({...noSums(), passes: end > from && bounds[i] < until}));
    const sizes = Array.from({length: flows.size.reduce((a, b) => Math.max(a, b)) + 1}, (_, size) =>
        ({...noSums(), passes: passesSize(state, sizeRange(size)[0], sizeRange(size)[1])}));
    const total = noSums(), pairs = /** @type {Map<number, Pair>} */ (new Map());
    const calls = /** @type {Map<number, CallPair>} */ (new Map()), blocks = /** @type {Set<number>} */ (new Set());
    flows.sender.forEach((sender, i) => {
        const receiver = flows.receiver[i], send = flows.send_callpath[i], receive = flows.callpath[i];
        if (!passesRanks(sender, sender + block - 1) && !passesRanks(receiver, receiver + block - 1))
            return;
        blocks.add(sender).add(receiver);
        if (!passesCall(send) && !passesCall(receive))
            return;
        const bytes = flows.bytes[i], messages = flows.messages[i], waiting = flows.waiting[i];
        const sums = {bytes, messages, waiting}, period = periods[flows.period[i]], size = sizes[flows.size[i]];
        if (size.passes)
            addSums(period, sums);
        if (period.passes)
            addSums(size, sums);
        if (size.passes && period.passes) {
            addSums(total, sums);
            addToMap(pairs, sender * ranks + receiver, {bytes, messages, waiting, sender, receiver});
            addToMap(calls, send * (model.callpaths.length + 1) + receive, {bytes, messages, waiting, send, receive});
        }
    });
    const axis = state.ranks ? [...blocks].sort((a, b) => a - b)
        : Array.from({length: Math.ceil(ranks / block)}, (_, i) => i * block);
    return {total, periods, sizes, axis, pairs: [...pairs.values()], calls: [...calls.values()]};
}

/**
 * "3", or "32–63" for a block.
 * @param {Traffic} traffic
 * @param {number} first
 * @param {number} [lastBlock]
 */
export function blockName({block, ranks}, first, lastBlock = first) {
    const last = Math.min(lastBlock + block, ranks) - 1;
    return last === first ? `${first}` : `${first}–${last}`;
}
