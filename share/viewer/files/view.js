/* File access by file, and the selected file by call path, by rank and by operation. */
import {openFigure, placeOf} from '../overview/findings.js';
import {card, table} from '../shell/controls.js';
import {breakable, element, fill} from '../shell/dom.js';
import {formatBytes, formatInteger, formatPlural, formatRanks, formatTime} from '../shell/format.js';
import {setOption} from '../shell/state.js';

/**
 * @typedef {import('../model/fields.js').FileSums} FileSums
 * @typedef {import('../model/fields.js').FileUse} FileUse
 */

const MAX_FILES = 200, MAX_PARTS = 32;
const COLUMNS = ['', 'Time', 'Read', 'Written', 'Calls', 'Rate'];

/**
 * @param {FileSums} sums
 * @param {number} most The time of a full bar.
 */
function sumCells(sums, most) {
    const bytes = (/** @type {number} */ count, unit = '') => count ? formatBytes(Math.round(count)) + unit : '–';
    return [element('div', {class: 'bar'}, element('span', {style: `width: ${most ? 100 * sums.time / most : 0}%`})),
        formatTime(sums.time), bytes(sums.bytes_read), bytes(sums.bytes_written), formatInteger(sums.calls),
        bytes(sums.rate, '/s')];
}

/** @param {number} count */
function leftOut(count) {
    return count > 0 && element('p', {class: 'note'}, `${formatInteger(count)} more are in cube.json.`);
}

/**
 * @template {FileSums} Part
 * @param {string} heading
 * @param {Part[]} parts The most time first.
 * @param {(part: Part) => Child} label
 */
function partTable(heading, parts, label) {
    const rows = parts.slice(0, MAX_PARTS).map(part => [label(part), ...sumCells(part, parts[0].time)]);
    return [table([heading, ...COLUMNS], rows, 2), leftOut(parts.length - MAX_PARTS)];
}

/**
 * @param {Model} model
 * @param {FileUse} file
 */
function fileCards(model, file) {
    const open = (/** @type {number} */ callpath) =>
        openFigure(model, `file-${model.fields.files?.indexOf(file)}-${callpath}`);
    const path = (/** @type {{callpath: number}} */ {callpath}) =>
        element('button', {class: 'link', onclick: () => open(callpath)}, placeOf(model, callpath));
    const operations = Object.entries(file.operations).sort((a, b) => b[1].time - a[1].time)
        .map(([name, {calls, time}]) => [name, formatTime(time), formatInteger(calls)]);
    return [card(`Where ${file.name.split('/').pop()} is used`, ...file.by_callpath ?
        partTable('Call path', file.by_callpath, path) :
        [element('p', {class: 'note'}, 'Only files with more time are kept by call path and by rank.')]),
    card('By operation', table(['Operation', 'Time', 'Calls'], operations)),
    file.by_rank && card('By rank', ...partTable('Rank', file.by_rank, ({rank}) => String(rank)))];
}

/** @param {FileUse[]} files */
export function describeFiles(files) {
    const sum = (/** @type {keyof FileSums} */ key) => files.reduce((total, file) => total + file[key], 0);
    return `${formatPlural(files.length, 'file')}: ${formatBytes(sum('bytes_read'))} read and ` +
        `${formatBytes(sum('bytes_written'))} written, in ${formatPlural(sum('calls'), 'call')} and ` +
        `${formatTime(sum('time'))}.`;
}

/** @type {View['mount']} */
function mount(root, model) {
    const all = model.fields.files ?? [], files = all.slice(0, MAX_FILES), details = element('div', {class: 'details'});
    const list = table(['File', 'Used by', ...COLUMNS], files.map((file, index) => [
        element('button', {class: 'link', onclick: () => setOption('file', String(index))}, ...breakable(file.name)),
        formatRanks(file.ranks), ...sumCells(file, files[0].time)]), 3);
    root.append(card('Files', element('p', {id: 'file-totals'}, describeFiles(all)),
        element('div', {class: 'list'}, list), leftOut(all.length - MAX_FILES),
        element('p', {class: 'note'},
            'Time is added up over all threads. The rate is the bytes over that time, and so that of one thread.')),
    details);
    return ({options}) => {
        const selected = files[+options.file] ? +options.file : 0;
        [...list.tBodies[0].rows].forEach((row, index) => row.classList.toggle('selected', index === selected));
        list.tBodies[0].rows[selected].scrollIntoView({block: 'nearest'});
        fill(details, ...fileCards(model, files[selected]));
    };
}

/** @type {View} */
export const view = {id: 'files', title: 'Files', isOffered: model => Boolean(model.fields.files?.length), mount};
