/* Threads, the streams of devices, and sensors: which are shown, and which can have a metric's values. */
import {pathTo} from './trees.js';

/** @typedef {import('./fields.js').Location & {device?: number, stream?: number}} Location */

/**
 * Each location, a stream with the number of its device in its rank and its own in the device.
 * @param {import('./fields.js').Fields} fields
 * @returns {Location[]}
 */
export function numberStreams({locations = [], devices = []}) {
    const numbers = new Map(devices.flatMap(({number: device, locations: streams}) =>
        streams.map((location, stream) => [location, {device, stream}])));
    return locations.map((location, index) => ({...location, ...numbers.get(index)}));
}

/** @param {Location} location */
export function isStream({kind}) {
    return kind === 'accelerator';
}

/**
 * Without sensors, and without devices that ran nothing. A cube from before devices were analysed lists no devices,
 * and has values on its streams as on threads.
 * @param {Model} model
 */
export function findShown(model) {
    const {locations} = model, listsDevices = model.metricIndex('device_time') >= 0;
    return [...locations.keys()].filter(index => locations[index].kind !== 'sensor' &&
        !(listsDevices && isStream(locations[index]) && locations[index].device === undefined));
}

/**
 * The locations that can have values of a metric.
 * @param {Model} model
 * @param {number} metric
 */
export function holdersOf({metrics, locations, shownLocations, devices}, metric) {
    const {id} = metrics[pathTo(metrics, metric)[0]], isOfStreams = id === 'device_time';
    return devices.length && (isOfStreams || id === 'time' || id === 'device_idle') ?
        shownLocations.filter(index => isStream(locations[index]) === isOfStreams) : shownLocations;
}

/**
 * The locations over which a selection is compared: the threads, the streams, or both if both have a part of it.
 * @param {Model} model
 * @param {number} metric
 * @param {(location: number) => boolean} hasValue
 */
export function peersOf(model, metric, hasValue) {
    const holders = holdersOf(model, metric), kindOf = (/** @type {number} */ at) => isStream(model.locations[at]);
    const kinds = new Set(holders.filter(hasValue).map(kindOf));
    return kinds.size ? holders.filter(location => kinds.has(kindOf(location))) : holders;
}
