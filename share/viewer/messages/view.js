/* Who sent how much to whom, when, in which sizes, and from which calls. */
import {adviseDuring} from '../shell/command.js';
import {card, createSwitch, table} from '../shell/controls.js';
import {element, fill} from '../shell/dom.js';
import {formatBytes, formatInteger, formatPlural, formatTime} from '../shell/format.js';
import {callpathName, shortName, siteName} from '../shell/names.js';
import {setOption, setState} from '../shell/state.js';
import {createBars} from './bars.js';
import {createFilters} from './filters.js';
import {MEASURES, blockName, selectFlows, sizeRange} from './flows.js';
import {createMatrix} from './matrix.js';
import {missedFilters} from './misses.js';

/** @typedef {import('./flows.js').Measure} Measure */

const LISTED = 5;
const NONE = {messages: 'No point-to-point message passes the filters.', bytes: 'These messages are all empty.',
    waiting: 'No rank waited for these messages.'};

/**
 * "512 B", "4 KiB".
 * @param {number} bytes Zero or a power of two.
 */
function binarySize(bytes) {
    const step = bytes ? Math.floor(Math.log2(bytes) / 10) : 0;
    return `${bytes / 1024 ** step} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'][step]}`;
}

/** @param {number} size */
function sizeTitle(size) {
    const [least, most] = sizeRange(size);
    return least === most ? formatPlural(least, 'byte') : `${binarySize(least)} to under ${binarySize(most + 1)}`;
}

/**
 * A table of the entries with the most.
 * @template {import('./flows.js').Sums} Entry
 * @param {Entry[]} entries
 * @param {Measure} measure
 * @param {string[]} headings
 * @param {(entry: Entry) => Child[]} describe
 */
function ranking(entries, measure, headings, describe) {
    const measures = /** @type {Measure[]} */ (Object.keys(MEASURES));
    const rows = [...entries].sort((a, b) => b[measure] - a[measure]).slice(0, LISTED)
        .map(entry => [...describe(entry), ...measures.map(key => MEASURES[key].format(entry[key]))]);
    return table([...headings, ...measures.map(key => MEASURES[key].name)], rows, headings.length);
}

/**
 * @param {Model} model
 * @param {Traffic} traffic
 * @param {number} callpath
 */
function callCell(model, traffic, callpath) {
    if (callpath < 0)
        return 'not recorded';
    const call = model.callpaths[callpath], caller = model.callpaths[call.parent];
    const place = siteName(call) || shortName(caller?.name ?? '').replace(/^(\w+::)+/, '');
    return traffic.by_name ? shortName(call.name) : element('span', {title: callpathName(model, callpath)},
        shortName(call.name), ' ', element('span', {class: 'muted'}, place));
}

/**
 * What the numbers cover, where that is more than the filters say.
 * @param {Traffic} traffic
 * @param {ReturnType<typeof selectFlows>} selection
 * @param {State} state
 */
function describeGrain({bounds, block, by_name: byName}, {periods, sizes}, state) {
    const passing = (/** @type {{passes: boolean}[]} */ list) => list.flatMap(({passes}, i) => passes ? [i] : []);
    const [during, among] = [passing(periods), passing(sizes)];
    return ['Point-to-point messages count when they are received. Waiting is late-sender and late-receiver time.',
        (state.from ?? state.until) !== null && during.length && 'The time filter takes whole periods: ' +
            `${formatTime(bounds[during[0]] / 1e9)} to ${formatTime(bounds[during[during.length - 1] + 1] / 1e9)}.`,
        (state.minSize ?? state.maxSize) !== null && among.length && 'The size filter takes whole classes: ' +
            `${formatInteger(sizeRange(among[0])[0])} to ${formatInteger(sizeRange(Math.max(...among))[1])} bytes.`,
        block > 1 && `To keep this file small, ranks are summed, and filtered, in blocks of ${block}.`,
        byName && 'Calls are told apart by their own names only.'].filter(sentence => sentence).join(' ');
}

/**
 * @param {HTMLElement} root
 * @param {Model} model
 * @returns {Draw}
 */
function mount(root, model) {
    /** @type {Traffic} */
    const traffic = model.fields.messages;
    const {bounds} = traffic, smallest = traffic.flows.size.reduce((a, b) => Math.min(a, b));
    const filters = createFilters(), matrix = createMatrix(traffic);
    const measures = createSwitch('Measure', {bytes: 'Bytes', messages: 'Messages', waiting: 'Waiting'},
        value => setOption('measure', value === 'bytes' ? '' : value));
    const sizes = createBars('sizes', (first, last) =>
        setState({minSize: sizeRange(smallest + first)[0], maxSize: sizeRange(smallest + last)[1]}));
    const periods = createBars('periods', (first, last) =>
        setState({from: bounds[first] / 1e9, until: bounds[last + 1] / 1e9}));
    const totals = element('div', {id: 'message-totals'}), note = element('p', {class: 'note'});
    const pairs = element('div', {id: 'pairs'}), calls = element('div', {id: 'calls'});
    const notice = element('p', {class: 'notice', role: 'status'});
    const toolbar = element('div', {class: 'toolbar'}, measures.root, filters.root);
    root.append(toolbar, notice, element('div', {class: 'panes'},
        element('section', {class: 'card square'}, totals, matrix.canvas, matrix.legend, note),
        element('div', {class: 'charts'}, card('By size', sizes.root), card('Over time', periods.root),
            card('Largest pairs', pairs), card('Largest calls', calls))));

    return state => {
        const chosen = state.options.measure;
        const measure = chosen === 'messages' || chosen === 'waiting' ? chosen : 'bytes';
        const selection = selectFlows(model, traffic, state), {total} = selection;
        const figure = (/** @type {string} */ value, /** @type {string} */ caption) =>
            element('div', {}, element('b', {}, value), caption);
        measures.select(measure);
        filters.show(state);
        fill(totals, figure(formatInteger(total.messages), 'messages'), figure(formatBytes(total.bytes), 'received'),
            figure(formatTime(total.waiting / 1e9), 'of waiting'));
        fill(note, describeGrain(traffic, selection, state), adviseDuring(model, state));
        const missed = missedFilters(model, state, model.fields.timeline ?? {from: bounds[0], until: bounds.at(-1)});
        const lacking = total.messages ? measure : 'messages';
        fill(notice, ...missed, !missed.length && !total[lacking] && NONE[lacking]);
        sizes.draw(selection.sizes.map((sums, size) =>
            ({sums, title: sizeTitle(size), label: binarySize(sizeRange(size)[0])})).slice(smallest), measure);
        periods.draw(selection.periods.map((sums, i) => ({sums, label: formatTime(bounds[i] / 1e9),
            title: `${formatTime(bounds[i] / 1e9)} to ${formatTime(bounds[i + 1] / 1e9)}`})), measure);
        fill(pairs, ranking(selection.pairs, measure, ['From rank', 'To rank'], ({sender, receiver}) =>
            [blockName(traffic, sender), blockName(traffic, receiver)]));
        fill(calls, ranking(selection.calls, measure, ['Sent in', 'Received in'], ({send, receive}) =>
            [callCell(model, traffic, send), callCell(model, traffic, receive)]));
        // Last, as the tables beside it change its height.
        const side = matrix.draw(selection, measure) * traffic.block;
        if (side > 1)
            matrix.legend.firstElementChild?.append(` for each square of ${side} × ${side} ranks`);
    };
}

/** @type {View} */
export const view = {id: 'messages', title: 'Messages', isOffered: model => Boolean(model.fields.messages), mount};
