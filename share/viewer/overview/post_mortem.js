/* Where the ranks were when a run was cut off. */
import {card, table} from '../shell/controls.js';
import {element} from '../shell/dom.js';
import {formatRanks, formatTime} from '../shell/format.js';
import {sourceLink} from '../timeline/endings.js';
import {placeOf} from './findings.js';

/** @typedef {import('../model/fields.js').Place} Place */

/** @type {Record<string, string>} */
const STATES = {
    in_call: 'In a call', polling: 'Polling', after_call: 'Computing, some time after a call',
    exited: 'Exited without MPI_Finalize', finalized: 'Past MPI_Finalize',
    recording_stopped: 'Unknown, as the recording had stopped', no_events: 'No events',
};
const MAX_GROUPS = 50, MAX_DEADLOCKS = 4, MAX_CYCLE = 12, LEAST_STAY = 0.1;

/**
 * Places that differ in nothing but their peers. The odd ones out come first, since they are usually the cause.
 * @param {Place[]} places
 */
function groupPlaces(places) {
    /** @type {Map<string, Place[]>} */
    const groups = new Map();
    for (const place of places) {
        const wait = {...place.waits[0], peer: place.waits[0]?.peer === undefined};
        const key = JSON.stringify({...place, location: 0, duration: 0, waits: [place.waits.length, wait]});
        groups.set(key, groups.get(key) ?? []).get(key)?.push(place);
    }
    return [...groups.values()].sort((a, b) => a.length - b.length);
}

/**
 * @param {Place[]} group
 * @param {number[][]} absences
 */
function describeWaits(group, absences) {
    const {waits} = group[0];
    if (!waits.length)
        return '';
    const {operation, communicator, tag, absence} = waits[0];
    const more = waits.length > 1 ? ` (and for ${waits.length - 1} more)` : '';
    if (operation === 'collective')
        return `For ${formatRanks(absences[absence ?? -1] ?? [])} to join, on ${communicator}${more}`;
    const peers = group.flatMap(place => place.waits[0].peer ?? []);
    const action = operation === 'send' ? 'send to' : 'receive from';
    return `To ${action} ${peers.length ? formatRanks(peers) : 'any rank'}, ` +
        `${tag === undefined ? 'any tag' : `tag ${tag}`}, on ${communicator}${more}`;
}

/** @param {{ranks: number[], certain: boolean}} deadlock */
function deadlockLine({ranks, certain}) {
    const rest = ranks.length > MAX_CYCLE ? [`${ranks.length - MAX_CYCLE} more`] : [];
    const cycle = [...ranks.slice(0, MAX_CYCLE).map(rank => `rank ${rank}`), ...rest, `rank ${ranks[0]}`];
    return element('p', {class: 'deadlock'}, element('b', {}, certain ? 'Deadlock: ' : 'Probable deadlock: '),
        cycle.join(' → '),
        '. Each waits for the next. Reorder these calls, or use MPI_Sendrecv or non-blocking ones.');
}

/** @param {Model} model */
export function postMortemCard(model) {
    if (!model.fields.post_mortem)
        return null;
    const {places, absences, deadlocks, snapshot} = model.fields.post_mortem, groups = groupPlaces(places);
    const rows = groups.slice(0, MAX_GROUPS).map(group => {
        const {state, callpath, exit_status: status} = group[0];
        const locations = group.map(place => model.locations[place.location]);
        const threads = [...new Set(locations.map(({thread}) => thread))];
        const stay = group.reduce((least, {duration}) => Math.min(least, duration ?? 0), Infinity);
        return [formatRanks(locations.map(({rank}) => rank)) +
                (threads.some(thread => thread) ? `, ${formatRanks(threads).replace('rank', 'thread')}` : ''),
        (STATES[state] ?? state) + (status === undefined ? '' : ` (status ${status})`) +
            (stay >= LEAST_STAY ? `, for at least ${formatTime(stay)}` : ''),
        callpath !== undefined && sourceLink(model, callpath, placeOf(model, callpath)),
        describeWaits(group, absences)];
    });
    const root = card(snapshot ? 'A snapshot of a running job' : 'The run was cut off',
        ...deadlocks.slice(0, MAX_DEADLOCKS).map(deadlockLine),
        table(['Who', 'State', 'Last call', 'Waiting'], rows, 4),
        (groups.length > MAX_GROUPS || deadlocks.length > MAX_DEADLOCKS) &&
            element('p', {class: 'note'}, "There are more; cube.json's post_mortem lists all."));
    root.id = 'post-mortem';
    return root;
}
