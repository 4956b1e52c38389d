/* The computation by data object, and the selected object by call path and by thread. */
import {FEW_SAMPLES} from '../model/fields.js';
import {openFigure, placeOf} from '../overview/findings.js';
import {card, table} from '../shell/controls.js';
import {breakable, element, fill} from '../shell/dom.js';
import {formatPercent, formatPlural, formatTime} from '../shell/format.js';
import {locationName, shortName} from '../shell/names.js';
import {setOption} from '../shell/state.js';

/** @typedef {import('../model/fields.js').DataObject} DataObject */

const MAX_ROWS = 32;

/**
 * @param {number} time
 * @param {number} most
 */
function bar(time, most) {
    return element('div', {class: 'bar'}, element('span', {style: `width: ${most ? 100 * time / most : 0}%`}));
}

/**
 * The largest few of some sums, as a table.
 * @param {string} heading
 * @param {Map<number, number>} sums
 * @param {(key: number) => Child} label
 */
function ranking(heading, sums, label) {
    const sorted = [...sums].sort((a, b) => b[1] - a[1]);
    const rows = sorted.slice(0, MAX_ROWS)
        .map(([key, time]) => [label(key), bar(time, sorted[0][1]), formatTime(time)]);
    return [table([heading, '', 'Time'], rows, 2),
        sorted.length > MAX_ROWS &&
            element('p', {class: 'note'}, `${sorted.length - MAX_ROWS} more are in cube.json.`)];
}

/**
 * @param {Model} model
 * @param {DataObject} object
 * @param {number} chosen A call path that the threads are shown for, or -1 for all.
 */
function objectCards(model, object, chosen) {
    const byCallpath = new Map(), byLocation = new Map();
    for (const {callpath, locations, values} of object.callpaths) {
        byCallpath.set(callpath, values.reduce((sum, value) => sum + value, 0));
        if (chosen < 0 || chosen === callpath)
            locations.forEach((location, i) => byLocation.set(location, (byLocation.get(location) ?? 0) + values[i]));
    }
    const open = (/** @type {number} */ callpath) =>
        openFigure(model, `object-${model.fields.data?.objects.indexOf(object)}-${callpath}`);
    const path = (/** @type {number} */ callpath) => element('span', {class: 'path'},
        element('button', {class: 'link', 'aria-pressed': String(callpath === chosen),
            onclick: () => setOption('within', callpath === chosen ? '' : String(callpath))}, placeOf(model, callpath)),
        element('button', {class: 'link note', onclick: () => open(callpath)}, 'Cube'));
    if (!byCallpath.size)
        return [card(object.name, element('p', {class: 'note'}, 'Only larger objects are kept by call path.'))];
    return [card(`Where ${object.name} is touched`, ...ranking('Call path', byCallpath, path)),
        card(chosen < 0 ? 'By thread' : `By thread, in ${shortName(model.callpaths[chosen].name)}`,
            ...ranking('Thread', byLocation, location => locationName(model, location)))];
}

/** @type {View['mount']} */
function mount(root, model) {
    const data = /** @type {NonNullable<Model['fields']['data']>} */ (model.fields.data);
    const {comp = 0, off_cpu: offCpu = 0} = model.fields.working_phase?.totals ?? {};
    const computation = comp - offCpu, details = element('div', {class: 'details'});
    const objects = table(['Object', '', 'Time', 'Of computation', 'Writes'], data.objects.map((object, index) => [
        element('span', {},
            element('button', {class: 'link', onclick: () => setOption('object', String(index))},
                ...breakable(object.name)),
            ...object.patterns.map(({metric, time}) => element('span', {class: 'pattern'},
                `${model.metrics[model.metricIndex(metric)].name} ${formatPercent(time / object.time)}`))),
        bar(object.time, data.objects[0].time), `${object.samples < FEW_SAMPLES ? '~' : ''}${formatTime(object.time)}`,
        formatPercent(object.time / computation), formatPercent(object.writes / object.samples)]), 2);
    const unknown = data.samples - data.resolved - data.without_access;
    root.append(card('Computation by the data that it touches', element('p', {id: 'resolved', class: 'note'},
        `Of ${formatPlural(data.samples, 'sample')}, ${formatPercent(data.resolved / data.samples)} were resolved ` +
        `to an address, ${formatPercent(data.without_access / data.samples)} touched no memory, and ` +
        `${formatPercent(unknown / data.samples)} are unknown. ~ marks fewer than ${FEW_SAMPLES} samples.`),
    objects), details);
    return ({options}) => {
        const selected = data.objects[+options.object] ? +options.object : 0, object = data.objects[selected];
        const within = object?.callpaths.find(({callpath}) => String(callpath) === options.within)?.callpath ?? -1;
        [...objects.tBodies[0].rows].forEach((row, index) => row.classList.toggle('selected', index === selected));
        fill(details, ...object ? objectCards(model, object, within) : []);
    };
}

/** @type {View} */
export const view = {id: 'data', title: 'Data', isOffered: model => model.fields.data !== undefined, mount};
