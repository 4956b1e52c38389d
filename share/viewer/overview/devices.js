/* What each GPU or other device did, and the kernels that took longest. */
import {card, table} from '../shell/controls.js';
import {element, shape} from '../shell/dom.js';
import {formatInteger, formatPercent, formatPlural, formatTime} from '../shell/format.js';
import {attachTooltip} from '../shell/tooltip.js';
import {navigate, openFigure} from './findings.js';
import {nameLink} from './tables.js';

/**
 * @typedef {import('../model/fields.js').Device} Device
 * @typedef {{kernels: number, copies: number, idle: number}} Use
 */

const MAX_DEVICES = 8, MAX_KERNELS = 5;
const PARTS = /** @type {const} */ ([['kernels', 'Kernels'], ['copies', 'Copies'], ['idle', 'Idle']]);

/** @param {Use} use */
function sharesOf(use) {
    return PARTS.map(([key]) => use[key] / (use.kernels + use.copies + use.idle || 1));
}

/** @param {Device} device */
function deviceName({rank, number}) {
    return `rank ${rank}, device ${number}`;
}

/**
 * @param {Model} model
 * @param {Device} device
 */
function showStreams(model, {rank, locations: [location]}) {
    navigate(model, 'device_time', {view: model.fields.timeline ? 'timeline' : 'cube', location,
        ranks: model.rankCount > 1 ? String(rank) : ''});
}

/** @param {Use} use */
function describeUse(use) {
    return PARTS.map(([key, name], part) => `${name}: ${formatTime(use[key])} (${formatPercent(sharesOf(use)[part])})`);
}

/**
 * @param {Child} name
 * @param {Use} use
 */
function useRow(name, use) {
    const shares = sharesOf(use), bar = element('div', {class: 'use'}, ...PARTS.map(([key], part) =>
        element('span', {style: `width: ${100 * shares[part]}%; background: var(--${key})`})));
    attachTooltip(bar, () => describeUse(use));
    return [name, bar, ...shares.map(formatPercent)];
}

/**
 * A column for each device, in the order of the ranks.
 * @param {Model} model
 */
function allDevicesChart(model) {
    const {devices} = model, shares = devices.map(sharesOf);
    const chart = shape('svg', {viewBox: `0 0 ${devices.length} 1`, preserveAspectRatio: 'none', role: 'img',
        'aria-label': 'Each device’s share of kernels, copies and idleness'});
    for (const top of [1, 0]) {
        const steps = shares.map(([kernels, copies], index) => `V${1 - kernels - top * copies}H${index + 1}`);
        const area = shape('path', {d: `M0 1${steps.join('')}V1Z`});
        area.style.fill = `var(--${PARTS[top][0]})`;
        chart.append(area);
    }
    const deviceAt = (/** @type {MouseEvent} */ {clientX}) => {
        const {left, width} = chart.getBoundingClientRect();
        const index = Math.floor((clientX - left) / width * devices.length);
        return devices[Math.max(0, Math.min(devices.length - 1, index))];
    };
    const root = element('div', {id: 'all-devices', onclick: event => showStreams(model, deviceAt(event))}, chart);
    attachTooltip(root, event => [deviceName(deviceAt(event)), ...describeUse(deviceAt(event))]);
    return [root, element('div', {class: 'note ends'},
        ...[devices[0], devices[devices.length - 1]].map(device => element('span', {}, deviceName(device))))];
}

/** @param {Model} model */
export function devicesCard(model) {
    const {devices} = model;
    if (!devices.length)
        return null;
    const rowOf = (/** @type {Device} */ device, lead = '') => useRow(element('span', {}, lead,
        element('button', {class: 'link', onclick: () => showStreams(model, device)}, deviceName(device)),
        element('span', {class: 'muted'}, ` ${device.name}`)), device);
    const [kernels, copies, idle] =
        PARTS.map(([key]) => devices.reduce((sum, device) => sum + device[key], 0) / devices.length);
    const isMany = devices.length > MAX_DEVICES;
    const rows = !isMany ? devices.map(device => rowOf(device)) : [
        useRow(`The mean of ${formatPlural(devices.length, 'device')}`, {kernels, copies, idle}),
        rowOf(devices.reduce((most, device) => device.kernels > most.kernels ? device : most), 'Most in kernels: '),
        rowOf(devices.reduce((least, device) => device.kernels < least.kernels ? device : least), 'Least: ')];
    const listed = table(['Device', '', ...PARTS.map(([, name]) => name)], rows, 2);
    listed.querySelectorAll('th.number').forEach((heading, part) =>
        heading.prepend(element('span', {class: 'swatch', style: `background: var(--${PARTS[part][0]})`})));
    return Object.assign(card('Devices', listed, ...isMany ? allDevicesChart(model) : [],
        element('p', {class: 'note'}, `Shares of the run’s ${formatTime(kernels + copies + idle)}. `,
            'A copy counts while no kernel runs. A shared device is listed for each rank.')),
    {id: 'devices'});
}

/** @param {Model} model */
export function kernelsCard(model) {
    const {kernels = []} = model.fields, hasGains = kernels.some(({gain}) => gain !== undefined);
    const rows = kernels.slice(0, MAX_KERNELS).map(({callpath, time, share, launches, gain}, index) => [
        nameLink(model.callpaths[callpath].name, () => openFigure(model, `kernel-${index}`)), formatTime(time),
        formatPercent(share), formatInteger(launches), launches ? formatTime(time / launches) : '',
        ...hasGains ? [gain === undefined ? '' : formatTime(gain)] : []]);
    const listAll = () => navigate(model, 'device_kernels', {options: {calls: 'flat'}});
    return rows.length ? Object.assign(card('Costliest kernels',
        table(['Kernel', 'Time', 'Share', 'Launches', 'Each', ...hasGains ? ['Gain'] : []], rows),
        element('p', {class: 'note'}, 'The share is of all kernels’ time. ',
            hasGains && 'The gain is the run’s, if the kernel were twice as fast. ',
            kernels.length > MAX_KERNELS && element('button', {class: 'link', onclick: listAll}, 'All kernels'))),
    {id: 'kernels'}) : null;
}
