/* The overview's smaller cards. Each is null if the run has nothing for it. */
import {describeFiles} from '../files/view.js';
import {FEW_SAMPLES} from '../model/fields.js';
import {card, table} from '../shell/controls.js';
import {breakable, element} from '../shell/dom.js';
import {formatBytes, formatInteger, formatPercent, formatPlural, formatRanks, formatTime} from '../shell/format.js';
import {scopeName, shortName, stepName} from '../shell/names.js';
import {navigate, openFigure} from './findings.js';

const MAX_ROWS = 8;
/** Files and data objects have their own tabs, so only those that take this share of the time are here too. */
const NOTABLE_SHARE = 0.001;

/**
 * @param {string} name
 * @param {() => void} onclick
 * @param {string} [caption]
 */
export function nameLink(name, onclick, caption = shortName(name)) {
    return element('button', {class: 'link', title: name, onclick}, ...breakable(caption));
}

/**
 * @param {number} count
 * @param {string} field
 */
function restNote(count, field) {
    return count > MAX_ROWS && element('p', {class: 'note'}, `${count - MAX_ROWS} more are in cube.json's ${field}.`);
}

/** @param {Model} model */
export function hotspotsCard(model) {
    const {hotspots = [], working_phase: phase} = model.fields;
    const link = (/** @type {number} */ callpath) =>
        nameLink(model.callpaths[callpath].name, () => navigate(model, 'comp', {callpath}), stepName(model, callpath));
    const hasGains = hotspots[0]?.gain !== undefined, isSampled = hotspots[0]?.samples > 0;
    const rows = hotspots.slice(0, MAX_ROWS).map(({callpath, time, samples, gain, loop}, index) => [
        element('span', {}, nameLink(model.callpaths[callpath].name, () => openFigure(model, `hotspot-${index}`)),
            loop && element('span', {class: 'note'}, ' mostly the ', link(loop.callpath))),
        `${isSampled && samples < FEW_SAMPLES ? '~' : ''}${formatTime(time)}`, formatPercent(time / (phase?.time ?? 0)),
        ...hasGains ? [gain === undefined ? '' : formatTime(gain)] : []]);
    return rows.length ? card('Hottest functions',
        table(['Function', 'Own time', 'Share', ...hasGains ? ['Gain'] : []], rows),
        element('p', {class: 'note'}, isSampled && `From samples; ~ marks fewer than ${FEW_SAMPLES}. `,
            hasGains && 'The gain is the run’s, if the function were twice as fast.')) : null;
}

/** @param {Model} model */
export function filesCard(model) {
    const {files = [], working_phase: phase} = model.fields;
    const bytes = (/** @type {number} */ count) => count ? formatBytes(count) : '–';
    const rows = files.slice(0, MAX_ROWS).filter(({time}) => time >= NOTABLE_SHARE * (phase?.time ?? 0))
        .map((file, index) => [
            nameLink(file.name, () => navigate(model, 'time', {view: 'files', options: {file: `${index}`}}), file.name),
            formatRanks(file.ranks), formatTime(file.time), bytes(file.bytes_read), bytes(file.bytes_written)]);
    return rows.length ? Object.assign(card('Files', table(['File', 'Used by', 'Time', 'Read', 'Written'], rows, 2),
        files.length > rows.length && element('p', {class: 'note'}, `In all, ${describeFiles(files)}`)),
    {id: 'files'}) : null;
}

/** @param {Model} model */
export function dataCard(model) {
    const {data, working_phase: phase} = model.fields, objects = data?.objects ?? [];
    const rows = objects.slice(0, MAX_ROWS).filter(({time}) => time >= NOTABLE_SHARE * (phase?.time ?? 0))
        .map(({name, time, samples}, index) => [
            nameLink(name, () => navigate(model, 'comp', {view: 'data', options: {object: `${index}`}}), name),
            `${samples < FEW_SAMPLES ? '~' : ''}${formatTime(time)}`, formatPercent(time / (phase?.time ?? 0))]);
    return rows.length ? Object.assign(card('Hottest data', table(['Object', 'Time', 'Share'], rows)), {id: 'data'}) :
        null;
}

/** @param {Model} model */
export function annotatedRegionsCard(model) {
    const regions = model.fields.annotated_regions ?? [];
    const rows = regions.slice(0, MAX_ROWS).map(({callpath, duration, efficiency}, index) => [
        nameLink(model.callpaths[callpath].name, () => openFigure(model, `annotated-${index}`)), formatTime(duration),
        ...[efficiency?.parallel, efficiency?.load_balance, efficiency?.communication]
            .map(factor => factor === undefined ? '' : formatPercent(factor))]);
    return rows.length ? card('Annotated regions',
        table(['Region', 'Duration', 'Parallel efficiency', 'Load balance', 'Communication'], rows),
        restNote(regions.length, 'annotated_regions')) : null;
}

/** @param {Model} model */
export function throttledCard({fields: {throttled = []}}) {
    return throttled.length ? card('Throttled functions',
        element('p', {class: 'note'}, 'They are tiny and frequent, so only their first calls were recorded.'),
        table(['Function'], throttled.slice(0, MAX_ROWS)
            .map(name => [element('span', {title: name}, ...breakable(shortName(name)))])),
        restNote(throttled.length, 'throttled')) : null;
}

/** @param {Model} model */
export function hottestRegionsCard(model) {
    const time = model.metricIndex('time');
    if (time < 0 || !model.metrics[time].total)
        return null;
    const regions = model.byFunction(time, true)
        .map(({value, callpath}, region) => ({name: model.regions[region].name, sum: value, callpath}));
    const rows = regions.filter(({sum}) => sum > 0).sort((a, b) => b.sum - a.sum).slice(0, MAX_ROWS)
        .map(({name, sum, callpath}) => [
            nameLink(name, () =>
                navigate(model, 'time', {callpath, callpathInclusive: false, options: {calls: 'flat'}})),
            formatTime(sum), formatPercent(sum / model.metrics[time].total)]);
    return card('Hottest regions', table(['Region', 'Own time', 'Share'], rows),
        element('p', {class: 'note'}, `Over ${scopeName(model)}, with any start-up and shutdown.`));
}

/** @param {Model} model */
export function parallelRegionsCard(model) {
    const regions = model.fields.parallel_regions ?? [];
    const rows = regions.slice(0, MAX_ROWS).map(({callpath = -1, ...region}, index) => [
        nameLink(model.callpaths[callpath]?.name ?? 'Unknown', () => openFigure(model, `parallel-${index}`)),
        ...[region.runs, region.tasks].map(formatInteger),
        ...[region.work, region.imbalance, region.synchronisation, region.limited_parallelism, region.management]
            .map(formatTime)]);
    return rows.length ? card('Parallel regions',
        table(['Region', 'Runs', 'Tasks', 'Work', 'Imbalance', 'Synchronising', 'Limited', 'Managing'], rows),
        element('p', {class: 'note'}, 'Summed over all threads. Imbalance is waiting at implicit barriers. Limited is ',
            'time in which threads had no part in the region, or in a single construct.'),
        restNote(regions.length, 'parallel_regions')) : null;
}

/** @param {Model} model */
export function ratiosCard({fields: {ratios = []}}) {
    const rows = ratios.map(({name, numerator, denominator, value}) =>
        [element('span', {title: `${numerator} / ${denominator}`}, name), value.toPrecision(3)]);
    return rows.length ? card('While computing', table(['Ratio of counters', 'Value'], rows)) : null;
}

/** @param {Model} model */
export function clocksCard({fields: {clocks}}) {
    if (!clocks?.violations)
        return null;
    const outcome = clocks.corrected ? `Times were moved by up to ${formatTime(clocks.largest_shift)}, which leaves ` +
        `${clocks.remaining_violations ? formatInteger(clocks.remaining_violations) : 'none'}.` :
        'The clocks were not corrected.';
    const rows = [...clocks.nodes].sort((a, b) => Math.abs(b.offset) - Math.abs(a.offset)).slice(0, MAX_ROWS)
        .map(({node, rank, offset, drift}) =>
            [rank === undefined ? node : `${node}, rank ${rank}`, formatTime(offset),
                `${(drift * 1e6).toFixed(1)} ppm`]);
    return card('Clocks',
        element('p', {}, `${formatPlural(clocks.violations, 'effect')} came before a cause. ${outcome}`),
        rows.length > 0 && table(['Node', 'Offset', 'Drift'], rows), restNote(clocks.nodes.length, 'clocks'));
}
