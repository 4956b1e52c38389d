/* The calls that had not returned when a run was cut off, in words. */
import {navigate} from '../overview/findings.js';
import {element} from '../shell/dom.js';
import {formatInteger, formatRanks, formatTime} from '../shell/format.js';
import {shortName, siteName} from '../shell/names.js';

/** @typedef {import('../model/fields.js').Place} Place */

const MOST_GROUPS = 3;
/** @type {Record<string, string>} */
const STATES = {in_call: 'Still in', polling: 'Still polling with', after_call: 'Computing since'};

/**
 * "Still in MPI_Recv at halo.c:42, for at least 3.00 s".
 * @param {Model} model
 * @param {Place[]} places They have the same state and call path.
 */
export function endingText(model, places) {
    const {state, callpath = -1} = places[0], call = model.callpaths[callpath] ?? {name: 'the start'};
    const stay = places.reduce((least, {duration = 0}) => Math.min(least, duration), Infinity);
    return `${STATES[state]} ${shortName(call.name)}${siteName(call) && ` at ${siteName(call)}`}` +
        (stay ? `, for at least ${formatTime(stay)}` : ', for an unknown time');
}

/**
 * It opens on the visits, since the cube has no time for a call that did not return.
 * @param {Model} model
 * @param {number} callpath
 * @param {Child} text
 */
export function sourceLink(model, callpath, text) {
    return element('button',
        {class: 'link', title: 'Show its source', onclick: () => navigate(model, 'visits', {callpath})}, text);
}

/**
 * A line for each call, the rarest first, since that is usually the cause.
 * @param {Model} model
 * @param {Timeline} timeline
 */
export function createEndings(model, timeline) {
    /** @type {Map<string, Place[]>} */
    const alike = new Map();
    for (const {place} of timeline.endings.values()) {
        const key = `${place.state} ${place.callpath}`;
        alike.set(key, alike.get(key) ?? []).get(key)?.push(place);
    }
    const groups = [...alike.values()].sort((a, b) => a.length - b.length);
    return element('div', {id: 'timeline-endings'}, ...groups.slice(0, MOST_GROUPS).map(places =>
        element('div', {}, element('b', {}, `At the end, ${formatRanks(places.map(({location}) =>
            model.locations[location].rank))}: `), `${endingText(model, places)}. `,
        places[0].callpath !== undefined && sourceLink(model, places[0].callpath, 'Source'))),
    groups.length > MOST_GROUPS && `The Overview has ${formatInteger(groups.length - MOST_GROUPS)} more.`);
}
