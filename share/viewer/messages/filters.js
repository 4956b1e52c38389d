/* The filters by time, rank, call and message size, which the timeline and the message view share. */
import {element} from '../shell/dom.js';
import {secondsText} from '../shell/format.js';
import {getState, setState} from '../shell/state.js';

/** @type {Record<string, number>} */
const TIME_UNITS = {'': 1, s: 1, ms: 1e-3, us: 1e-6, 'µs': 1e-6, ns: 1e-9};
/** @type {Record<string, number>} */
const SIZE_UNITS = {
    '': 1, b: 1, k: 1e3, kb: 1e3, m: 1e6, mb: 1e6, g: 1e9, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30,
};

/**
 * "1-2ms", "4 KiB-" or "8". An end that is left out is null; the whole is null if it makes no sense.
 * @param {string} text
 * @param {Record<string, number>} units
 * @returns {(number | null)[] | null}
 */
function parseRange(text, units) {
    const ends = text.toLowerCase().split(/[-–]/).map(end => /^\s*(\d+\.?\d*|\.\d+)?\s*([a-zµ]*)\s*$/.exec(end));
    const first = ends[0], last = ends[ends.length - 1];
    if (ends.length > 2 || !first || !last || ![first, last].every(end => units[end[2]] > 0 && (end[1] || !end[2])))
        return null;
    const low = first[1] ? +first[1] * units[first[2] || last[2]] : null;
    const high = last[1] ? +last[1] * units[last[2]] : null;
    return low !== null && high !== null && low > high ? null : [low, high];
}

/**
 * The ranges of "0-3, 7"; null if it makes no sense.
 * @param {string} text
 */
function parseRanks(text) {
    const parts = text.replace(/\s*[-–]\s*/g, '-').split(/[\s,]+/).filter(part => part);
    const ranges = parts.map(part => /^(\d+)(-(\d*))?$/.exec(part))
        .map(match => match ? [+match[1], match[2] ? +(match[3] || Infinity) : +match[1]] : [1, 0]);
    return ranges.every(([first, last]) => first <= last) ? ranges : null;
}

/**
 * Whether the filter lets through any of the ranks from `first` to `last`.
 * @param {State} state
 * @returns {(first: number, last: number) => boolean}
 */
export function rankFilter(state) {
    const ranges = parseRanks(state.ranks) ?? [];
    return (first, last) => !ranges.length || ranges.some(range => range[0] <= last && range[1] >= first);
}

/**
 * Whether a call path, or -1 for none, passes the filter: if its name holds the text, or that of a caller does.
 * @param {Model} model
 * @param {State} state
 * @param {boolean} [withCallers]
 * @returns {(callpath: number) => boolean}
 */
export function callFilter(model, state, withCallers = true) {
    const sought = state.call.trim().toLowerCase(), passes = new Uint8Array(model.callpaths.length);
    if (!sought)
        return () => true;
    model.callpaths.forEach(({name, parent}, index) => {
        passes[index] = +(name.toLowerCase().includes(sought) || (withCallers && passes[parent] === 1));
    });
    return callpath => passes[callpath] === 1;
}

/**
 * Whether the filter lets through any of the sizes from `least` to `most`.
 * @param {State} state
 * @param {number} least
 * @param {number} most
 */
export function passesSize(state, least, most) {
    return most >= (state.minSize ?? 0) && least <= (state.maxSize ?? Infinity);
}

/** The timeline's zoom of the rows counts among those that pass the rank filter, and so ends with it. */
export function unzoomed() {
    return {...getState().options, rows: '', mark: ''};
}

/** @type {{name: string, label: string, example: string, show: (state: State) => string,
 *     read: (text: string) => Partial<State> | null}[]} */
const FIELDS = [{
    name: 'time', label: 'Time', example: '1.5-1.6 or 20-25ms',
    show({from, until}) {
        const length = from === null || until === null ? 1e-9 : until - from;
        return (from ?? until) === null
            ? '' : [from, until].map(end => end === null ? '' : secondsText(end, length)).join('-');
    },
    read(text) {
        const range = parseRange(text, TIME_UNITS);
        return range && (range[0] === null || range[0] !== range[1]) ? {from: range[0], until: range[1]} : null;
    },
}, {
    name: 'ranks', label: 'Ranks', example: '0-3, 7',
    show: state => state.ranks,
    read: text => parseRanks(text) && {ranks: text.trim(), options: unzoomed()},
}, {
    name: 'call', label: 'Call', example: 'MPI_Wait',
    show: state => state.call,
    read: text => ({call: text.trim()}),
}, {
    name: 'size', label: 'Bytes', example: '1KiB-1MiB',
    show: ({minSize, maxSize}) => minSize === maxSize ? `${minSize ?? ''}` : `${minSize ?? ''}-${maxSize ?? ''}`,
    read(text) {
        const range = parseRange(text, SIZE_UNITS);
        return range && {minSize: range[0], maxSize: range[1]};
    },
}];

export function createFilters() {
    const inputs = FIELDS.map(({name, example, read}) => {
        const input = element('input', {name, placeholder: example, spellcheck: 'false', autocomplete: 'off'});
        input.addEventListener('input', () => input.setCustomValidity(''));
        input.addEventListener('change', () => {
            const changes = read(input.value);
            input.setCustomValidity(changes ? '' : `Write it as in “${example}”.`);
            if (input.reportValidity() && changes)
                setState(changes);
        });
        return input;
    });
    const clear = element('button', {name: 'clear', onclick: () =>
        setState({from: null, until: null, ranks: '', call: '', minSize: null, maxSize: null, options: unzoomed()})},
    'Show all');
    return {
        root: element('div', {class: 'filters'},
            ...FIELDS.map(({label}, i) => element('label', {}, label, inputs[i])), clear),
        /** @param {State} state */
        show(state) {
            inputs.forEach((input, i) => {
                input.value = FIELDS[i].show(state);
                input.setCustomValidity('');
            });
            clear.disabled = inputs.every(input => !input.value) && !state.options.rows;
        },
    };
}
